/**
 * The native protocol's events, as far as the page reads them.
 *
 * @typedef {string | number | boolean} Scalar
 * @typedef {{grid: string[][], rows?: string[], columns?: string[]}} Grid
 * @typedef {{text: string} | {facts: Record<string, Scalar | Scalar[]>} | Grid} Block
 * @typedef {{game: string, description: string, players: number[],
 *   choices: Record<string, string[]>, bots?: boolean}} Game
 * @typedef {{room: string, game: string, players: string[], playing: boolean}} Listing
 * @typedef {{winners: number[], reason: string, tie?: boolean}} Result
 * @typedef {Result & {match: string, game: string, players: string[], ended: string}} Past
 * @typedef {{from: string, text: string}} Said
 * @typedef {{code: string, message: string}} Refusal
 * @typedef {{room: string, game: string, host: string, players: string[],
 *   options?: Record<string, string>, clock?: number, private?: boolean}} About
 * @typedef {{step: number, last: {seat: number, move: string | null} | null,
 *   notes?: string[], departure?: string, together?: number[]}} Step
 *
 * @typedef {About & {event: "room", started?: boolean}} Room
 * @typedef {About & {event: "start", match: string, seat: number | null}} Start
 * @typedef {Step & {event: "state", to_move: number[], moves: string[], view: Block[],
 *   seconds_left?: number, out?: number[]}} State
 * @typedef {Result & {event: "replay", match: string, game: string, players: string[],
 *   states: State[], why?: string}} Replay
 * @typedef {{event: "history", matches: Past[], more?: boolean}} History
 *
 * @typedef {Room | Start | State | Replay | History
 *   | Result & {event: "end"}
 *   | Said & {event: "chat"}
 *   | {event: "hello", name: string, token: string}
 *   | {event: "named", name: string}
 *   | {event: "waiting", game: string}
 *   | {event: "games", games: Game[]}
 *   | {event: "rooms", total: number, rooms: Listing[]}
 *   | {event: "presence", player: string, connected: boolean, seconds_left?: number}
 *   | {event: "watchers", count: number, names: string[]}
 *   | {event: "story", chat?: Said[], steps?: Step[], moved?: number}
 *   | {event: "left", reason: string}
 *   | {event: "rematch", asked: string[]}
 *   | Refusal & {event: "error" | "notice"}
 *   | {event: "pong"}} Event
 *
 * What a command came to: its refusal, if any, and the events before its end.
 * @typedef {{refusal: Refusal | null, events: Event[]}} Answer
 */

export {};
