"""The client that plays any game."""

from twisted_games import events
from twisted_games.client.dialogue import NativeDialogue, Wish
from twisted_games.events import Event
from twisted_games.protocols import grammar, messages
from twisted_games.protocols.narrator import Narrator

_PROMPT = "> "
_COMMANDS = [word.lower() for word in grammar.COMMANDS if word != "JSON"]


class GeneralDialogue(NativeDialogue):
    """Shows what netcat would, and adds completion and coming back."""

    idle_prompt = _PROMPT

    def __init__(self, wish: Wish, colour: bool = False) -> None:
        super().__init__(wish)
        self._narrator = Narrator(colour=colour)
        self._waiting = False
        # Each command is followed by a PING, whose answer says that it is done.
        self._unanswered = 0

    @property
    def prompt(self) -> str | None:
        in_play = self.playing or (self.start is not None and self.state is None)
        if self._unanswered or not self.arrived or self._waiting:
            return None
        return _PROMPT if self.my_turn or not in_play else None

    def opened(self) -> None:
        self._unanswered = 0
        super().opened()

    def takes_unasked(self, text: str) -> bool:
        word = grammar.split(text)[0]
        if self._unanswered or not self.arrived:
            return False
        return word == "SAY" or (self._waiting and word in ("BOT", "LEAVE", "QUIT"))

    def typed(self, text: str) -> None:
        if self.playing and self.state is not None:
            text = grammar.spell_out(text, self.state.moves)
        word, rest = grammar.split(text)
        if word == "QUIT":
            self.quitting = True
            self.quit()
        elif word == "PING":
            self.shown.append("Connected.")
        elif word in ("JSON", "RESUME"):
            self.shown.append(f"The client sends {word} by itself.")
        elif word:
            if word == "MOVE":
                self.move(rest)
            else:
                self.sent.append(text)
            self.sent.append("PING")
            self._unanswered += 1

    def event_received(self, event: Event) -> None:
        match event:
            case messages.Pong():
                self._unanswered = max(0, self._unanswered - 1)
                return
            case events.Error(code="not_saved"):
                self._unanswered = 0  # The PING may have been refused too.
            case events.Named() if not self._narrator.name:
                self._narrator.name = event.name
                return
            case events.Waiting():
                self._waiting = True
            case events.RoomChanged():
                self._waiting = not self.start and event.host != self._narrator.name
            case events.Start() | events.Left():
                self._waiting = False
        self.shown += self._narrator.tell(event)
        self.completions = (self.state and self.state.moves) or _COMMANDS
