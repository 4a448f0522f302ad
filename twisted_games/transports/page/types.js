/**
 * Types that several modules share. This module holds no code.
 *
 * Most describe the native protocol's events, as far as the page reads them.
 * docs/protocols/native.rst says what each key means. The server leaves an optional key out when
 * it is empty.
 */

// The parts of a view.

/** @typedef {string | number | boolean} Scalar */

/**
 * @typedef {object} Piece
 * @property {string} [text]
 * @property {string} [shape]
 * @property {string} [colour]
 * @property {string} [move] The move that a click on the piece makes.
 * @property {string} [label] What a screen reader says in place of the text.
 * @property {boolean} [marked]
 * @property {string} [image] The name of a file among the game's images.
 */

/**
 * @typedef {object} Grid
 * @property {string[][]} grid The text of each cell, row by row.
 * @property {string[]} [rows] The rows' labels.
 * @property {string[]} [columns] The columns' labels.
 * @property {(Piece | null)[][]} [pieces] The piece in each cell that holds more than text.
 * @property {string} [style]
 * @property {string[]} [edges] The colour of the top and bottom, and that of the sides.
 */

/**
 * @typedef {object} Row
 * @property {Piece[]} row
 * @property {string} [label]
 * @property {number[]} [pick] The numbers of pieces that the player may select.
 * @property {string} [move] The words that begin a pick's move, such as "keep".
 */

/** @typedef {{table: (Scalar | Piece)[][], header?: (Scalar | Piece)[]}} Table */
/** @typedef {{facts: Record<string, Scalar | Scalar[]>}} Facts */
/** @typedef {import("./picture.js").Picture} Picture */

/** @typedef {{piece?: Piece, score?: Scalar}} Seat What a game shows beside one player's name. */
/** @typedef {{seats: Seat[]}} Seats */

/**
 * @typedef {{text: string} | {prompt: string} | Facts | Grid | Picture | Row | Seats | Table} Block
 */

// Forms. See forms.js.

/** @typedef {{least: number, most: number, step: number}} NumberField */
/** @typedef {{choices: string[]}} ChoiceField */
/** @typedef {NumberField | ChoiceField | object} Field A field with no keys is free text. */
/** @typedef {{form: string, fields: Record<string, Field>}} Form `form` is the template. */

// Games, rooms and results.

/**
 * @typedef {object} Game
 * @property {string} game The name that commands use.
 * @property {string} [title] The name that people see.
 * @property {string} description
 * @property {string} [rules] The rule sheet, if it is longer than the description.
 * @property {number[]} players The allowed numbers of players, in rising order.
 * @property {Record<string, string[]>} choices Each option's values, with its default first.
 * @property {boolean} [bots] It is false if the game has no bots.
 * @property {string[]} [levels] The levels of bot that play differently.
 */

/**
 * What the events `room` and `start` both say about a room.
 *
 * @typedef {object} Room
 * @property {string} room The room's code.
 * @property {string} game
 * @property {string} host
 * @property {string[]} players Their names, by seat.
 * @property {Record<string, string>} [options]
 * @property {number} [clock] The seconds allowed for a move, or 0 for no limit.
 * @property {boolean} [private]
 * @property {string[]} [teams]
 * @property {string} [unrated] Why the match is not rated.
 * @property {string[]} [levels] Each seat's level, which is "" unless a bot has the seat.
 * @property {boolean} [takebacks] Whether moves of this match may be taken back.
 */

/** @typedef {{room: string, game: string, players: string[], playing: boolean}} ListedRoom */
/**
 * @typedef {object} OwnRoomStatus
 * @property {string[]} to_move
 * @property {boolean} your_move
 * @property {number} [seconds_left]
 * @property {"players" | "your_start" | "start" | "your_rematch" | "rematch"} [awaits] What the
 *   next match needs, if none is running.
 * @property {"won" | "lost" | "tie"} [result] How the room's last match went for the player.
 */
/** @typedef {ListedRoom & OwnRoomStatus} OwnRoom */

/**
 * @typedef {object} Queue
 * @property {string} game
 * @property {Record<string, string>} [options]
 * @property {number} waiting How many people are in it.
 * @property {number} needed How many more will start a match.
 */

/**
 * @typedef {object} Result
 * @property {number[]} winners Their seats.
 * @property {string} reason
 * @property {boolean} [tie]
 * @property {string} [unrated] Why a match that began as rated does not count.
 * @property {number[]} [scores]
 * @property {number[]} [stood_in] The seats that a bot took over from their players.
 * @property {Tally[]} [tally]
 * @property {Rating[]} [ratings]
 */

/** @typedef {{player: string, wins: number, best?: number}} Tally One player's, in one room. */
/** @typedef {{rating: number, change: number}} Rating */
/** @typedef {Result & {match: string, game: string, players: string[], ended: string}} PastMatch */
/** @typedef {{rating?: number, score?: number, matches: number}} Standing */
/** @typedef {{from: string, text: string, aside?: boolean}} ChatLine */
/** @typedef {{code: string, message: string}} Refusal An error or a notice. */

