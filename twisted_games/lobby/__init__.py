"""
The lobby: one server's players, accounts, queues, rooms and matches, in memory.

This package uses no Twisted, no socket and no clock. The hub (`server/hub.py`) gives it
requests and the time. It gives back changes to save, events to send, and deadlines.

**How a request flows.** Take a move:

1. `dispatch.Dispatcher.apply` finds the session's player, and the request's handler.
2. The handler, here `referee.Referee.move`, checks the request and may raise Refused.
   Otherwise it changes the lobby. Each change is noted in the undo log.
3. The handler adds to the `batch.Batch` what must be saved, and who must be told what.
4. The hub commits the batch and then sends its events. If the commit fails, it calls
   `lobby.Lobby.rollback`, which reverses the changes by means of the undo log.

Nothing here waits, except for the hub's `probe` of the store. Code that must act later
sets a deadline, and when that time has come the hub submits an `Expire` request, which
flows in the same way.

**The modules.** Each imports only from its own group, and from the groups above it.

Values and tools:
    records      what the store saves
    requests     what the server itself asks of the lobby
    undo         the undo log, and the objects and containers that write to it
    games        the games on offer
    rooms        `Player`, `Room` and `RoomMatch`, and the directory of rooms
    players      tokens and ids, and the roster of players
    batch        what the requests since the last commit have produced
    deadlines    the times at which the lobby wants an `Expire`

The parts of a lobby:
    accounts     the accounts, and their results
    ratings      what a rated match does to those results
    bans         bans, mutes, and who has used which address
    guesses      the limits on guessing room codes and passwords
    absences     how long a place is kept for a player who is away
    referee      running matches and their clocks: MOVE, RESIGN, DRAW
    seating      who is in a room: START, REMATCH, KICK, HOST, SEAT
    lobby        `Lobby`, which holds all of these parts

Handlers that work on a whole lobby:
    queries      whatever only reports: LOOK, ROOMS, MINE, and the recap after a return
    chat         SAY
    matchmaking  PLAY, BOT, CREATE, JOIN, WATCH, LEAVE
    arrivals     sessions that open, close and resume, and NAME
    logins       REGISTER, LOGIN, LOGOUT, PASSWORD
    admin        the admin's commands
    snapshots    sessions as values, with which a cluster survives a server's failure

What the hub calls:
    dispatch     applies a request
    costs        says which requests take long
    restoring    fills a new lobby from the store
"""
