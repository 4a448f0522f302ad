"""
The native protocol's text form: it turns events into lines for a person.

A `Narrator` has one method for each kind of event, which `_TELLERS` lists. It hands a
match's states to a `Commentary`, and lists to the functions of `listings`.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from twisted_games import events
from twisted_games.engine.plain_text import align
from twisted_games.events import CHAT_RETOLD, Event
from twisted_games.protocols import listings
from twisted_games.protocols.audience import Audience
from twisted_games.protocols.commentary import Commentary
from twisted_games.protocols.drawing import (
    BOLD,
    CYAN,
    DIM,
    GREEN,
    RED,
    YELLOW,
    draw,
    paint,
)
from twisted_games.protocols.once import once
from twisted_games.text import duration, outcome, printable, shown

#: How the greeting starts. By this, clients know a port that speaks this protocol.
WELCOME = "Welcome to Twisted Games:"

TAKEBACK_LAPSED = "The request for a takeback has lapsed."

#: By the reason in a `Left` event.
LEFT = {
    "left": "You left.",
    "kicked": "The host sent you out of the room.",
    "closed": "The room was closed.",
    "replaced": "You came back on another connection, so this one is closed.",
    "logged_out": "To come back to a seat, log in again and JOIN its room.",
}


def greeting(name: str, listed: events.Games) -> list[str]:
    """The lines that a new connection gets, which say what to type first."""
    games = listed.games
    example = showpiece(games)
    game = "" if len(games) == 1 else f" {example.game}"
    hints = [(f"  PLAY{game}", "play whoever comes next")]
    if example.bots:
        hints.append((f"  BOT{game}", "play the computer"))
    hints += [
        (f"  CREATE{game}", "open a room for your friends to JOIN"),
        ("  NAME Ann", "choose a name"),
        ("  HELP", "list all commands"),
    ]
    names = ", ".join(game.game for game in games)
    introduction = f"{names}. You are {name}. Type:"
    if listed.title:
        return [f"{WELCOME} {listed.title}", f"Games: {introduction}", *align(hints)]
    return [f"{WELCOME} {introduction}", *align(hints)]


def showpiece(games: Sequence[events.GameEntry]) -> events.GameEntry:
    """The game to suggest: if possible, one that has opponents and bots."""
    return max(games, key=lambda game: (game.players[0] > 1, game.bots))


class Narrator:
    """Tells one person their events. It remembers who they are and where they sit."""

    def __init__(self, name: str = "", colour: bool = False) -> None:
        self.name = name
        #: If set, it is shown at the start of each match.
        self.token = ""
        #: Whether to say what can be typed next.
        self.hints = True
        self.audience = Audience()
        self._colour = colour
        self._is_logged_in = False
        self._commentary = Commentary(colour=colour)
        #: The code of the player's room, and of the last in which they saw a match
        #: start.
        self._room_code = ""
        self._started_room_code = ""
        self._match_id = ""
        #: The number of the latest step that was told.
        self._step = -1
        #: After a return to the same match: the latest step that was told before it.
        self._step_before_return = -1
        #: The latest chat that was told, so that a `Story` does not repeat it.
        self._chat: list[events.Chat] = []
        self._previous_event: Event | None = None

    def tell(self, event: Event) -> list[str]:
        """The lines that `event` becomes. The caller must not change the list."""
        teller = _TELLERS.get(type(event))
        if teller is None:
            lines = []
        elif type(event) in _ALIKE_FOR_SPECTATORS and self._commentary.seat is None:
            lines = once(partial(teller, self), event, self._way)
        else:
            lines = teller(self, event)
        self._previous_event = event
        return lines

    @property
    def _way(self) -> tuple[object, ...]:
        """All that may differ in how two spectators are told the same thing."""
        return self._colour, self.hints, tuple(self._commentary.players)

    def _say(self, text: str, style: str = "") -> list[str]:
        lines = printable(text).split("\n")
        if not self._colour:
            return lines
        return [paint(line, style) for line in lines]

    def _hint(self, text: str) -> list[str]:
        return self._say(text, DIM) if self.hints else []

    # The session

    def _hello(self, event: events.Hello) -> list[str]:
        self.name = event.name
        self._is_logged_in = event.account
        if self._previous_event == events.Named(event.name):  # A login has ended.
            return []
        return self._say(f"Welcome back, {event.name}.")

    def _named(self, event: events.Named) -> list[str]:
        self.name = event.name
        return self._say(f"You are now {event.name}.")

    def _account(self, event: events.Account) -> list[str]:
        """
        The key is left out: a person has no use for it, and a screen would keep it.
        """
        self.name = event.name
        self._is_logged_in = True
        return self._say(f"You are logged in as {event.name}.")

    def _notice(self, event: events.Notice) -> list[str]:
        previous = self._previous_event
        was_refused = getattr(previous, "code", "") == "not_saved"
        if event == events.RECOVERED and not was_refused:
            return []  # This player has not noticed the trouble.
        text = event.message
        if event.code == "announcement":
            text = f"From the server's host: {text}"
        lines = self._say(text, YELLOW)
        is_seated = self._commentary.seat is not None
        if event.code == "shutdown" and self.token and is_seated:
            lines += self._hint(f"To play on, connect and type: RESUME {self.token}")
        return lines

    def _error(self, event: events.Error) -> list[str]:
        return self._say(event.message, RED)

    def _password(self, event: events.Password) -> list[str]:
        return self._say(f"{event.name}'s new password: {event.password}")

    # Queues and rooms

    def _waiting(self, event: events.Waiting) -> list[str]:
        return [
            *self._say(f"Waiting for an opponent in {event.game}."),
            *self._hint(f"Type BOT {event.game} to play the computer, or LEAVE."),
        ]

    def _enter_room(self, code: str) -> None:
        if code != self._room_code:
            self._room_code = code
            self._chat = []

    def _room(self, event: events.Room) -> list[str]:
        self._enter_room(event.room)
        names = [
            f"{name} (host)" if name == event.host else name for name in event.players
        ]
        game = event.title or event.game
        lines = self._say(f"Room {event.room}, {game}: {', '.join(names)}", BOLD)
        for team in listings.teams(event):
            lines += self._say(team)
        settings = listings.settings(event)
        if settings:
            lines += self._say(settings)
        if event.room != self._started_room_code or not event.started:
            lines += self._rated(event)
        return lines + self._next_step_in_room(event)

    def _next_step_in_room(self, event: events.Room) -> list[str]:
        has_just_joined = self.name in event.players and self._commentary.seat is None
        if event.started and has_just_joined:
            return self._hint("Type REMATCH when you are ready to play.")
        if event.started or event.room == self._started_room_code:
            return []
        if event.host != self.name:
            return self._hint(f"Waiting for {event.host} to start.")
        lines = []
        if event.teams:
            lines += self._hint("Teams alternate by seat, from 0. To swap: SEAT 1 name")
        return lines + self._hint(
            f"Friends type JOIN {event.room}. Type BOT to add a bot, START to begin."
        )

    def _rated(self, event: events.Room | events.Start) -> list[str]:
        """A guest has no rating to think of, and so is not told."""
        return self._say(listings.rated(event)) if self._is_logged_in else []

    # Matches

    def _start(self, event: events.Start) -> list[str]:
        self._enter_room(event.room)
        self._commentary = Commentary(event.players, event.seat, self._colour)
        self._step_before_return = self._step if event.match == self._match_id else -1
        self._started_room_code = event.room
        self._match_id = event.match

        game = event.title or event.game
        place = f" in room {event.room}" if event.room else ""
        players = ", ".join(event.players)
        role = "watching" if event.seat is None else event.players[event.seat]
        lines = self._say(f"{game}{place}: {players}. You are {role}.", BOLD)
        for team in listings.teams(event):
            lines += self._say(team)
        lines += self._rated(event)
        if self.token:
            lines += self._hint(f"If the connection drops, type: RESUME {self.token}")
        return lines

    def _state(self, state: events.State) -> list[str]:
        self._step = state.step
        commentary = self._commentary
        if commentary.seat is None:
            lines = once(self._show, state, self._way, commentary.before)
            commentary.before = state
            return lines
        self.audience.follow(state)
        return self._show(state, commentary.audience(state))

    def _show(self, state: events.State, change_of_audience: str = "") -> list[str]:
        lines = self._happened(state)
        if change_of_audience:
            lines += self._say(change_of_audience, CYAN)
        has_left = state.departure and state.last and state.last.seat in state.stood_in
        if has_left and state.to_move:
            lines += self._hint("A bot plays on.")

        screen = self._commentary.show(state)
        lines += screen.view
        if screen.turn and self._commentary.seat in state.to_move:
            lines += self._say(screen.turn, GREEN)
        elif screen.turn:
            lines += self._hint(screen.turn)
        return lines

    def _happened(self, step: events.State | events.StoryStep) -> list[str]:
        action = self._commentary.action(step)
        lines = self._say(action) if action else []
        for note in step.notes:
            lines += self._say(note, YELLOW)
        return lines

    def _story(self, story: events.Story) -> list[str]:
        """
        Tell the steps since the player's own last move, and chat, if they missed any.
        """
        if isinstance(self._previous_event, events.Forgotten):
            self._chat = list(story.chat)  # Such a story only takes chat away.
        first_untold = max(self._step_before_return + 1, story.moved)
        lines = []
        for step in story.steps:
            if first_untold <= step.step < self._step:
                lines += self._happened(step)
        for chat in story.unheard(self._chat):
            lines += self._said(chat)
        self._chat = list(story.chat)
        return [*self._hint("Earlier:"), *lines] if lines else []

    def _said(self, chat: events.Chat) -> list[str]:
        self._chat = [*self._chat, chat][-CHAT_RETOLD:]
        sender = f"{chat.sender}, aside" if chat.aside else chat.sender
        return self._say(f"<{sender}> {chat.text}", CYAN)

    def _end(self, event: events.End) -> list[str]:
        players = self._commentary.players
        seat = self._commentary.seat
        won = event.winners == (seat,) and seat not in event.stood_in
        lines = self._say("You won!" if won else outcome(players, event), BOLD)
        if event.scores:
            lines += self._say(listings.scores(players, event))
        if event.ratings:
            lines += self._say(listings.ratings(players, event))
        if event.unrated:
            lines += self._say(listings.rated(event))
        wins_in_this_room = sum(standing.wins for standing in event.tally)
        if wins_in_this_room > len(event.winners):  # Else it would repeat the result.
            lines += self._say(listings.tally(event.tally))
        if seat is not None:
            lines += self._hint("Type REMATCH to play again, or LEAVE, or QUIT.")
        return lines

    def _left(self, event: events.Left) -> list[str]:
        self._commentary.seat = None
        self._chat = []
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

    def _undo(self, event: events.Undo) -> list[str]:
        if not event.asked:
            state = self._commentary.before
            was_carried_out = state is not None and state.back_to is not None
            return [] if was_carried_out else self._say(TAKEBACK_LAPSED)
        asker, *others = event.asked
        news = f"{asker} asks to take back their last move."
        if others:
            news += f" Agreed: {', '.join(others)}."
        lines = self._say(news, YELLOW)
        if self._commentary.seat is not None and self.name not in event.asked:
            lines += self._hint("Type /UNDO to agree, or play on.")
        return lines

    def _preview(self, event: events.Preview) -> list[str]:
        return draw(event.view, self._colour) or self._say("There is nothing to show.")

    def _rematch(self, event: events.Rematch) -> list[str]:
        if not event.asked:
            return self._say("The requests for a rematch are withdrawn.")
        return self._say(f"Asking for a rematch: {', '.join(event.asked)}.")

    def replay(self, event: events.Replay) -> Iterator[list[str]]:
        """
        Yield the lines of a replay a step at a time, drawing each only when asked.
        """
        players = shown(event.players)
        spectator = Narrator(colour=self._colour)
        spectator.hints = False
        spectator._commentary.players = players
        yield self._say(f"{event.game}: {', '.join(players)}", BOLD)
        for state in event.states:
            yield ["", *spectator._show(state)]
        end = events.End(
            event.winners, event.reason, event.scores, event.stood_in, tie=event.tie
        )
        yield spectator.tell(end)

    def _whole_replay(self, event: events.Replay) -> list[str]:
        return [line for lines in self.replay(event) for line in lines]


#: Takes a narrator and an event of one kind.
_Teller = Callable[[Narrator, Any], list[str]]


def _saying(text_of: Callable[[Any], str]) -> _Teller:
    """A teller for an event whose text is the same for everyone."""
    return lambda narrator, event: narrator._say(text_of(event))


#: Telling one of these to a spectator changes nothing in a narrator.
_ALIKE_FOR_SPECTATORS = {events.End, events.Presence, events.Rematch, events.Watchers}

_TELLERS: dict[type, _Teller] = {
    events.Hello: Narrator._hello,
    events.Named: Narrator._named,
    events.Account: Narrator._account,
    events.Notice: Narrator._notice,
    events.Error: Narrator._error,
    events.Password: Narrator._password,
    events.Waiting: Narrator._waiting,
    events.Room: Narrator._room,
    events.Start: Narrator._start,
    events.State: Narrator._state,
    events.Story: Narrator._story,
    events.Chat: Narrator._said,
    events.End: Narrator._end,
    events.Left: Narrator._left,
    events.Presence: Narrator._presence,
    events.Draw: Narrator._draw,
    events.Undo: Narrator._undo,
    events.Preview: Narrator._preview,
    events.Rematch: Narrator._rematch,
    events.Replay: Narrator._whole_replay,
    events.Watchers: _saying(listings.watchers),
    events.Rooms: _saying(listings.rooms),
    events.Games: _saying(listings.games),
    events.History: _saying(listings.history),
    events.Mine: _saying(listings.mine),
    events.Top: _saying(listings.top),
    events.Profile: _saying(listings.profile),
    events.Who: _saying(listings.who),
    events.Bans: _saying(listings.bans),
    events.Help: _saying(lambda event: event.text),
    events.Pong: _saying(lambda event: "PONG"),
    events.Bye: _saying(lambda event: "Goodbye."),
}
