"""The native protocol's text form: events told to a person."""

from collections.abc import Callable, Sequence
from textwrap import wrap
from typing import Any

from twisted_games import events
from twisted_games.events import Event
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
        self._started_room = ""

    def tell(self, event: Event) -> list[str]:
        """The lines that `event` becomes."""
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
        if event.room == self._started_room:
            return lines
        if event.host != self.name:
            return lines + self._hint(f"Waiting for {event.host} to start.")
        return lines + self._hint(
            f"Friends type JOIN {event.room}. Type BOT to add a bot, START to begin."
        )

    def _start(self, event: events.Start) -> list[str]:
        self._players, self._seat = event.players, event.seat
        self._started_room = event.room
        role = "watching" if event.seat is None else event.players[event.seat]
        place = f" in room {event.room}" if event.room else ""
        lines = self._say(
            f"{event.game}{place}: {', '.join(event.players)}. You are {role}.", BOLD
        )
        if self.token:
            lines += self._hint(f"If the connection drops, type: RESUME {self.token}")
        return lines

    def _state(self, state: events.State) -> list[str]:
        lines = []
        if state.last is not None:
            mine = state.last.seat == self._seat
            who = "You" if mine else self._players[state.last.seat]
            if state.departure:
                lines += self._say(f"{who} {_DEPARTURES.get(state.departure, 'left')}.")
            elif state.last.move is not None:
                lines += self._say(f"{who} played {state.last.move}.")
            elif not state.notes:
                lines += self._say(f"{who} moved.")
        for note in state.notes:
            lines += self._say(note, YELLOW)
        return lines + draw(state.view) + self._turn(state)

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
        return self._say(_LEFT.get(event.reason, _LEFT["closed"]))

    def _presence(self, event: events.Presence) -> list[str]:
        news = (
            "is back" if event.connected else "lost the connection, and may come back"
        )
        return self._say(f"{event.player} {news}.", YELLOW)

    def _rooms(self, event: events.Rooms) -> list[str]:
        table = [
            (
                r.room,
                r.game,
                "playing" if r.playing else "waiting",
                ", ".join(r.players),
            )
            for r in event.rooms
        ]
        more = [f"and {event.total - len(table)} more"] * (event.total > len(table))
        return self._say("\n".join(align(table) + more) or "There are no rooms.")

    def _games(self, event: events.Games) -> list[str]:
        table = []
        for game in event.games:
            least, most = game.players[0], game.players[-1]
            count = f"{least} to {most}" if most > least else str(most)
            table.append((game.game, f"for {count}", game.description))
            for name, values in game.choices.items():
                table.append(("", "", f"{name}={'|'.join(values)}"))
        return self._say("\n".join(align(table)))

    def _history(self, event: events.History) -> list[str]:
        table = [
            (
                m.match,
                m.ended,
                m.game,
                ", ".join(m.players),
                outcome(m.players, m.winners, m.reason),
            )
            for m in event.matches
        ]
        return self._say("\n".join(align(table)) or "No match has finished yet.")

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
    events.Chat: lambda n, e: n._say(f"<{e.sender}> {e.text}", CYAN),
    events.Rematch: lambda n, e: n._say(f"Asking for a rematch: {', '.join(e.asked)}."),
    events.Notice: lambda n, e: n._say(e.message, YELLOW),
    events.Error: lambda n, e: n._say(e.message, RED),
    events.Hello: Narrator._hello,
    events.Rooms: Narrator._rooms,
    events.Games: Narrator._games,
    events.History: Narrator._history,
    events.Replay: Narrator._replay,
    events.Help: lambda n, e: n._say(e.text),
    events.Pong: lambda n, e: ["PONG"],
    events.Bye: lambda n, e: ["Goodbye."],
}
