/**
 * The types of the JSON between the workbench and this page. This module holds no code.
 *
 * twisted_games/workbench/messages.py says what each key means.
 */

/** @import {Game, Result, State} from "../../transports/page/types.js" */

/** @typedef {{file: string, line: number, function: string, source: string}} Frame */

/**
 * @typedef {object} Problem
 * @property {"load" | "error" | "loop" | "refused"} kind
 * @property {string} message
 * @property {string} doing
 * @property {number | null} step
 * @property {Frame | null} place
 * @property {string} traceback
 */

/** @typedef {{seat: number | null, kind: string, move: string, label: string}} Moment */
/** @typedef {{name: string, value: string, changed: boolean, before: string}} Attribute */
/** @typedef {State & {data?: Record<string, unknown>}} SeatState */
/** @typedef {{name: string, bot: string | null, playing: boolean, state: SeatState}} Seat */

/**
 * @typedef {object} Snapshot
 * @property {number} version
 * @property {string} file
 * @property {number} loads
 * @property {Game[]} games
 * @property {string} game
 * @property {string[]} teams
 * @property {number} players
 * @property {Record<string, string>} options
 * @property {number} seed
 * @property {string} match
 * @property {Moment[]} timeline
 * @property {number} at
 * @property {Seat[]} seats
 * @property {SeatState | null} spectator
 * @property {Result | null} end
 * @property {number | null} timer
 * @property {Attribute[]} attributes
 * @property {Problem | null} problem
 * @property {string[]} notices
 * @property {string} test
 * @property {string} test_file
 */

/** @typedef {{refused: string | null, snapshot: Snapshot}} Answer */

/**
 * @typedef {{type: "move", seat: number, text: string}
 *   | {type: "random", seat?: number}
 *   | {type: "timer"}
 *   | {type: "leave", seat: number}
 *   | {type: "bot", seat: number, level: string | null}
 *   | {type: "go", step: number}
 *   | {type: "new", game: string, players: number, options: Record<string, string>, seed?: number}
 * } Action
 */

export {};
