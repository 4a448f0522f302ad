"""The client that plays any game."""

from twisted_games import commands, events
from twisted_games.client.dialogue import SECRET_DROPPED, SessionDialogue, Wish
from twisted_games.engine.rules import find_move
from twisted_games.events import Event, Refused
from twisted_games.protocols import grammar
from twisted_games.protocols.narrator import Narrator

_PROMPT = "> "
_BY_ITSELF = ("JSON", "PACE")
_WITH_A_SECRET = ("LOGIN", "PASSWORD", "REGISTER")
_COMMANDS = [word.lower() for word in grammar.COMMANDS if word not in _BY_ITSELF]


class GeneralDialogue(SessionDialogue):
    """Shows what netcat would, and adds completion and coming back."""

    idle_prompt = _PROMPT

    def __init__(self, wish: Wish, colour: bool = False) -> None:
        super().__init__(wish)
        self._narrator = Narrator(colour=colour)
        self._waiting = False

    @property
    def prompt(self) -> str | None:
        in_play = self.playing or (self.start is not None and self.state is None)
        if self.unanswered or not self.arrived or self._waiting:
            return None
        return _PROMPT if self.my_turn or not in_play else None

    def takes_unasked(self, text: str) -> bool:
        word = grammar.split(text)[0]
        if self.unanswered or not self.arrived:
            return False
        return word == "SAY" or (self._waiting and word in ("BOT", "LEAVE", "QUIT"))

    def typed_secret(self, text: str) -> None:
        is_account_command = grammar.split(text)[0] in _WITH_A_SECRET
        # A move that the game itself has listed is nobody's secret.
        is_listed = self.state and find_move(text, self.state.moves) is not None
        if is_account_command or is_listed:
            self.typed(text)
        else:
            self.shown.append(SECRET_DROPPED)

    def typed(self, text: str) -> None:
        audience = self._narrator.audience
        audience.line_ended()
        try:
            if self.playing and self.state is not None:
                text = grammar.spell_out(text, self.state.moves)
            command = grammar.read(text, self.hello.games if self.hello else ())
        except Refused as refusal:
            self.event_received(events.Error(refusal.code, refusal.message))
            return
        match command:
            case commands.Quit():
                self.quit()
            case commands.Ping():
                self.shown.append("Connected.")
            case commands.Json() | commands.Resume():
                word = grammar.split(text)[0]
                self.shown.append(f"The client sends {word} by itself.")
            case commands.Command():
                self.ask(audience.guard(command))

    def event_received(self, event: Event) -> None:
        match event:
            case events.Hello():
                self._narrator.name = event.name
                return
            case events.Waiting():
                self._waiting = True
            case events.Room():
                begun = event.started or self.start
                self._waiting = not begun and event.host != self.name
            case events.Start() | events.Left():
                self._waiting = False
        self.shown += self._narrator.tell(event)
        self.completions = (self.state and self.state.moves) or _COMMANDS
