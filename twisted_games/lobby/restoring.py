"""
Filling a new lobby from the store, after a restart or a change of leader.

Each room comes back with all of its people away, and with its latest match replayed
under today's rules. Those may have changed, so there are four outcomes:

- The match replays as it was played, and goes on.
- Its moves are still legal, but its views differ. It goes on, and its players are told
  once that the game has been updated.
- It is over, and does not replay. The room becomes a waiting room.
- It is running and does not replay, or the game is missing, or the rows are damaged.
  The room is *set aside*: its rows stay in the store, and its code and its members'
  tokens are reserved, so that a later start can restore it once the cause is gone.
"""

from collections.abc import Iterator, Sequence
from itertools import count
from zlib import crc32

from twisted_games.commands import BOT_LEVELS
from twisted_games.engine.catalogue import choose, choose_again
from twisted_games.engine.dice import Diverged, Unreadable
from twisted_games.engine.rules import Rules
from twisted_games.engine.steps import Step
from twisted_games.events import Notice
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.players import PERSON, TRANSIENT, player_id
from twisted_games.lobby.records import (
    MemberRecord,
    RoomRecord,
    SavedAccounts,
    SavedRoom,
    ViewsChecksum,
)
from twisted_games.lobby.rooms import MissedEvent, Player, Room, RoomMatch

_PLAYER_KINDS = (PERSON, TRANSIENT, *BOT_LEVELS)
_UPDATED = Notice("updated", "The game has been updated since this match began.")
_BEGINS_ANEW = Notice("updated", "The game has been updated, so the room begins anew.")


def restore(
    lobby: Lobby, rooms: list[SavedRoom], accounts: SavedAccounts, last_number: int
) -> Iterator[str]:
    """Fill a new lobby with all that a store has. Yields warnings for the log."""
    lobby.accounts.load(accounts.accounts, accounts.results)
    lobby.bans.load(accounts.bans)
    lobby.visits.load(accounts.visits)
    lobby.referee.match_numbers = count(last_number + 1)
    for saved in rooms:
        warning = _restore_room(lobby, saved)
        # Restoring is never rolled back, and the undo log of many rooms would be large.
        lobby.batch.undo.clear()
        if warning:
            yield warning


def _restore_room(lobby: Lobby, saved: SavedRoom) -> str:
    """Bring a room back, or set it aside. Returns any warning for the log."""
    try:
        game = _check(lobby, saved)
        match = _replay(lobby, game, saved)
    except Diverged as why:
        return _set_aside(lobby, saved, why)

    room = _reopen(lobby, game, saved, match)
    if match is None or not room.playing or not _have_views_changed(match, saved.steps):
        return ""
    match.updated_views = ViewsChecksum(len(match.steps), _checksum(match.steps))
    lobby.batch.save_room(room)
    _tell_on_return(lobby, room, _UPDATED)
    return f"Match {match.record.id} of {game.name} goes on, as the game was updated."


def _tell_on_return(lobby: Lobby, room: Room, notice: Notice) -> None:
    for member in room.members:
        member.missed = MissedEvent(notice, lobby.batch.number)


# Whether a room can come back


def _check(lobby: Lobby, saved: SavedRoom) -> type[Rules]:
    """Return the room's game. Raises Diverged, which for damage is an Unreadable."""
    damage = saved.damage or _contradiction(lobby, saved)
    if damage:
        raise Unreadable(damage)
    game = lobby.games.get(saved.room.game.lower())
    if game is None:
        raise Diverged(f"this server has no game called {saved.room.game}")
    return game


def _contradiction(lobby: Lobby, saved: SavedRoom) -> str:
    """Say how rows that can each be read fail to fit together, if they do."""
    if not saved.room.players or saved.room.id in lobby.rooms.by_id:
        return "its room is unreadable"
    if any(member.kind not in _PLAYER_KINDS for member in saved.members):
        return "one of its members is unreadable"
    if saved.match is None:
        return ""

    seats = {id: seat for id, seat in saved.room.players if seat is not None}
    distinct_valid_seats = set(seats.values()) & set(range(len(saved.match.names)))
    if len(distinct_valid_seats) != len(seats):
        return "its seats are unreadable"
    member_ids = {member.account or player_id(member.key) for member in saved.members}
    if saved.match.end is None and not seats.keys() <= member_ids:
        return "one of its players is missing"
    return ""


def _replay(lobby: Lobby, game: type[Rules], saved: SavedRoom) -> RoomMatch | None:
    """Replay the room's latest match. Raises Diverged if a running one fails to."""
    record = saved.match
    if record is None:
        return None
    try:
        if record.is_forgotten:
            raise Diverged("its steps have been deleted")
        record.options = choose(game, {}) | record.options  # It may have new options.
        return lobby.referee.replay(game, record, saved.steps)
    except Diverged:
        if record.end is None:
            raise
        return None


