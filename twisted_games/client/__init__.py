"""A session over a network, and what the terminal clients share."""

from twisted_games.client.session import connect

__all__ = ["connect"]
