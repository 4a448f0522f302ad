"""The native protocol's text form: events told to a person."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from twisted_games import events
from twisted_games.engine.plain_text import align
from twisted_games.events import CHAT_RETOLD, Event
from twisted_games.protocols import listings
from twisted_games.protocols.audience import Audience
from twisted_games.protocols.commentary import Commentary
from twisted_games.protocols.drawing import BOLD, CYAN, DIM, GREEN, RED, YELLOW, paint
from twisted_games.protocols.once import once
from twisted_games.text import duration, outcome, printable, shown

#: How the greeting starts. By this, clients know a port that speaks this protocol.
WELCOME = "Welcome to Twisted Games:"

LEFT = {
    "left": "You left.",
    "kicked": "The host sent you out of the room.",
    "closed": "The room was closed.",
    "replaced": "You came back on another connection, so this one is closed.",
    "logged_out": "To come back to a seat, log in again and JOIN its room.",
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
        self.audience = Audience()
        self._is_logged_in = False
        self._commentary = Commentary(colour=colour)
        self._in_room = self._started_room = self._match = ""
        #: The latest step that was told, and the latest before the last `Start`.
        self._step = self._step_before = -1
        self._chat: list[events.Chat] = []
        self._before: Event | None = None

    def tell(self, event: Event) -> list[str]:
        """The lines that `event` becomes."""
        if (
            isinstance(event, events.Room | events.Start)
            and event.room != self._in_room
        ):
            self._in_room, self._chat = event.room, []
        if (teller := _TELLERS.get(type(event))) is None:
            lines = []
        elif type(event) in _ALIKE and self._commentary.seat is None:
            lines = once(partial(teller, self), event, self._way)
        else:
            lines = teller(self, event)
        self._before = event
        return lines

    @property
    def _way(self) -> tuple[object, ...]:
        """All that may differ in how two spectators are told the same thing."""
        return self._colour, self.hints, tuple(self._commentary.players)

    def _say(self, text: str, style: str = "") -> list[str]:
        lines = printable(text).split("\n")
        return [paint(line, style if self._colour else "") for line in lines]

    def _hint(self, text: str) -> list[str]:
        return self._say(text, DIM) if self.hints else []

    def _hello(self, event: events.Hello) -> list[str]:
        self.name, self._is_logged_in = event.name, event.account
        if self._before == events.Named(event.name):  # A login has ended.
            return []
        return self._say(f"Welcome back, {event.name}.")

    def _named(self, event: events.Named) -> list[str]:
        self.name = event.name
        return self._say(f"You are now {event.name}.")

    def _account(self, event: events.Account) -> list[str]:
        """Not its key, which a person has no use for, and a screen would keep."""
        self.name, self._is_logged_in = event.name, True
        return self._say(f"You are logged in as {event.name}.")

    def _notice(self, event: events.Notice) -> list[str]:
        was_refused = getattr(self._before, "code", "") == "not_saved"
        if event == events.RECOVERED and not was_refused:
            return []
        source = "From the server's host: " * (event.code == "announcement")
        lines = self._say(source + event.message, YELLOW)
        if (
            event.code == "shutdown"
            and self.token
            and self._commentary.seat is not None
        ):
            lines += self._hint(f"To play on, connect and type: RESUME {self.token}")
        return lines

    def _waiting(self, event: events.Waiting) -> list[str]:
        return [
            *self._say(f"Waiting for an opponent in {event.game}."),
            *self._hint(f"Type BOT {event.game} to play the computer, or LEAVE."),
        ]

    def _room(self, event: events.Room) -> list[str]:
        names = [f"{n} (host)" if n == event.host else n for n in event.players]
        game = event.title or event.game
        lines = self._say(f"Room {event.room}, {game}: {', '.join(names)}", BOLD)
        for team in listings.teams(event):
            lines += self._say(team)
        if settings := listings.settings(event):
            lines += self._say(settings)
        if event.room != self._started_room or not event.started:
            lines += self._rated(event)
        newcomer = self.name in event.players and self._commentary.seat is None
        if newcomer and event.started:
            return lines + self._hint("Type REMATCH when you are ready to play.")
        if event.room == self._started_room or event.started:
            return lines
        if event.host != self.name:
            return lines + self._hint(f"Waiting for {event.host} to start.")
        if event.teams:
            lines += self._hint("Teams alternate by seat, from 0. To swap: SEAT 1 name")
        return lines + self._hint(
            f"Friends type JOIN {event.room}. Type BOT to add a bot, START to begin."
        )

    def _start(self, event: events.Start) -> list[str]:
        self._commentary = Commentary(event.players, event.seat, self._colour)
        self._step_before = self._step if event.match == self._match else -1
        self._started_room, self._match = event.room, event.match
        role = "watching" if event.seat is None else event.players[event.seat]
        place = f" in room {event.room}" if event.room else ""
        game, players = event.title or event.game, ", ".join(event.players)
        lines = self._say(f"{game}{place}: {players}. You are {role}.", BOLD)
        for team in listings.teams(event):
            lines += self._say(team)
        lines += self._rated(event)
        if self.token:
            lines += self._hint(f"If the connection drops, type: RESUME {self.token}")
        return lines

    def _rated(self, place: events.Room | events.Start) -> list[str]:
        """A guest has no rating to think of."""
        return self._say(listings.rated(place)) if self._is_logged_in else []

    def _state(self, state: events.State) -> list[str]:
        self._step, commentary = state.step, self._commentary
        if commentary.seat is not None:
            self.audience.follow(state)
            news = commentary.audience(state)
            return self._show(state, news)
        lines = once(self._show, state, self._way, commentary.before)
        commentary.before = state
        return lines

    def _show(self, state: events.State, news_of_chat: str = "") -> list[str]:
        lines, seat = self._happened(state), self._commentary.seat
        if news_of_chat:
            lines += self._say(news_of_chat, CYAN)
        if state.departure and state.last and state.last.seat in state.stood_in:
            lines += self._hint("A bot plays on.") if state.to_move else []
        view, turn = self._commentary.show(state)
        if not turn:
            return lines + view
        mine = seat in state.to_move
        return lines + view + (self._say(turn, GREEN) if mine else self._hint(turn))

    def _happened(self, step: events.State | events.StoryStep) -> list[str]:
        deed = self._commentary.deed(step)
        lines = self._say(deed) if deed else []
        for note in step.notes:
            lines += self._say(note, YELLOW)
        return lines

    def _story(self, story: events.Story) -> list[str]:
        """What has not been told, from the player's own last move on."""
        if isinstance(self._before, events.Forgotten):  # It only takes chat away.
            self._chat = [*story.chat]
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
        return self._say(f"<{said.sender}{', aside' * said.aside}> {said.text}", CYAN)

    def _end(self, event: events.End) -> list[str]:
        players, seat = self._commentary.players, self._commentary.seat
        won = event.winners == (seat,) and seat not in event.stood_in
        lines = self._say("You won!" if won else outcome(players, event), BOLD)
        if event.scores:
            lines += self._say(listings.scores(players, event))
        if event.ratings:
            lines += self._say(listings.ratings(players, event))
        if event.unrated:
            lines += self._say(listings.rated(event))
        if sum(standing.wins for standing in event.tally) > len(event.winners):
            lines += self._say(listings.tally(event.tally))
        if seat is not None:
            lines += self._hint("Type REMATCH to play again, or LEAVE, or QUIT.")
        return lines

    def _left(self, event: events.Left) -> list[str]:
        self._commentary.seat, self._chat = None, []
        self.audience.left_the_room()
        return self._say(LEFT.get(event.reason, LEFT["closed"]))

    def _presence(self, event: events.Presence) -> list[str]:
        if event.connected:
            return self._say(f"{event.player} is back.", YELLOW)
        news = f"{event.player} lost the connection, and may come back."
        if event.seconds_left is not None:
            news += f" The seat is kept for {duration(event.seconds_left)}."
        return self._say(news, YELLOW)

    def _draw(self, event: events.Draw) -> list[str]:
        if not event.asked:
            return self._say("The offer of a draw has lapsed.")
        lines = self._say(f"Offering a draw: {', '.join(event.asked)}.", YELLOW)
        if self._commentary.seat is not None and self.name not in event.asked:
            lines += self._hint("Type /DRAW to accept, or play on.")
        return lines

    def _rematch(self, event: events.Rematch) -> list[str]:
        if not event.asked:
            return self._say("The requests for a rematch are withdrawn.")
        return self._say(f"Asking for a rematch: {', '.join(event.asked)}.")

    def replay(self, event: events.Replay) -> Iterator[list[str]]:
        """The lines of a replay, a step at a time."""
        teller = Narrator(colour=self._colour)
        teller.hints, teller._commentary.players = False, shown(event.players)
        yield self._say(f"{event.game}: {', '.join(shown(event.players))}", BOLD)
        for state in event.states:
            yield ["", *teller._show(state)]
        end = events.End(
            event.winners, event.reason, event.scores, event.stood_in, tie=event.tie
        )
        yield teller.tell(end)


