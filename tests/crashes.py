"""One round of the crash test: play, kill -9, restart, resume, and finish."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from random import Random
from threading import Event

from tests.clients import Native, seat_all
from tests.processes import EXAMPLES, PATIENCE, Server

GAMES = f"""
import sys
sys.path.append({str(EXAMPLES)!r})
import connect_four, liars_dice, rock_paper_scissors
from twisted_games.games.hangman.rules import Hangman
from twisted_games.games.tictactoe.rules import TicTacToe

class A(TicTacToe): pass
class B(Hangman): pass
class C(connect_four.ConnectFour): pass
class D(liars_dice.LiarsDice): pass
class E(rock_paper_scissors.RockPaperScissors): pass
"""
#: A game, its people and its bots.
TABLES = [
    ("tictactoe", 2, 0),
    ("hangman", 3, 0),
    ("connect4", 2, 0),
    ("liarsdice", 3, 0),
    ("liarsdice", 1, 2),
    ("rps", 2, 0),
] * 4
WAITING_ROOMS = 4


class Player(Native):
    """Keeps every state that it is sent, by match and step."""

    def __init__(self, port):
        self.seen = {}
        super().__init__(port)

    def event(self):
        event = super().event()
        if event["event"] == "state":
            self.seen[self.latest["start"]["match"], event["step"]] = event
        return event


class Table:
    def __init__(self, port, game, people, bots, luck):
        self.players = [Player(port) for _ in range(people)]
        self._luck = luck
        if bots:
            self.players[0].send(f"CREATE {game}", *["BOT easy"] * bots, "START")
            self.players[0].expect("state")
        else:
            seat_all(self.players, f"CREATE {game}")

    def step(self):
        """Make one move, or wait for a bot's. Returns False at the end."""
        state = self.players[0].latest["state"]
        if not state["to_move"]:
            return False
        for player in self.players:
            if player.latest["start"]["seat"] == state["to_move"][0]:
                move = self._luck.choice(player.latest["state"]["moves"])
                player.send(f"MOVE {move}")
        for player in self.players:
            player.expect("state", step=state["step"] + 1)
        return True

    def play_until_the_crash(self, moved):
        with suppress(OSError):
            while True:
                while self.step():
                    moved()
                for player in self.players:
                    player.send("REMATCH")
                for player in self.players:
                    player.expect("state", step=0)
        for player in self.players:
            with suppress(OSError):
                while True:  # What had arrived and was not yet read counts as seen.
                    player.event()
            player.close()

    def resume_and_finish(self, port):
        before = self.players
        self.players = [Player(port).resume(old.token) for old in before]
        for old, new in zip(before, self.players, strict=True):
            state, (match, step) = new.expect("state"), list(old.seen)[-1]
            if new.latest["start"]["match"] == match:
                assert state["step"] >= step, f"step {step} of {match} was lost"
                if state["step"] == step:
                    assert _timeless(state) == _timeless(old.seen[match, step])
        while self.step():
            pass
        for player in self.players:
            assert player.expect("end")["reason"] == "finished"
        return self._compare_with_replays(before)

    def _compare_with_replays(self, before):
        """Returns how many moves had been seen."""
        seen = [(*key, state) for old in before for key, state in old.seen.items()]
        replays = {
            match: self.players[0].do(f"REPLAY {match}", "replay")["states"]
            for match in {match for match, _, _ in seen}
        }
        for match, step, state in seen:
            kept = replays[match][step]
            assert (kept["to_move"], kept["notes"]) == (
                state["to_move"],
                state["notes"],
            )
            if step:
                assert kept["last"]["seat"] == state["last"]["seat"]
                assert kept["last"]["move"] in (None, state["last"]["move"])
        return len({(match, step) for match, step, _ in seen if step})


class WaitingRoom:
    """Newcomers join it until the crash. Its host sends out all but the last."""

    def __init__(self, port):
        self._port, self._host = port, Native(port)
        self._seen = self._host.do("CREATE hangman difficulty=hard", "room")
        self._latest, self._sent_out = None, None

    def fill_until_the_crash(self):
        with suppress(OSError):
            while True:
                guest = Native(self._port)
                guest.do(f"JOIN {self._seen['room']}", "room")
                earlier, self._latest = self._latest, guest
                self._host.expect("room")
                if earlier:
                    self._host.do(f"KICK {earlier.latest['hello']['name']}", "room")
                    self._sent_out = earlier.latest["hello"]["name"]
                    earlier.close()

    def check(self, port):
        with closing(Native(port).resume(self._host.token)) as host:
            room = host.expect("room")
        assert {**room, "players": 0} == {**self._seen, "players": 0}
        assert self._sent_out not in room["players"]
        if self._latest:
            assert self._latest.latest["hello"]["name"] in room["players"]


def _timeless(state):
    return {key: value for key, value in state.items() if key != "seconds_left"}


def crash_and_recover(folder, seed):
    """Returns the moves seen before the kill, and the matches resumed after it."""
    luck = Random(seed)
    Path(folder, "games.py").write_text(GAMES)
    server = Server(
        folder, "game", "games.py", "--store", "games.db", "--max-per-address", "0"
    )
    try:
        tables = [Table(server.port, *t, Random(luck.random())) for t in TABLES]
        moves, fatal, due = itertools.count(), luck.randrange(30, 1500), Event()
        rooms = [WaitingRoom(server.port) for _ in range(WAITING_ROOMS)]
        with ThreadPoolExecutor(len(tables) + len(rooms)) as pool:
            playing = [
                pool.submit(
                    t.play_until_the_crash, lambda: next(moves) < fatal or due.set()
                )
                for t in tables
            ]
            playing += [pool.submit(room.fill_until_the_crash) for room in rooms]
            in_time = due.wait(PATIENCE)
            server.kill()
            for future in playing:
                future.result()
            assert in_time
            server.start_again()
            for room in rooms:
                room.check(server.port)
            seen = list(pool.map(lambda t: t.resume_and_finish(server.port), tables))
        for table in tables:
            for player in table.players:
                player.close()
        assert "set aside" not in server.output
        return sum(seen), len(tables)
    finally:
        server.kill()
