"""
A session over a network, and the parts that the terminal clients share.

`connect` is the only public name. The modules stand in layers, from the socket up:

- `link` carries lines, and connects again after a drop.
- `session` speaks the native protocol over a link. Its `outbox` sees that each command
  is carried out once, and its `place` follows where the player is.
- A `dialogue` decides what a player is shown, and what their typing means. The one in
  `general` plays any game, and a game may bring its own.
- `conversation` runs a dialogue between a `terminal` and a server.
"""

from twisted_games.client.session import connect

__all__ = ["connect"]
