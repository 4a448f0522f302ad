"""The plugin behind ``twistd guessgame`` and ``twisted-games play guessgame``."""

from twisted_games.client.dialogue import Dialogue, Intent
from twisted_games.games.guess.client import GuessDialogue
from twisted_games.games.guess.protocol import GuessFactory
from twisted_games.games.guess.rules import Guess
from twisted_games.plugin import Game


class _GuessGame(Game):
    """Guess the Number, with its own wire format and its own terminal client."""

    _factory = GuessFactory

    def _dialogue(self, intent: Intent, colour: bool) -> Dialogue:
        # Rooms and spectators exist only in the native protocol, and its client.
        if intent.is_quick:
            return GuessDialogue(intent)
        return super()._dialogue(intent, colour)


guessgame = _GuessGame(Guess, default_port=5000)
