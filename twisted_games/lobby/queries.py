"""What can be asked about one account: its rooms, and its results."""

from twisted_games import commands, events
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.players import Player
from twisted_games.lobby.ratings import rating
from twisted_games.lobby.rooms import Room


def mine(lobby: Lobby, player: Player, command: commands.Mine) -> None:
    entries = [
        _entry(lobby, holder, holder.room)
        for holder in lobby.roster.by_account[lobby.accounts.of(player).id]
        if holder.room is not None and holder in holder.room.players
    ]
    entries.sort(key=lambda e: (not e.your_move, not e.playing, e.seconds_left or 0))
    lobby.batch.tell([player], events.Mine(tuple(entries)))


def remind(lobby: Lobby, player: Player) -> None:
    """Tell a person of the running matches that their account has dropped out of."""
    for holder in lobby.roster.by_account.get(player.account, ()):
        room = holder.room
        if room is None or room.is_slow or not (holder.away and holder in room.active):
            continue
        left = lobby.absences.presence(holder, room).seconds_left
        term = "" if left is None else f" for {left} s more"
        text = f"Your seat in {room.game.name} is kept{term}."
        text += f" To play on, type: JOIN {room.code}"
        lobby.batch.tell([player], events.Notice("seat", text))


def _entry(lobby: Lobby, holder: Player, room: Room) -> events.MineEntry:
    match = room.match
    seats = match.to_move if match else ()
    return events.MineEntry(
        room.code,
        room.game.name,
        room.names,
        room.playing,
        tuple([match.record.names[seat] for seat in seats]) if match else (),
        room.active_seat(holder) in seats,
        lobby.clocks.seconds_left(match) if match else None,
    )


def profile(lobby: Lobby, player: Player, command: commands.Profile) -> None:
    accounts = lobby.accounts
    account = accounts.require(command.name) if command.name else accounts.of(player)
    entries = [
        events.ProfileEntry(
            one.game,
            one.matches,
            one.wins,
            one.ties,
            rating(one.skill) if one.skill else None,
            one.best,
        )
        for _, one in sorted(accounts.results(account.id).items())
    ]
    lobby.batch.tell([player], events.Profile(account.name, tuple(entries)))
