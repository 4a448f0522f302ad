"""Each seat's share of a match. All that leaves a match is filtered here."""

from collections.abc import Sequence

from msgspec import Raw
from msgspec.structs import replace

from twisted_games.codec import encode
from twisted_games.engine.context import Note
from twisted_games.engine.views import NO_VIEW, Frozen, freeze
from twisted_games.events import NO_DATA, Last, State, StoryStep

#: How many of the latest steps a player is told again after a return.
RETOLD = 20
UNWATCHABLE = freeze("The game cannot show this to spectators.")

#: A step's number, `last`, whether all may see its move, `departure`, `together`,
#: and every seat's notes.
News = tuple[int, Last | None, bool, str | None, tuple[int, ...], tuple[Note, ...]]


class Shares:
    """The side of a Match that is read. It calls no code of the game's."""

    __slots__ = (
        "_audiences",
        "_data",
        "_is_retold",
        "_moves",
        "_news",
        "_out",
        "_public_view",
        "_views",
        "stood_in",
        "to_move",
    )

    def __init__(self, seats: int) -> None:
        self.to_move: tuple[int, ...] = ()
        #: The seats that a bot plays in place of their player.
        self.stood_in: tuple[int, ...] = ()
        self._news: list[News] = [(0, None, True, None, (), ())]
        self._out: tuple[int, ...] = ()
        #: Those of each seat in `to_move`.
        self._moves: tuple[tuple[str, ...], ...] = ()
        #: By seat. Most games have no data.
        self._views: Sequence[Raw] = [NO_VIEW[0]] * seats
        self._data: Sequence[Raw] | None = None
        #: By seat: who would hear its chat. None unless the game has `on_chat`.
        self._audiences: Sequence[tuple[int, ...] | None] | None = None
        #: Whether the latest step has been told, and its state is only told again.
        self._is_retold = False
        #: None until it is needed.
        self._public_view: Frozen | None = NO_VIEW

    @property
    def watchable(self) -> bool:
        return self._public_view is not UNWATCHABLE

    def public_blocks(self) -> bytes:
        """What a spectator sees, as JSON, or nothing if that could not be made."""
        view = self._public_view
        return bytes(view[0]) if view and self.watchable else b""

    def state(self, seat: int | None, seconds_left: int | None = None) -> State:
        """All that `seat` is told about the latest step."""
        step, last, shown, departure, together, notes = self._news[-1]
        if self._is_retold:
            last = departure = None
            together = notes = ()
        if seat is None:
            view, data = self._public_view or NO_VIEW
        else:
            view, data = self._views[seat], self._data[seat] if self._data else NO_DATA
        return State(
            step,
            last if shown else _masked(last, seat),
            self.to_move,
            self._moves[self.to_move.index(seat)] if seat in self.to_move else (),
            _notes_for(seat, notes) if notes else (),
            view,
            seconds_left,
            departure,
            data,
            self._out,
            together,
            self.stood_in,
            None if self._audiences is None else self.audience(seat),
        )

    def audience(self, seat: int | None) -> tuple[int, ...] | None:
        """The seats that would now hear this one, or None for the whole room."""
        if seat is None or self._audiences is None:
            return None
        return self._audiences[seat]

    def players_state(self, seat: int | None, seconds_left: int | None) -> State:
        """`state`, except that whoever a bot stands in for is asked for nothing."""
        state = self.state(seat, seconds_left)
        if seat is None or seat not in self.stood_in:
            return state
        return replace(
            state,
            to_move=tuple([other for other in state.to_move if other != seat]),
            moves=(),
            view=Raw(encode([block for block in state.view if "prompt" not in block])),
            out=tuple(sorted({*state.out, seat})),
        )

    def retell(self, seat: int | None) -> list[StoryStep]:
        """What `seat` was told of the latest steps."""
        return [
            StoryStep(
                step,
                last if shown else _masked(last, seat),
                _notes_for(seat, notes),
                departure,
                together,
            )
            for step, last, shown, departure, together, notes in self._news[-RETOLD:]
        ]


def _masked(last: Last | None, seat: int | None) -> Last | None:
    if last is None or last.seat == seat:
        return last
    return Last(last.seat, None, last.by_bot)


def _notes_for(seat: int | None, notes: Sequence[Note]) -> tuple[str, ...]:
    return tuple([text for to, text in notes if to is None or to == seat])
