"""The native protocol's text form: events told to a person."""

from collections.abc import Callable, Sequence
from textwrap import wrap
from typing import Any

from twisted_games import events
from twisted_games.events import CHAT_RETOLD, Event
from twisted_games.protocols import listings
from twisted_games.protocols.drawing import (
    BOLD,
    CYAN,
    DIM,
    GREEN,
    RED,
    YELLOW,
    align,
    draw,
    paint,
)
from twisted_games.text import outcome, printable

#: How the greeting starts. By this, clients know a port that speaks this protocol.
WELCOME = "Welcome to Twisted Games:"

_MOVES_SHOWN = 40
_WIDTH = 78

_DEPARTURES = {"resigned": "resigned", "left": "left", "timeout": "ran out of time"}
_LEFT = {
    "left": "You left.",
    "kicked": "The host sent you out of the room.",
    "closed": "The room was closed.",
    "replaced": "You came back on another connection, so this one is closed.",
}


def greeting(name: str, games: Sequence[events.GameEntry]) -> list[str]:
    """What to type first."""
    example = showpiece(games)
    game = "" if len(games) == 1 else f" {example.game}"
    hints = [
        (f"  PLAY{game}", "play whoever comes next"),
        *[(f"  BOT{game}", "play the computer")] * example.bots,
        (f"  CREATE{game}", "open a room for your friends to JOIN"),
        ("  NAME Ann", "choose a name"),
        ("  HELP", "list all commands"),
    ]
    names = ", ".join(game.game for game in games)
    return [f"{WELCOME} {names}. You are {name}. Type:", *align(hints)]


def showpiece(games: Sequence[events.GameEntry]) -> events.GameEntry:
    """The game to suggest: one that has opponents, and bots."""
    return max(games, key=lambda game: (game.players[0] > 1, game.bots))


