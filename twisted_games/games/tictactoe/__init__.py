"""
Tic-tac-toe, at which the person who starts the server plays too.

Its port speaks the native protocol. `console` is the operator's side and `client` is a
player's, and both show the same `screen`.
"""
