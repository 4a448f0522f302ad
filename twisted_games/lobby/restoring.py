"""Bringing the store's rooms back after a restart, with their people away."""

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
from twisted_games.lobby.players import PERSON, TRANSIENT, Player, player_id
from twisted_games.lobby.records import MemberRecord, SavedAccounts, SavedRoom
from twisted_games.lobby.rooms import Room, RoomMatch
from twisted_games.lobby.tally import standings

_KINDS = (PERSON, TRANSIENT, *BOT_LEVELS)
_UPDATED = Notice("updated", "The game has been updated since this match began.")
_BEGINS_ANEW = Notice("updated", "The game has been updated, so the room begins anew.")


def restore(
    lobby: Lobby, rooms: list[SavedRoom], accounts: SavedAccounts, last_number: int
) -> Iterator[str]:
    """Fill a new lobby with all that a store has. Yields lines for the log."""
    lobby.accounts.load(accounts.accounts, accounts.results)
    lobby.bans.load(accounts.bans)
    lobby.visits.load(accounts.visits)
    lobby.referee.numbers = count(last_number + 1)
    for saved in rooms:
        news = _restore_room(lobby, saved)
        # A start is never rolled back, and the log of many rooms would be large.
        lobby.batch.undo.clear()
        if news:
            yield news


def _restore_room(lobby: Lobby, saved: SavedRoom) -> str:
    """Bring back what can be of a room. Returns a line for the log, or nothing."""
    game, record = lobby.games.get(saved.room.game.lower()), saved.match
    match, news = None, ""
    if damage := saved.damage or _contradiction(lobby, saved):
        return _set_aside(lobby, saved, Unreadable(damage))
    if game is None:
        why = Diverged(f"this server has no game called {saved.room.game}")
        return _set_aside(lobby, saved, why)
    if record is not None:
        try:
            if record.is_forgotten:
                raise Diverged("its steps have been deleted")
            record.options = {**choose(game, {}), **record.options}
            match = lobby.referee.revive(game, record, saved.steps)
        except Diverged as why:
            if record.end is None:
                return _set_aside(lobby, saved, why)
    room = _reopen(lobby, game, saved, match)
    if match is not None and room.playing and _is_redrawn(match, saved.steps):
        match.redrawn = len(match.steps), _checksum(match.steps)
        lobby.batch.save_room(room)
        for member in room.members:
            member.missed = _UPDATED, lobby.batch.number
        news = (
            f"Match {match.record.id} of {game.name} goes on, as the game was updated."
        )
    return news


def _contradiction(lobby: Lobby, saved: SavedRoom) -> str:
    """How rows that can each be read do not fit together, if they do not."""
    room, match = saved.room, saved.match
    ids = {member.account or player_id(member.key) for member in saved.members}
    seats = {id: seat for id, seat in room.players if seat is not None}
    if not room.players or room.id in lobby.rooms.by_id:
        return "its room is unreadable"
    if any(member.kind not in _KINDS for member in saved.members):
        return "one of its members is unreadable"
    if match is None:
        return ""
    taken = [*seats.values()]
    if len(taken) != len({*taken} & {*range(len(match.names))}):
        return "its seats are unreadable"
    if match.end is None and not seats.keys() <= ids:
        return "one of its players is missing"
    return ""


def _set_aside(lobby: Lobby, saved: SavedRoom, why: Diverged) -> str:
    """Keep its code and its members' tokens from use. Returns a line for the log."""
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
    for key in filter(None, [room.code, *(member.key for member in saved.members)]):
        lobby.rooms.set_aside[key] = f"That room{of_game} is set aside: {told}"
    what = f"Match {saved.match.id}" if saved.match else f"Room {room.code or room.id}"
    return f"{what}{of_game} is set aside, and its rows are kept: {cause}"


def _reopen(
    lobby: Lobby, game: type[Rules], saved: SavedRoom, match: RoomMatch | None
) -> Room:
    record, rooms = saved.room, lobby.rooms
    room = rooms.add(game, choose_again(game, record.options), record.id, record.code)
    room.name, room.opened, room.private = record.name, record.opened, record.private
    room.clock, room.closes_with_host = record.clock, record.closes_with_host
    room.kicked, room.match = record.kicked, match
    room.tally, room.arranged = record.tally, record.arranged
    room.unrated = record.unrated
    members = [_member(lobby, member) for member in saved.members]
    by_id = {member.id: member for member in members}
    seats: dict[Player, int | None] = {}
    for id, seat in record.players:
        # A deleted account has no row. Its place is left as soon as the server runs.
        seats[by_id.pop(id) if id in by_id else lobby.roster.create(TRANSIENT)] = seat
    room.players = tuple(seats)
    for spectator in by_id.values():
        rooms.add_spectator(room, spectator)
    people = [player for player in room.players if not player.is_bot]
    room.host = min(people, key=lambda player: player.id != record.host, default=None)
    room.absent_host = next((p for p in people if p.id == record.absent_host), None)
    for member in room.members:
        member.room, member.known, member.away_since = room, True, lobby.batch.now
    if match is not None:
        match.seats = {p: seat for p, seat in seats.items() if seat is not None}
        match.redrawn, match.deadline = record.redrawn, lobby.batch.now
        room.asked = tuple([p for id in record.asked for p in people if p.id == id])
        room.draw_offers = tuple(p for p in room.people if p.id in record.draw_offers)
        match.tally_before = standings(room.tally, room.players)
        if not room.playing:
            match.tally_after = room.standings()
        if room.spectators:
            match.open_to_spectators()
        lobby.referee.admit(room, match)
        if room.playing and record.used[:2] == (match.record.number, len(match.steps)):
            room.used = record.used
            lobby.clocks.charge(room, match, record.used[2])
        lobby.referee.show(room, match)
    elif saved.match is not None:
        for member in room.members:
            member.missed = _BEGINS_ANEW, lobby.batch.number
    elif not room.private:
        rooms.list_as_waiting(room)
    for member in room.members:
        if not member.is_bot:
            lobby.absences.watch(member)
    return room


def _member(lobby: Lobby, saved: MemberRecord) -> Player:
    name = saved.name
    if not saved.account and lobby.accounts.has_name_like(name):
        name = lobby.roster.made_up_name(saved.kind)  # While the room was set aside.
    player = lobby.roster.add(name, saved.kind, saved.key)
    if saved.account:
        lobby.roster.log_in(player, saved.account, name, saved.login)
    return player


def _is_redrawn(match: RoomMatch, stored: Sequence[Step]) -> bool:
    """Whether its steps look otherwise than they last did."""
    length, checksum = match.redrawn
    steps = match.steps
    return _checksum(steps[:length]) != checksum or steps[length:] != stored[length:]


def _checksum(steps: Sequence[Step]) -> int:
    return crc32(b"".join([step.checksum.to_bytes(4, "big") for step in steps]))
