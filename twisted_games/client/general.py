"""The terminal client that plays any game."""

from twisted_games import commands, events
from twisted_games.client.dialogue import SECRET_DROPPED, Intent, SessionDialogue
from twisted_games.commands import Command
from twisted_games.engine.forms import forms_in
from twisted_games.engine.rules import find_move
from twisted_games.events import Event, Refused
from twisted_games.protocols import grammar
from twisted_games.protocols.narrator import Narrator

_PROMPT = "> "
_VERBS_WITH_A_SECRET = ("LOGIN", "PASSWORD", "REGISTER")
#: What Tab completes when there is no move. The client sends JSON and PACE itself.
_VERBS = [verb.lower() for verb in grammar.COMMANDS if verb not in ("JSON", "PACE")]


class GeneralDialogue(SessionDialogue):
    """Shows what netcat would. It also completes moves, and comes back after a drop."""

    idle_prompt = _PROMPT

    def __init__(self, intent: Intent, colour: bool = False) -> None:
        super().__init__(intent)
        self._narrator = Narrator(colour=colour)
        #: Whether the player is in a queue, or in a room that another host must start.
        self._is_waiting_for_start = False

    @property
    def prompt(self) -> str | None:
        """There is a prompt unless the player is waiting for somebody else."""
        if self.unanswered or not self.arrived or self._is_waiting_for_start:
            return None
        is_starting = self.start is not None and self.state is None
        if (self.playing or is_starting) and not self.my_turn:
            return None
        return _PROMPT

    def takes_unasked(self, text: str) -> bool:
        """Chat needs no prompt, and nor do the ways to stop waiting for a match."""
        if self.unanswered or not self.arrived:
            return False
        verb = grammar.verb_of(text)
        if verb == "SAY":
            return True
        return self._is_waiting_for_start and verb in ("BOT", "LEAVE", "QUIT")

    def typed_secret(self, text: str) -> None:
        """Send the line if it is an account's command or a listed move, or drop it."""
        is_account_command = grammar.verb_of(text) in _VERBS_WITH_A_SECRET
        # A move that the game itself has listed is nobody's secret.
        moves = self.state.moves if self.state else ()
        if is_account_command or find_move(text, moves) is not None:
            self.typed(text)
        else:
            self.shown.append(SECRET_DROPPED)

    def typed(self, text: str) -> None:
        """Read the line as the server's text mode would, and send its command."""
        audience = self._narrator.audience
        audience.line_ended()
        try:
            command = self._read(text)
        except Refused as refusal:
            self.event_received(refusal.as_event())
            return
        match command:
            case commands.Quit():
                self.quit()
            case commands.Ping():
                self.shown.append("Connected.")
            case commands.Json() | commands.Resume():
                verb = grammar.verb_of(text)
                self.shown.append(f"The client sends {verb} by itself.")
            case Command():
                self.ask(audience.guard(command))

    def _read(self, text: str) -> Command | None:
        games = self.hello.games if self.hello else ()
        if self.playing and self.state is not None:
            return grammar.read_in_match(text, self.state, games)
        return grammar.read(text, games)

    def event_received(self, event: Event) -> None:
        """Show the event in the words of the server's text mode."""
        match event:
            case events.Hello():
                self._narrator.name = event.name
                return
            case events.Waiting():
                self._is_waiting_for_start = True
            case events.Room():
                has_started = event.started or self.start is not None
                self._is_waiting_for_start = not has_started and event.host != self.name
            case events.Start() | events.Left():
                self._is_waiting_for_start = False
        self.shown += self._narrator.tell(event)
        self.completions = self._beginnings_of_moves() or _VERBS

    def _beginnings_of_moves(self) -> list[str]:
        """The listed moves, and the words with which each form begins."""
        if self.state is None:
            return []
        openings = [form.opening.strip() for form in forms_in(self.state)]
        return list(dict.fromkeys([*self.state.moves, *filter(None, openings)]))
