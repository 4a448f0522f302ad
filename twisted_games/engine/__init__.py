"""
The engine plays one match by a game's rules. It knows no player, room or clock.

An author uses `rules` and `views`. The server uses `match`, which is the place to start
reading, and `catalogue`, which reads what a game's class declares. `steps`, `dice` and
`replay` let a stored match be played again. A `position` is a copy of a match on which
moves can be tried, and `bots`, `search` and `candidates` find a bot's move.
"""
