"""The tic-tac-toe client: one game, on the same screen as the operator's."""

from twisted_games.client.dialogue import Intent, SessionDialogue
from twisted_games.client.link import Failed
from twisted_games.commands import Move
from twisted_games.events import End, Event, Left
from twisted_games.games.tictactoe.screen import OUT_OF_TURN, Screen, request_in
from twisted_games.protocols.narrator import LEFT


class TicTacToeDialogue(SessionDialogue):
    """Plays one match, and then quits."""

    def __init__(self, intent: Intent, colour: bool = False) -> None:
        super().__init__(intent)
        self._screen = Screen(colour)

    @property
    def prompt(self) -> str | None:
        """What the player is asked, or None while it is not their turn."""
        return self._screen.prompt if self.my_turn else None

    def typed(self, text: str) -> None:
        """Send a move or a request such as /DRAW, which may also come out of turn."""
        request = request_in(text)
        if self.playing and request is not None:
            self.ask(request)
        elif not self.my_turn:
            self.shown.append(OUT_OF_TURN)
        elif text:
            self.ask(Move(text))

    def event_received(self, event: Event) -> None:
        """Show the event. Raises Failed if the player loses their room mid-match."""
        if self.quitting:
            return
        self.shown += self._screen.tell(event)
        if isinstance(event, End):
            self.quit()
        elif isinstance(event, Left):
            raise Failed(LEFT.get(event.reason, LEFT["closed"]))
