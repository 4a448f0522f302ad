"""The tic-tac-toe screen, which the client and the operator share."""

from twisted_games import commands, events
from twisted_games.protocols.drawing import draw
from twisted_games.protocols.listings import ratings
from twisted_games.protocols.narrator import TAKEBACK_LAPSED, Narrator
from twisted_games.text import clean, outcome

OUT_OF_TURN = "It is not your turn: that line was dropped."

_ASK_FOR_MOVE = "Enter a move([ABC][123]): "
_WAIT = "Wait for your opponent move (don't type anything)!"
_WAIT_FOR_FIRST = "Waiting for opponent's first move. Don't type anything!"
_DEPARTURES = {
    "resigned": "Your opponent resigned.",
    "left": "Your opponent left the game.",
    "timeout": "Your opponent ran out of time.",
}
#: These are worded as in any other game.
_NARRATED = (events.Chat, events.Presence, events.Notice, events.Forgotten)
#: The only commands that this screen has. They may be typed out of turn.
_REQUESTS = {"/DRAW": commands.Draw(), "/UNDO": commands.Undo()}


def request_in(line: str) -> commands.Command | None:
    """Return the command that a typed line spells, if this screen has it."""
    return _REQUESTS.get(line.strip().upper())


class Screen:
    """Turns one player's events into lines, and knows when to ask for a move."""

    def __init__(self, colour: bool = False) -> None:
        #: What to ask, or None while there is no move to make.
        self.prompt: str | None = None
        self._narrator = Narrator(colour=colour)
        self._seat: int | None = None
        self._players: tuple[str, ...] = ()
        self._is_my_turn = False
        self._has_gone_back = False

    def tell(self, event: events.Event) -> list[str]:
        """Return the lines to show for `event`, and bring `prompt` up to date."""
        match event:
            case events.Start():
                self._seat = event.seat
                self._players = event.players
            case events.State():
                self._has_gone_back = event.back_to is not None
                takeback = list(map(clean, event.notes)) if self._has_gone_back else []
                return takeback + _draw_board(event) + self._tell_turn(event)
            case events.Undo():
                return self._tell_undo_requests(event.asked)
            case events.End():
                return self._tell_end(event)
            case events.Draw():
                return self._tell_draw_offers(event.asked)
            case events.Waiting():
                return ["Waiting for an opponent...."]
            case events.Error():
                self.prompt = _ASK_FOR_MOVE if self._is_my_turn else None
                return self._narrator.tell(event)
            case events.Story():
                # After a return, the board shows the missed moves. Only chat is news.
                return self._narrator.tell(events.Story(chat=event.chat))
        return self._narrator.tell(event) if isinstance(event, _NARRATED) else []

    def _tell_turn(self, state: events.State) -> list[str]:
        last = state.last
        self.prompt = None
        self._is_my_turn = self._seat in state.to_move
        if last is not None and state.departure:
            leavers = (last.seat, *state.together)
            return self._tell_departure(state.departure, leavers)
        if self._is_my_turn:
            self.prompt = _ASK_FOR_MOVE
            if last is not None and last.move:
                played = clean(last.move)
                self.prompt = f"Your opponent played {played}, your move([ABC][123]): "
        elif state.to_move:
            return [_WAIT_FOR_FIRST if state.step == 0 else _WAIT]
        return []

    def _tell_departure(self, why: str, leavers: tuple[int, ...]) -> list[str]:
        if self._seat not in leavers:
            return [_DEPARTURES.get(why, _DEPARTURES["left"])]
        # A player who has resigned or left knows that already.
        return ["You ran out of time."] if why == "timeout" else []

    def _tell_draw_offers(self, offered_by: tuple[str, ...]) -> list[str]:
        if not offered_by:
            return ["The offer of a draw has lapsed."]
        if len(offered_by) == len(self._players):
            return []  # Both have agreed, so the end follows.
        if self._seat is not None and self._players[self._seat] in offered_by:
            return ["You have offered a draw."]
        return ["Your opponent offers a draw. Type /DRAW to accept, or play on."]

    def _tell_undo_requests(self, asked: tuple[str, ...]) -> list[str]:
        if not asked:
            return [] if self._has_gone_back else [TAKEBACK_LAPSED]
        if len(asked) == len(self._players):
            return []  # Both have agreed, so the board follows.
        if self._seat is not None and self._players[self._seat] in asked:
            return ["You have asked to take back your last move."]
        return ["Your opponent asks for a takeback. Type /UNDO to agree, or play on."]

    def _tell_end(self, end: events.End) -> list[str]:
        if self._seat in end.winners:
            lines = ["Congratulations, you won!"]
        elif end.winners:
            lines = ["Your opponent won the game!"]
        elif end.tie or end.reason == "finished":
            lines = ["The game is a tie!"]
        else:
            lines = [outcome((), end)]
        if end.ratings:
            lines.append(ratings(self._players, end))
        return lines


def _draw_board(state: events.State) -> list[str]:
    """This screen shows only the view's grid, and its marks as plain text."""
    return draw([{**block, "pieces": None} for block in state.view if "grid" in block])
