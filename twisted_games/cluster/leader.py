"""The server that holds the lock, and so runs the lobby for all."""

from collections.abc import Callable, Collection, Iterable
from time import monotonic

from msgspec import DecodeError
from psycopg.pq import PGnotify

from twisted_games.addresses import Peer
from twisted_games.cluster import messages
from twisted_games.cluster.commits import Commits
from twisted_games.cluster.listener import Listener
from twisted_games.cluster.messages import Submission
from twisted_games.commands import Request
from twisted_games.lobby.requests import Attach, Detach, Unknown
from twisted_games.lobby.rooms import Room
from twisted_games.server.runner import Runner
from twisted_games.server.settings import Settings
from twisted_games.server.transactions import Outcome
from twisted_games.store.postgres import mail, servers
from twisted_games.store.postgres.connection import Connection
from twisted_games.store.postgres.servers import SESSION_BITS, Report
from twisted_games.store.postgres.store import PostgresStore

#: About what it takes a server to tell one more of a crowd.
_SECONDS_FOR_A_HEARER = 25e-6


class Leader:
    """One term. It hears even its own server's sessions through the database."""

    runner: Runner | None = None
    has_begun = False

    def __init__(
        self,
        settings: Settings,
        store: PostgresStore,
        db: Connection,
        lost: Callable[[str], None],
    ) -> None:
        self._settings = settings
        self._store = store
        self._lost = lost
        self._clock = clock = settings.scheduler.clock
        self._listener = Listener(settings.reactor, clock, db, self._hear, lost)
        self._parts = mail.Parts()
        #: By server: the number of its latest submission, and when that came.
        self._heard: dict[int, tuple[int, float]] = {}
        #: When a room's crowd may next be told of a player, or of a spectator.
        self._next_told: dict[tuple[str, bool], float] = {}

    def begin(self, server: int, games: str) -> None:
        """Load the lobby, and tell the others where to write. Or raise StoreError."""
        db = self._store.db = self._listener.db
        with self._store.address.explained("lead"):
            term = mail.begin_term(db)
            self._began = monotonic()
            self._commits = Commits(self._settings, self._store, term, self._lost)
            self.runner = Runner(self._settings, self, self._commits)
            self.runner.start()
            # So that no newcomer meets the players of a server that died long ago.
            self.reported(servers.judge(db, server), monotonic())
            mail.proclaim(db, term.channel, games)
        self.has_begun = True

    def resign(self) -> None:
        if self.runner is not None:
            self.runner.stop()
        self._listener.close()

    def _hear(self, notes: list[PGnotify]) -> None:
        assert self.runner is not None
        for note in notes:
            if message := self._parts.add(note.be_pid, note.extra):
                submissions = messages.read_submissions(message)
                server = submissions[0].session >> SESSION_BITS
                latest = self._heard.get(server, (0, 0))[0]
                self._heard[server] = max(latest, submissions[-1].number), monotonic()
                for submission in submissions:
                    if submission.number > latest:
                        self.runner.submit(
                            submission.session, self._request(submission)
                        )

    def _request(self, submission: Submission) -> Request:
        if submission.spares:
            self._commits.offer(submission.session, submission.spares)
        try:
            request: Request = messages.read_request(submission.request)
        except DecodeError:
            return Unknown()
        return request

    def reported(self, report: Report, asked_at: float) -> None:
        """Bring the sessions in line with their servers."""
        if asked_at < self._began:
            return
        commits = self._commits
        for server in {*commits.attached, *commits.detached, *self._heard}:
            if self._heard.get(server, (0, 0))[1] < asked_at:  # Else it spoke since.
                self._follow(report, server)
        now = self._clock.seconds()
        self._next_told = {key: at for key, at in self._next_told.items() if at > now}

    def _follow(self, report: Report, server: int) -> None:
        assert self.runner is not None
        attached = [*self._commits.attached.get(server, ())]
        detached = [*self._commits.detached.get(server, ())]
        warn, submit = self._settings.log.warn, self.runner.submit
        if attached and (server in report.silent or server not in report.known):
            warn(f"Server {server} has gone, and its players count as dropped.")
        if server not in report.known:
            self._heard.pop(server, None)
            for session in attached + detached:
                submit(None, Detach(session, True))
        elif server in report.silent:
            for session in attached:
                submit(None, Detach(session))
        elif server in report.alive and detached:
            warn(f"Server {server} is back.")
            for session in detached:
                submit(None, Attach(session))

    # As its runner's front

    def peer(self, session: int | None) -> Peer | None:
        card = self._commits.cards.get(session or 0)
        return card.enter.peer if card else None

    def tell(self, outcome: Outcome, cause: Peer | None = None) -> None:
        for record in outcome.results:
            self._settings.finished(record)

    def hurry(self, sessions: Collection[int | None]) -> None:
        self._listener.doRead()

    def before_telling(
        self, room: Room, session: int | None
    ) -> tuple[float, Iterable[None]]:
        """It cannot see how far others are, so it allows them their usual time."""
        now, players = self._clock.seconds(), [p.session for p in room.players]
        key = room.id, session in players or session is None
        at = max(now, self._next_told.get(key, now))
        self._next_told[key] = at + _SECONDS_FOR_A_HEARER * len(room.spectators)
        return at - now, ()
