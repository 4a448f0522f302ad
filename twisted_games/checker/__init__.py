"""
Looks for faults in a game's rules by playing random matches.

`verdict` runs the whole check, and is the place to start reading. A `playout` plays one
match, while `purity` and `hooks` watch the rules. Each match is recorded as one of the
`scripts`, which are played again to see that the game repeats itself: in this process,
under other `hash_seeds`, and with one draw changed to find `peeking`.
"""