/**
 * One thing that happened in a match: a move, a departure or the end of a timer.
 *
 * @typedef {object} Step
 * @property {number} step Its number, from 0.
 * @property {{seat: number, move: string | null, by_bot?: boolean} | null} last
 * @property {string[]} [notes] What the game announced.
 * @property {string} [departure] How the seat in `last` went out, if it did.
 * @property {number[]} [together] Other seats that went out in the same step.
 * @property {number[]} [to_move]
 * @property {number} [back_to] If this step is a takeback, the step whose position has come back.
 */

/**
 * How a match stands after a step, as this player sees it.
 *
 * @typedef {object} Position
 * @property {number[]} to_move
 * @property {string[]} moves This player's legal moves, if the game lists them.
 * @property {Form[]} [forms] The families of legal moves that are too large to list.
 * @property {Block[]} view
 * @property {number} [seconds_left]
 * @property {number[]} [out]
 * @property {number[]} [stood_in]
 * @property {number[]} [hearers] The seats that hear this player's chat, if the game limits them.
 */

// Events.

/** @typedef {Refusal & {event: "notice", deleted?: boolean}} Notice */
/** @typedef {Room & {event: "room", started?: boolean}} RoomEvent */
/** @typedef {Room & {event: "start", match: string, seat: number | null, tally?: Tally[]}} Start */
/** @typedef {Step & Position & {event: "state"}} State */
/** @typedef {{event: "story", chat?: ChatLine[], steps?: Step[], moved?: number}} Story */
/**
 * @typedef {{event: "presence", player: string, connected: boolean, seconds_left?: number}}
 *   Presence
 */
/**
 * @typedef {{event: "hello", name: string, token: string, account?: boolean, insecure?: boolean}}
 *   Hello
 */
/** @typedef {{event: "history", matches: PastMatch[], more?: boolean}} History */
/** @typedef {{event: "top", game: string, players: (Standing & {name: string})[]}} Top */
/**
 * @typedef {Result & {event: "replay", match: string, game: string, players: string[], states:
 *   State[], why?: string}} Replay
 */
/**
 * @typedef {{event: "profile", name: string, games: (Standing & {game: string, wins: number, ties:
 *   number})[]}} Profile
 */

/**
 * @typedef {RoomEvent | Start | State | Story | Presence | Hello | History | Top | Replay | Profile
 *   | Result & {event: "end"}
 *   | ChatLine & {event: "chat"}
 *   | Refusal & {event: "error"}
 *   | Notice
 *   | {event: "account", name: string, key: string}
 *   | {event: "mine", rooms: OwnRoom[]}
 *   | {event: "named", name: string}
 *   | {event: "waiting", game: string}
 *   | {event: "games", games: Game[], move_time?: number}
 *   | {event: "preview", game: string, view: Block[]}
 *   | {event: "rooms", total: number, rooms: ListedRoom[], online?: number, queues?: Queue[]}
 *   | {event: "watchers", count: number, names: string[]}
 *   | {event: "left", reason: string}
 *   | {event: "draw" | "rematch" | "undo", asked: string[]}
 *   | {event: "forgotten"}
 *   | {event: "pong"}} Event
 */

/**
 * The server's answer to one command.
 *
 * @typedef {object} Answer
 * @property {Refusal | null} refusal The error, if the command was refused.
 * @property {Event[]} events The other events that arrived while the answer was awaited.
 */

// Making moves by clicks. See view.js.

/**
 * One way to make a move by clicking the cells of a board.
 *
 * @typedef {object} Gesture
 * @property {string} move
 * @property {number[]} path The cells to click, numbered row by row from 0.
 * @property {string} suffix What follows the cells in the move: "queen" in "b7a8 queen".
 */

/**
 * What the player has clicked so far, on the way to a move.
 *
 * @typedef {object} Picked
 * @property {string} owner Identifies the board or the row that was clicked.
 * @property {number[]} indexes The cells of that board, or the pieces of that row.
 * @property {Gesture[]} [choices] The moves to choose from, if the cells fit more than one.
 */

/**
 * What a part of a view needs in order to be played.
 *
 * @typedef {object} Play
 * @property {string} game The game's name, by which its images are found.
 * @property {string[]} [names] The players' names, which a table may shorten.
 * @property {boolean} isMyTurn
 * @property {string[]} moves The legal moves that are listed one by one.
 * @property {Form[]} forms The other legal moves. If both are empty, the game lists none.
 * @property {Picked | null} picked
 * @property {(picked: Picked | null) => void} pick Replaces `picked`, and draws the page again.
 * @property {(move: string) => void} send
 */

/**
 * @typedef {object} Drawn
 * @property {import("./preact.js").Child} element
 * @property {string[]} moves The moves that clicks on the element can make.
 */

export {};
