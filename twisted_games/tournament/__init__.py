"""
A tournament, in which bots all play each other on a server in this process.

`field` finds the entrants, and `schedule` says who plays whom. `runner` plays those
matches, `results` turns them into standings, and `report` writes the standings out,
with `links` to the replays.

Each entrant has a session on the server (`entrants`). One that is a file also has a
process (`processes`) that speaks the native protocol (`programs`), usually in a
`sandbox`. For a Python file, that process is `python_entrant`. It makes its
`positions` from the `game_code` that `game_modules` gathers. `logs` keeps what the
processes print.

This package uses asyncio, on the event loop that the server's reactor runs on.
"""
