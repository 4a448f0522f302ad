"""Ratings with no server: a club's accounts, and results that are simply stated."""

from random import Random

from twisted_games import Rules
from twisted_games.engine.match import Match
from twisted_games.lobby import ratings
from twisted_games.lobby.accounts import Accounts
from twisted_games.lobby.batch import Batch
from twisted_games.lobby.records import AccountRecord


class Scored(Rules):
    """The first move says everyone's score."""

    name = "scored"
    players = range(2, 13)

    def setup(self):
        pass

    def parse(self, seat, text):
        return text

    def play(self, seat, move):
        self.finish(scores=map(int, move.split()))

    def view(self, seat):
        return ""


class Club:
    def __init__(self, names):
        self._accounts = Accounts(Batch())
        for name in names:
            self._accounts.save(AccountRecord(name, name, ""))

    def play(self, names, scores, game=Scored):
        """The seats that have won, and each seat's Rating."""
        match = Match(game, tuple(names), {}, Random(0))
        match.begin()
        match.move(0, " ".join(map(str, scores)))
        return match.end.winners, ratings.save_results(self._accounts, names, match, 0)
