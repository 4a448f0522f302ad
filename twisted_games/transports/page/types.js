/**
 * The native protocol's events, as far as the page reads them.
 *
 * @typedef {string | number | boolean} Scalar
 * @typedef {{grid: string[][], rows?: string[], columns?: string[]}} Grid
 * @typedef {{text: string} | {facts: Record<string, Scalar | Scalar[]>} | Grid} Block
 * @typedef {{game: string, description: string, players: number[],
 *   choices: Record<string, string[]>, bots?: boolean}} Game
 * @typedef {{room: string, game: string, players: string[], playing: boolean}} Listing
 * @typedef {{winners: number[], reason: string}} Result
 * @typedef {Result & {match: string, game: string, players: string[], ended: string}} Past
 *
 * @typedef {{event: "room", room: string, game: string, host: string, players: string[]}} Room
 * @typedef {{event: "start", match: string, room: string, game: string, players: string[],
 *   seat: number | null}} Start
 * @typedef {{event: "state", step: number, last: {seat: number, move: string | null} | null,
 *   to_move: number[], moves: string[], notes: string[], view: Block[],
 *   seconds_left?: number, departure?: string}} State
 * @typedef {Result & {event: "replay", game: string, players: string[], states: State[]}} Replay
 *
 * @typedef {Room | Start | State | Replay
 *   | Result & {event: "end"}
 *   | {event: "hello", name: string, token: string}
 *   | {event: "named", name: string}
 *   | {event: "waiting", game: string}
 *   | {event: "games", games: Game[]}
 *   | {event: "rooms", total: number, rooms: Listing[]}
 *   | {event: "history", matches: Past[]}
 *   | {event: "chat", from: string, text: string}
 *   | {event: "presence", player: string, connected: boolean}
 *   | {event: "left", reason: string}
 *   | {event: "rematch", asked: string[]}
 *   | {event: "error" | "notice", code: string, message: string}
 *   | {event: "pong"}} Event
 *
 * @typedef {(line: string) => void} Send
 */

export {};
