"""The tic-tac-toe screen, which the client and the operator share."""

from twisted_games import events
from twisted_games.engine.plain_text import Block
from twisted_games.events import Event
from twisted_games.protocols.drawing import draw
from twisted_games.protocols.listings import ratings
from twisted_games.protocols.narrator import Narrator
from twisted_games.text import clean, outcome

_ASK = "Enter a move([ABC][123]): "
_WAIT = "Wait for your opponent move (don't type anything)!"
_WAIT_FOR_FIRST = "Waiting for opponent's first move. Don't type anything!"
_DEPARTURES = {
    "resigned": "Your opponent resigned.",
    "left": "Your opponent left the game.",
    "timeout": "Your opponent ran out of time.",
}

OUT_OF_TURN = "It is not your turn: that line was dropped."


def asks_for_draw(line: str) -> bool:
    return line.strip().upper() == "/DRAW"


class Screen:
    """Turns one player's events into lines, and knows when to ask for a move."""

    def __init__(self, colour: bool = False) -> None:
        #: What to ask, or None while there is no move to make.
        self.prompt: str | None = None
        self._narrator = Narrator(colour=colour)
        self._seat: int | None = None
        self._players: tuple[str, ...] = ()
        self._my_turn = False

    def tell(self, event: Event) -> list[str]:
        match event:
            case events.Start():
                self._seat, self._players = event.seat, event.players
            case events.State():
                return draw(_plain(event.view)) + self._turn(event)
            case events.End():
                rated = [ratings(self._players, event)] * bool(event.ratings)
                return [self._result(event), *rated]
            case events.Draw():
                return self._offers(event.asked)
            case events.Waiting():
                return ["Waiting for an opponent...."]
            case events.Error():
                self.prompt = _ASK if self._my_turn else None
                return self._narrator.tell(event)
            case (
                events.Chat() | events.Presence() | events.Notice() | events.Forgotten()
            ):
                return self._narrator.tell(event)
            case events.Story():
                return self._narrator.tell(events.Story(chat=event.chat))
        return []

    def _turn(self, state: events.State) -> list[str]:
        last, self.prompt = state.last, None
        self._my_turn = self._seat in state.to_move
        if last is not None and state.departure:
            if self._seat not in (last.seat, *state.together):
                return [_DEPARTURES.get(state.departure, _DEPARTURES["left"])]
            return ["You ran out of time."] if state.departure == "timeout" else []
        if self._my_turn:
            played = last and clean(last.move or "")
            asked = f"Your opponent played {played}, your move([ABC][123]): "
            self.prompt = asked if played else _ASK
        elif state.to_move:
            return [_WAIT if last else _WAIT_FOR_FIRST]
        return []

    def _offers(self, asked: tuple[str, ...]) -> list[str]:
        if not asked:
            return ["The offer of a draw has lapsed."]
        if len(asked) == len(self._players):  # The result follows.
            return []
        if self._seat is not None and self._players[self._seat] in asked:
            return ["You have offered a draw."]
        return ["Your opponent offers a draw. Type /DRAW to accept, or play on."]

    def _result(self, end: events.End) -> str:
        if not (end.winners or end.tie or end.reason == "finished"):
            return outcome((), end)
        if not end.winners:
            return "The game is a tie!"
        if self._seat in end.winners:
            return "Congratulations, you won!"
        return "Your opponent won the game!"


def _plain(view: list[Block]) -> list[Block]:
    """This screen has the board alone, and its marks as text."""
    return [{**block, "pieces": None} for block in view if "grid" in block]