def _set_aside(lobby: Lobby, saved: SavedRoom, why: Diverged) -> str:
    """Reserve the room's code and its members' keys. Returns a warning for the log."""
    room = saved.room
    of_game = f" of {room.game}" if room.game else ""
    if isinstance(why, Unreadable):
        told = "its record is damaged. Every place in it is kept until that is mended."
        cause = f"the store is damaged: {why}"
    else:
        told = (
            "the server no longer has the rules that it began under. "
            "Every place in it is kept until it has them again."
        )
        cause = str(why)

    message = f"That room{of_game} is set aside: {told}"
    keys = [member.key for member in saved.members]
    for code_or_key in room.code, *keys:
        if code_or_key:  # A damaged row may have none.
            lobby.rooms.set_aside[code_or_key] = message
    what = f"Match {saved.match.id}" if saved.match else f"Room {room.code or room.id}"
    return f"{what}{of_game} is set aside, and its rows are kept: {cause}"


def _have_views_changed(match: RoomMatch, stored: Sequence[Step]) -> bool:
    """Whether the replayed steps look different from how the players last saw them."""
    # The first steps may have been seen after an earlier update, and not as stored.
    updated = match.updated_views.step_count
    if _checksum(match.steps[:updated]) != match.updated_views.checksum:
        return True
    return match.steps[updated:] != stored[updated:]


def _checksum(steps: Sequence[Step]) -> int:
    return crc32(b"".join([step.checksum.to_bytes(4, "big") for step in steps]))


# Bringing it back


def _reopen(
    lobby: Lobby, game: type[Rules], saved: SavedRoom, match: RoomMatch | None
) -> Room:
    record = saved.room
    options = choose_again(game, record.options)
    room = lobby.rooms.add(game, options, record.id, record.code)
    room.name = record.name
    room.opened = record.opened
    room.private = record.private
    room.clock = record.clock
    room.closes_with_host = record.closes_with_host
    room.unrated = record.unrated
    room.kicked = record.kicked
    if match is not None:  # Otherwise the room begins anew.
        room.tally = record.tally
    room.seats_arranged = record.seats_arranged
    room.match = match
    seats = _restore_members(lobby, room, saved)

    if match is not None:
        match.seats = seats
        _resume_match(lobby, room, match, record)
    elif saved.match is not None:
        _tell_on_return(lobby, room, _BEGINS_ANEW)
    elif not room.private:
        lobby.rooms.list_as_waiting(room)
    for member in room.members:
        if not member.is_bot:
            lobby.absences.track(member)
    return room


def _restore_members(lobby: Lobby, room: Room, saved: SavedRoom) -> dict[Player, int]:
    """Give the room its players, spectators and host. Returns the players' seats."""
    members = [_restore_member(lobby, member) for member in saved.members]
    unplaced = {member.id: member for member in members}
    players = []
    seats = {}
    for id, seat in saved.room.players:
        # A deleted account has no row. A transient player takes its place, and so
        # leaves the room as soon as the server runs.
        player = unplaced.pop(id, None) or lobby.roster.create(TRANSIENT)
        players.append(player)
        if seat is not None:
            seats[player] = seat
    room.players = tuple(players)
    for spectator in unplaced.values():
        lobby.rooms.add_spectator(room, spectator)

    people = {person.id: person for person in room.people}
    room.host = people.get(saved.room.host) or next(iter(people.values()), None)
    room.absent_host = people.get(saved.room.absent_host)
    for member in room.members:
        member.room = room
        member.known = True
        member.away_since = lobby.batch.now
    return seats


def _restore_member(lobby: Lobby, saved: MemberRecord) -> Player:
    name = saved.name
    if not saved.account and lobby.accounts.has_name_like(name):
        # Somebody registered this guest's name while the room was set aside.
        name = lobby.roster.made_up_name(saved.kind)
    player = lobby.roster.add(name, saved.kind, saved.key)
    if saved.account:
        lobby.roster.log_in(player, saved.account, name, saved.login)
    return player


def _resume_match(
    lobby: Lobby, room: Room, match: RoomMatch, record: RoomRecord
) -> None:
    """Restore what a replay does not give, start the clocks, and ask the bots."""
    people = {person.id: person for person in room.people}
    room.rematch_requests = tuple(
        people[id] for id in record.rematch_requests if id in people
    )
    room.draw_offers = tuple(
        person for person in room.active_people if person.id in record.draw_offers
    )
    room.undo_requests = tuple(
        people[id] for id in record.undo_requests if id in people
    )
    match.updated_views = record.updated_views
    match.deadline = lobby.batch.now  # A finished match counts as having just ended.
    match.standings_before = room.standings(room.tally)
    if not room.playing:
        match.standings_after = room.standings(room.whole_tally())
    if room.spectators:
        match.open_to_spectators()

    lobby.referee.set_running(room, match)
    reading = record.clock_reading
    is_of_this_match = room.playing and reading.match == match.record.number
    if is_of_this_match and reading.step_count == len(match.steps):
        room.clock_reading = reading
        lobby.clocks.deduct(room, match, reading.seconds_used)
    lobby.referee.show(room, match)
