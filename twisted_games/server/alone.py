"""The back of a server that has its store to itself."""

from collections.abc import Iterator
from itertools import count

from twisted_games.lobby.snapshots import Card, card_of
from twisted_games.server.ends import Front
from twisted_games.server.runner import Runner
from twisted_games.server.settings import Settings
from twisted_games.server.transactions import Transactions


class Alone:
    def __init__(self, settings: Settings, hub: Front) -> None:
        self.ids: Iterator[int] = count(1)
        self.runner = Runner(settings, hub, Transactions(settings))
        self.submit = self.runner.submit
        self._store = settings.store

    @property
    def trouble(self) -> str:
        return self.runner.trouble

    def start(self) -> None:
        self.runner.start()

    def card(self, session: int) -> Card | None:
        player = self.runner.lobby.roster.by_session.get(session)
        return card_of(self.runner.lobby, player) if player else None

    async def stop(self) -> None:
        self.runner.finish()
        self.runner.stop()
        self._store.close()
