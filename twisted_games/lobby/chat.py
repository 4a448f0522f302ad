"""
Chat: who hears it, and who may put words before others how often.

The whole room hears chat, with two exceptions while a match runs. Spectators are heard
only by each other, so that they cannot help a player. And a game with an `on_chat` hook
chooses which seats hear each seat.

A new name also puts words before others, so the same mutes and limits hold for it. The
limit is a token bucket, kept as one time for each player. Every use costs `_INTERVAL`
seconds, and that time says until when the uses so far are paid for. It may be ahead of
the present by the cost of `_BURST` uses.
"""

from twisted_games import commands
from twisted_games.engine.match import GAME_ERRORS
from twisted_games.events import CHAT_RETOLD, Chat, Notice, Refused
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.rooms import Player, Room

MUTED = Notice("muted", "The server's host has muted you.")

_BURST = 10
_INTERVAL = 0.5
#: Keeps an error of rounding from refusing the last use of a burst.
_TOLERANCE = 0.001


def charge(lobby: Lobby, player: Player, paid_until: float, doing: str) -> float:
    """
    Return what `paid_until` becomes with one more use, or raise Refused.

    The caller stores the result, once nothing else can refuse the command.
    """
    if lobby.bans.muted_ids(player):
        raise Refused(MUTED.code, MUTED.message)
    paid_until = max(paid_until, lobby.batch.now) + _INTERVAL
    if paid_until - lobby.batch.now > _BURST * _INTERVAL + _TOLERANCE:
        raise Refused("too_fast", f"You are {doing} too fast.")
    return paid_until


def say(lobby: Lobby, player: Player, command: commands.Say) -> None:
    """Carry out SAY. Each hearer also keeps the line, for the recap after a return."""
    room = player.require_room()
    paid_until = charge(lobby, player, player.chat_paid_until, "chatting")
    if command.begun_for is not None:
        _require_no_more_hearers(room, player, command.begun_for)

    match = room.match
    hearers = room.members
    is_aside = False
    is_for_all = True
    if match is not None and player in match.seats:
        try:
            seats = match.hearers(match.seats[player], command.text)
        except Refused:
            raise
        except GAME_ERRORS as error:
            lobby.referee.fail(room, match, error, "on_chat")
            return
        if seats is not None:
            hearers = tuple(one for one, seat in match.seats.items() if seat in seats)
            is_aside = True
            is_for_all = False
    elif room.playing:
        hearers = tuple(room.spectators)
        is_for_all = False

    player.chat_paid_until = paid_until
    line = Chat(player.name, command.text, is_aside)
    lobby.batch.tell(hearers, line)
    for hearer in hearers:
        hearer.chat = (*hearer.chat, line)[-CHAT_RETOLD:]
    if is_for_all:
        room.chat = (*room.chat, (player.id, line))[-CHAT_RETOLD:]


def shown_to_newcomers(lobby: Lobby, room: Room) -> tuple[Chat, ...]:
    """
    Return what the whole room has lately heard from its present players.

    So nothing stays behind of somebody who has been kicked, banned, deleted or muted.
    """
    if not room.chat:
        return ()
    speakers: set[str] = set()
    for player in room.people:
        if not lobby.bans.muted_ids(player):
            speakers |= player.all_ids
    return tuple(line for speaker, line in room.chat if speaker in speakers)


def _require_no_more_hearers(
    room: Room, player: Player, begun_for: tuple[int, ...]
) -> None:
    """Keep a secret from leaking if the audience grew while it was being typed."""
    match = room.match
    audience = match.audience(match.seats.get(player)) if match else None
    if audience is None or not set(audience) <= set(begun_for):
        raise Refused(
            "more_hearers",
            "That was not sent, because more players hear you now than before. "
            "If it is meant for them all, send it again.",
        )
