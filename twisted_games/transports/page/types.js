/**
 * The native protocol's events, as far as the page reads them.
 *
 * @typedef {string | number | boolean} Scalar
 * @typedef {{text?: string, shape?: string, colour?: string, move?: string,
 *   label?: string, marked?: boolean}} Piece
 * @typedef {{grid: string[][], rows?: string[], columns?: string[],
 *   pieces?: (Piece | null)[][], style?: string, edges?: string[]}} Grid
 * @typedef {{row: Piece[], label?: string, pick?: number[], move?: string}} Row
 * @typedef {{table: (Scalar | Piece)[][], header?: (Scalar | Piece)[]}} Table
 * @typedef {{text: string} | {facts: Record<string, Scalar | Scalar[]>} | {prompt: string}
 *   | Grid | Row | Table} Block
 * @typedef {{game: string, description: string, players: number[], title?: string,
 *   rules?: string, choices: Record<string, string[]>, bots?: boolean, levels?: string[]}} Game
 * @typedef {{room: string, game: string, players: string[], playing: boolean}} Listing
 * @typedef {{winners: number[], reason: string, tie?: boolean, unrated?: string, scores?: number[],
 *   stood_in?: number[], tally?: Standing[], ratings?: {rating: number, change: number}[]}} Result
 * @typedef {{player: string, wins: number, best?: number}} Standing
 * @typedef {Result & {match: string, game: string, players: string[], ended: string}} Past
 * @typedef {{from: string, text: string, aside?: boolean}} Said
 * @typedef {{code: string, message: string}} Refusal
 * @typedef {{room: string, game: string, host: string, players: string[],
 *   options?: Record<string, string>, clock?: number, private?: boolean, teams?: string[],
 *   rated?: boolean, unrated?: string}} About
 * @typedef {{step: number, last: {seat: number, move: string | null, by_bot?: boolean} | null,
 *   notes?: string[], departure?: string, together?: number[], to_move?: number[]}} Step
 *
 * @typedef {About & {event: "room", started?: boolean}} Room
 * @typedef {About & {event: "start", match: string, seat: number | null,
 *   tally?: Standing[]}} Start
 * @typedef {Step & {event: "state", to_move: number[], moves: string[], view: Block[],
 *   seconds_left?: number, out?: number[], stood_in?: number[], hearers?: number[]}} State
 * @typedef {Result & {event: "replay", match: string, game: string, players: string[],
 *   states: State[], why?: string}} Replay
 * @typedef {{event: "history", matches: Past[], more?: boolean}} History
 * @typedef {{rating?: number, score?: number, matches: number}} Mark
 * @typedef {{event: "top", game: string, players: (Mark & {name: string})[]}} Top
 * @typedef {{event: "profile", name: string,
 *   games: (Mark & {game: string, wins: number, ties: number})[]}} Profile
 * @typedef {Listing & {to_move: string[], your_move: boolean, seconds_left?: number}} OwnRoom
 *
 * @typedef {Room | Start | State | Replay | History | Top | Profile
 *   | Result & {event: "end"}
 *   | Said & {event: "chat"}
 *   | {event: "hello", name: string, token: string, account?: boolean, insecure?: boolean}
 *   | {event: "account", name: string, key: string}
 *   | {event: "mine", rooms: OwnRoom[]}
 *   | {event: "named", name: string}
 *   | {event: "waiting", game: string}
 *   | {event: "games", games: Game[]}
 *   | {event: "rooms", total: number, rooms: Listing[]}
 *   | {event: "presence", player: string, connected: boolean, seconds_left?: number}
 *   | {event: "watchers", count: number, names: string[]}
 *   | {event: "story", chat?: Said[], steps?: Step[], moved?: number}
 *   | {event: "left", reason: string}
 *   | {event: "draw" | "rematch", asked: string[]}
 *   | Refusal & {event: "error" | "notice"}
 *   | {event: "forgotten"}
 *   | {event: "pong"}} Event
 *
 * What a command came to: its refusal, if any, and the events before its end.
 * @typedef {{refusal: Refusal | null, events: Event[]}} Answer
 *
 * A move, the cells to click for it, and what is left of its text after theirs.
 * A cell is its row times the grid's width, plus its column.
 * @typedef {{move: string, path: number[], rest: string}} Gesture
 *
 * The cells or pieces clicked so far, in which part of the view, and the moves that they
 * could be, as when a pawn is promoted.
 * @typedef {{owner: string, places: number[], choices?: Gesture[]} | null} Held
 *
 * What the parts of a view are played through, and what each gives back.
 * @typedef {{myTurn: boolean, moves: string[], held: Held, hold: (held: Held) => void,
 *   send: (move: string) => void}} Play
 * @typedef {{element: import("./preact.js").Child, moves: string[]}} Drawn
 */

export {};
