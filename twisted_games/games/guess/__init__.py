"""
Guess the Number: the smallest game that has a wire format of its own.

Read `rules` and then `protocol` to learn how such a game is written.
"""
