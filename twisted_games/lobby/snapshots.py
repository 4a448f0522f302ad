"""Who a session is, as a value that can be kept outside the lobby."""

from typing import TYPE_CHECKING

from msgspec import Struct

from twisted_games.lobby.players import TRANSIENT, Player, Queue, player_id
from twisted_games.lobby.requests import Enter

if TYPE_CHECKING:
    from twisted_games.lobby.lobby import Lobby


class SessionSnapshot(Struct, frozen=True, omit_defaults=True, gc=False):
    """All that another lobby needs to take the session on, beside the store's rooms."""

    key: str
    name: str
    #: How it would enter again.
    enter: Enter
    account: str = ""
    login: str = ""
    known: bool = False
    queue: Queue | None = None
    stands_by: bool = False
    #: Of its room, if it is in one.
    game: str = ""
    #: Whether its server is out of reach, so that it counts as dropped.
    is_detached: bool = False
    #: The keys of tokens that its server has made ready for it.
    spares: tuple[str, ...] = ()
    barred: bool = False

    @property
    def id(self) -> str:
        return self.account or player_id(self.key)


def snapshot_of(lobby: "Lobby", player: Player) -> SessionSnapshot:
    queue = player.queue
    return SessionSnapshot(
        player.key,
        player.name,
        as_before(player, player.token),
        player.account,
        player.login,
        player.known,
        queue,
        queue is not None and lobby.standby.get(queue) is player,
        player.room.game.name if player.room else "",
        barred=player.barred,
    )


def as_before(player: Player, token: str | None) -> Enter:
    """How the player's session enters again, perhaps as somebody else."""
    return Enter(
        player.peer,
        transient=player.kind == TRANSIENT,
        token=token,
        paced=player.paced,
        admin=player.admin,
        insecure=player.insecure,
        muted_as=player.muted_as,
    )


#: The attributes of a player that a snapshot is made from, beside those of a new one.
_IN_A_SNAPSHOT = {
    "account",
    "barred",
    "key",
    "known",
    "login",
    "name",
    "paced",
    "peer",
    "queue",
    "room",
}


def changed_sessions(lobby: "Lobby") -> set[int]:
    """The sessions whose snapshots may have changed since the last commit."""
    sessions = set()
    for entry in lobby.batch.undo:
        changed, key = entry[1:3]
        if type(changed) is Player:
            if key in _IN_A_SNAPSHOT and changed.session is not None:
                sessions.add(changed.session)
        elif changed is lobby.roster.by_session or changed is lobby.detached:
            sessions.add(key)
    return sessions