class Narrator:
    """Tells one person their events. It remembers who they are and where they sit."""

    def __init__(self, name: str = "", colour: bool = False) -> None:
        self.name = name
        #: If set, it is shown at the start of each match.
        self.token = ""
        #: Whether to say what can be typed next.
        self.hints = True
        self._colour = colour
        self._players: Sequence[str] = ()
        self._seat: int | None = None
        self._in_room = self._started_room = self._match = ""
        #: The latest step that was told, and the latest before the last `Start`.
        self._step = self._step_before = -1
        self._chat: list[events.Chat] = []

    def tell(self, event: Event) -> list[str]:
        """The lines that `event` becomes."""
        if (
            isinstance(event, events.Room | events.Start)
            and event.room != self._in_room
        ):
            self._in_room, self._chat = event.room, []
        teller = _TELLERS.get(type(event))
        return teller(self, event) if teller else []

    def _say(self, text: str, style: str = "") -> list[str]:
        lines = printable(text).split("\n")
        return [paint(line, style if self._colour else "") for line in lines]

    def _hint(self, text: str) -> list[str]:
        return self._say(text, DIM) if self.hints else []

    def _hello(self, event: events.Hello) -> list[str]:
        self.name = event.name
        return self._say(f"Welcome back, {event.name}.")

    def _named(self, event: events.Named) -> list[str]:
        self.name = event.name
        return self._say(f"You are now {event.name}.")

    def _waiting(self, event: events.Waiting) -> list[str]:
        return [
            *self._say(f"Waiting for an opponent in {event.game}."),
            *self._hint(f"Type BOT {event.game} to play the computer, or LEAVE."),
        ]

    def _room(self, event: events.Room) -> list[str]:
        names = [f"{n} (host)" if n == event.host else n for n in event.players]
        lines = self._say(f"Room {event.room}, {event.game}: {', '.join(names)}", BOLD)
        if settings := listings.settings(event):
            lines += self._say(settings)
        if self.name in event.players and self._seat is None and event.started:
            return lines + self._hint("Type REMATCH when you are ready to play.")
        if event.room == self._started_room or event.started:
            return lines
        if event.host != self.name:
            return lines + self._hint(f"Waiting for {event.host} to start.")
        return lines + self._hint(
            f"Friends type JOIN {event.room}. Type BOT to add a bot, START to begin."
        )

    def _start(self, event: events.Start) -> list[str]:
        self._players, self._seat = event.players, event.seat
        self._step_before = self._step if event.match == self._match else -1
        self._started_room, self._match = event.room, event.match
        role = "watching" if event.seat is None else event.players[event.seat]
        place = f" in room {event.room}" if event.room else ""
        lines = self._say(
            f"{event.game}{place}: {', '.join(event.players)}. You are {role}.", BOLD
        )
        if self.token:
            lines += self._hint(f"If the connection drops, type: RESUME {self.token}")
        return lines

    def _state(self, state: events.State) -> list[str]:
        self._step = state.step
        return self._happened(state) + draw(state.view) + self._turn(state)

    def _happened(self, step: events.State | events.StoryStep) -> list[str]:
        lines = []
        if step.last is not None:
            seats = sorted(
                (step.last.seat, *step.together), key=lambda s: s != self._seat
            )
            who = " and ".join(
                "You" if s == self._seat else self._players[s] for s in seats
            )
            if step.departure:
                lines += self._say(f"{who} {_DEPARTURES.get(step.departure, 'left')}.")
            elif step.last.move is not None:
                lines += self._say(f"{who} played {step.last.move}.")
            elif not step.notes:
                lines += self._say(f"{who} moved.")
        for note in step.notes:
            lines += self._say(note, YELLOW)
        return lines

    def _story(self, story: events.Story) -> list[str]:
        """What has not been told, from the player's own last move on."""
        untold = range(max(self._step_before + 1, story.moved), self._step)
        lines = [
            line
            for step in story.steps
            if step.step in untold
            for line in self._happened(step)
        ]
        for said in story.unheard(self._chat):
            lines += self._said(said)
        self._chat = [*story.chat]
        return [*self._hint("Earlier:"), *lines] if lines else []

    def _said(self, said: events.Chat) -> list[str]:
        self._chat = [*self._chat, said][-CHAT_RETOLD:]
        return self._say(f"<{said.sender}> {said.text}", CYAN)

    def _turn(self, state: events.State) -> list[str]:
        clock = "" if state.seconds_left is None else f" ({state.seconds_left} s)"
        if self._seat in state.to_move:
            moves = list(state.moves[:_MOVES_SHOWN])
            moves += ["..."] * (len(state.moves) > _MOVES_SHOWN)
            listed = (", " if any(" " in move for move in moves) else " ").join(moves)
            text = f"Your move{clock}: {listed}" if moves else f"Your move{clock}."
            return self._say(
                "\n".join(wrap(text, _WIDTH, subsequent_indent="  ")), GREEN
            )
        waited = ", ".join(self._players[seat] for seat in state.to_move)
        return self._hint(f"Waiting for {waited}{clock}.") if waited else []

    def _end(self, event: events.End) -> list[str]:
        text = outcome(self._players, event.winners, event.reason)
        if event.winners == (self._seat,):
            text = "You won!"
        lines = self._say(text, BOLD)
        if self._seat is not None:
            lines += self._hint("Type REMATCH to play again, or LEAVE, or QUIT.")
        return lines

    def _left(self, event: events.Left) -> list[str]:
        self._seat, self._chat = None, []
        return self._say(_LEFT.get(event.reason, _LEFT["closed"]))

    def _presence(self, event: events.Presence) -> list[str]:
        if event.connected:
            return self._say(f"{event.player} is back.", YELLOW)
        news = f"{event.player} lost the connection, and may come back."
        if event.seconds_left is not None:
            news += f" The seat is kept for {event.seconds_left} s."
        return self._say(news, YELLOW)

    def _rematch(self, event: events.Rematch) -> list[str]:
        if not event.asked:
            return self._say("The requests for a rematch are withdrawn.")
        return self._say(f"Asking for a rematch: {', '.join(event.asked)}.")

    def _replay(self, event: events.Replay) -> list[str]:
        teller = Narrator(colour=self._colour)
        teller.hints, teller._players = False, event.players
        lines = self._say(f"{event.game}: {', '.join(event.players)}", BOLD)
        for state in event.states:
            lines += ["", *teller.tell(state)]
        return lines + teller.tell(events.End(event.winners, event.reason))


_TELLERS: dict[type, Callable[[Narrator, Any], list[str]]] = {
    events.Named: Narrator._named,
    events.Waiting: Narrator._waiting,
    events.Room: Narrator._room,
    events.Start: Narrator._start,
    events.State: Narrator._state,
    events.End: Narrator._end,
    events.Left: Narrator._left,
    events.Presence: Narrator._presence,
    events.Chat: Narrator._said,
    events.Story: Narrator._story,
    events.Rematch: Narrator._rematch,
    events.Notice: lambda n, e: n._say(e.message, YELLOW),
    events.Error: lambda n, e: n._say(e.message, RED),
    events.Hello: Narrator._hello,
    events.Watchers: lambda n, e: n._say(listings.watchers(e)),
    events.Rooms: lambda n, e: n._say(listings.rooms(e)),
    events.Games: lambda n, e: n._say(listings.games(e)),
    events.History: lambda n, e: n._say(listings.history(e)),
    events.Replay: Narrator._replay,
    events.Help: lambda n, e: n._say(e.text),
    events.Pong: lambda n, e: ["PONG"],
    events.Bye: lambda n, e: ["Goodbye."],
}