#: Telling these to a spectator changes nothing in a narrator.
_ALIKE = {events.End, events.Presence, events.Rematch, events.Watchers}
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
    events.Draw: Narrator._draw,
    events.Rematch: Narrator._rematch,
    events.Notice: Narrator._notice,
    events.Error: lambda n, e: n._say(e.message, RED),
    events.Hello: Narrator._hello,
    events.Watchers: lambda n, e: n._say(listings.watchers(e)),
    events.Rooms: lambda n, e: n._say(listings.rooms(e)),
    events.Games: lambda n, e: n._say(listings.games(e)),
    events.History: lambda n, e: n._say(listings.history(e)),
    events.Replay: lambda n, e: [line for lines in n.replay(e) for line in lines],
    events.Account: Narrator._account,
    events.Mine: lambda n, e: n._say(listings.mine(e)),
    events.Top: lambda n, e: n._say(listings.top(e)),
    events.Profile: lambda n, e: n._say(listings.profile(e)),
    events.Who: lambda n, e: n._say(listings.who(e)),
    events.Bans: lambda n, e: n._say(listings.bans(e)),
    events.Password: lambda n, e: n._say(f"{e.name}'s new password: {e.password}"),
    events.Help: lambda n, e: n._say(e.text),
    events.Pong: lambda n, e: ["PONG"],
    events.Bye: lambda n, e: ["Goodbye."],
}
