"""
The fault test: three servers, matches across them, and one fault in each round.

In a round, twelve pairs of players move as fast as they can. One server or the database
is harmed and then mended, and the players finish their matches. Each player checks that
it sees every step once and in order. The trial then checks that the store has exactly
the moves that were seen, and that only the holder of the lock has ever written one.
"""

import itertools
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from random import Random
from threading import Event

from tests.clients import Native
from tests.cluster import eventually

GAMES = '''
from twisted_games import Rules
from twisted_games.games.tictactoe.rules import TicTacToe

class Noughts(TicTacToe): pass

class Count(Rules):
    """A move names its step, and a turn has three, so a doubled one is refused."""

    name = "count"
    perfect_information = True

    def setup(self):
        self.count, self.last = 0, self.random.randint(5, 15)

    def legal_moves(self, seat):
        return [f"{self.count}{letter}" for letter in "abc"]

    def play(self, seat, move):
        self.count += 1
        if self.count == self.last:
            self.finish(winners=[self.random.randrange(2)])
        elif self.count % 3 == 0:
            self.next_turn()

    def view(self, seat):
        return f"The count is {self.count}."
'''
#: Notes which connection makes each commit of steps, and whether it has the lock.
_WITNESS = """
CREATE TABLE public.writers (number serial, pid integer, has_lock boolean);
CREATE FUNCTION public.note() RETURNS trigger SECURITY DEFINER LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO public.writers (pid, has_lock) SELECT pg_backend_pid(), EXISTS (
        SELECT FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid());
    RETURN NULL;
END $$;
CREATE TRIGGER note AFTER INSERT ON steps EXECUTE FUNCTION public.note()
"""
OF_A_SERVER = "kill", "stop", "freeze", "cut", "deafen"
FAULTS = [
    *[(fault, whom) for whom in ("leader", "follower") for fault in OF_A_SERVER],
    ("restart", "database"),
    ("crash", "database"),
]
_TABLES = 12


class Player:
    """Moves as fast as it can, and goes to another server only if its own has ended."""

    def __init__(self, round, server, login, luck):
        self.server = server
        #: The move of each step that it has seen, by match and step.
        self.seen = {}
        self.moves = 0
        #: Whether it has been told that its opponent was dropped.
        self.missed_someone = False
        self._round = round
        self._luck = luck
        self.client = Native(server.port)
        self.client.do(f"/LOGIN {login}", "account")
        #: The match and the step of the latest state, unless it may have missed some.
        self._match = None
        self._step = None
        #: The last line that it sent, and the state or the end that called for it.
        self._sent_line = None
        self._sent_for = None
        self._has_returned = False

    def play(self):
        while True:
            try:
                return self._play()
            except OSError:
                if self.server is not self._round.ending:
                    raise
            self.client.close()
            self.server = self._luck.choice(self._round.cluster.others(self.server))
            self.client = Native(self.server.port).resume(self.client.token)
            self._match = None
            self._sent_for = None
            self._has_returned = True

    def _play(self):
        client = self.client
        while True:
            match event := client.event():
                case {"event": "state", "step": step}:
                    self._see(client.latest["start"]["match"], step, event)
                case {"event": "end"}:
                    match = client.latest["start"]["match"]
                    assert event["reason"] == "finished", event
                    if not self._round.goes_on_after(match):
                        return
                    self._send((match, "end"), "REMATCH")
                case {"event": "notice", "code": "behind"}:
                    assert self.server is self._round.victim, "a survivor was dropped"
                    self._match = None
                case {"event": "presence", "connected": False}:
                    self.missed_someone = True
                case {"event": "error", "code": "not_saved"}:
                    Event().wait(0.1)
                    client.send(self._sent_line)
                case {"event": "error"} | {"event": "left"}:
                    # One who is back cannot know whether their last request arrived.
                    assert self._has_returned, event
                    assert event.get("code") == "busy", event

    def _see(self, match, step, state):
        if self._match is not None:
            expected = self._step + 1 if self._match == match else 0
            assert step == expected, f"{match}:{step} after {self._match}:{self._step}"
        self._match = match
        self._step = step
        self.moves += 1
        if step:
            move = state["last"]["move"]
            assert self.seen.setdefault((match, step), move) == move
        if self.client.latest["start"]["seat"] in state["to_move"]:
            self._send((match, step), f"MOVE {self._luck.choice(state['moves'])}")

    def _send(self, occasion, line):
        if self._sent_for != occasion:
            self._sent_for = occasion
            self._sent_line = line
            self.client.send(line)


class Trial:
    """A cluster, and the accounts that play on it in every round."""

    def __init__(self, cluster, folder):
        Path(folder, "games.py").write_text(GAMES)
        for _ in range(3):
            cluster.add("game", "games.py")
        cluster.sql(_WITNESS)
        self.cluster = cluster
        self.logins = []
        for number in range(2 * _TABLES):
            name = f"player{chr(97 + number)}{number}"
            with closing(Native(cluster.servers[number % 3].port, name)) as new:
                key = new.do("/REGISTER correct horse", "account")["key"]
                self.logins.append(f"{name}:{key}")

    def round(self, fault, whom, seed):
        """Returns how many moves were seen, and how many matches were played."""
        seen = Round(self.cluster, self.logins, Random(seed)).run(fault, whom)
        self._check_the_store(seen)
        return len(seen), len({match for match, _ in seen})

    def _check_the_store(self, seen):
        sql = self.cluster.sql
        ids = {match for match, _ in seen}
        stored = sql(
            "SELECT id, step, move FROM matches JOIN steps ON match = number "
            f"WHERE step > 0 AND id = ANY ('{{{','.join(ids)}}}')"
        )
        assert {(match, step): move for match, step, move in stored} == seen
        assert sql("SELECT id FROM matches WHERE ended IS NULL") == []
        played = "SELECT player, lower(game), count(*) FROM seats JOIN matches "
        played += "ON match = number GROUP BY 1, 2"
        rated = "SELECT account, game, (record::json ->> 'matches')::int FROM results"
        assert sorted(sql(rated)) == sorted(sql(played))
        writers = "SELECT min(number), max(number), bool_and(has_lock) FROM "
        terms = sql(f"{writers} public.writers GROUP BY pid ORDER BY 1")
        assert all(has_lock for _, _, has_lock in terms)
        assert all(a[1] < b[0] for a, b in itertools.pairwise(terms)), terms
        sql("DELETE FROM public.writers")
        for server in self.cluster.servers:
            assert "#critical]" not in server.output, server.output


class Round:
    """Players at their tables, from their first move through a fault to the end."""

    def __init__(self, cluster, logins, luck):
        self.cluster = cluster
        self._luck = luck
        #: The server that is harmed.
        self.victim = None
        #: The same server, if the harm closes its players' connections.
        self.ending = None
        #: Whether each match is followed by a rematch, so that both players agree.
        self._goes_on = {}
        self._is_over = False
        players = [
            Player(self, cluster.servers[at % 3], login, Random(luck.random()))
            for at, login in enumerate(logins)
        ]
        self._players = players
        self._tables = list(zip(players[::2], players[1::2], strict=True))
        for at, (host, guest) in enumerate(self._tables):
            game = "count", "tictactoe"
            code = host.client.do(f"CREATE {game[at % 2]}", "room")["room"]
            guest.client.do(f"JOIN {code}", "room")
            host.client.send("START")

    def goes_on_after(self, match):
        return self._goes_on.setdefault(match, not self._is_over)

    def run(self, fault, whom):
        with ThreadPoolExecutor(len(self._players)) as pool:
            self._playing = [pool.submit(player.play) for player in self._players]
            try:
                self._play_on(self._players, self._luck.randrange(1, 40))
                if whom == "database":
                    self._interrupt_the_database(fault)
                else:
                    self._harm(fault, whom)
                self._play_on(self._players)
                self._is_over = True
                for playing in self._playing:
                    playing.result()
                for player in self._players:
                    player.client.do("QUIT", "bye")
            finally:
                for player in self._players:
                    with suppress(OSError):
                        player.client.socket.shutdown(2)
                    player.client.close()
        seen = {}
        for player in self._players:
            for place, move in player.seen.items():
                assert seen.setdefault(place, move) == move
        return seen

    def _until(self, condition):
        def holds():
            for playing in self._playing:
                if playing.done():
                    playing.result()
            return condition()

        eventually(holds)

    def _play_on(self, players, moves=20):
        goals = [(player, player.moves + moves) for player in players]
        self._until(lambda: all(player.moves >= goal for player, goal in goals))

    def _interrupt_the_database(self, fault):
        postgres = self.cluster.postgres
        if fault == "restart":
            postgres.stop()
        else:
            postgres.crash()
        Event().wait(self._luck.uniform(0, 2))  # How long it is away.
        postgres.start()

    def _harm(self, fault, whom):
        self.victim = self.cluster.leader()
        if whom == "follower":
            self.victim = self._luck.choice(self.cluster.others(self.victim))
        if fault in ("kill", "stop"):
            self._end_and_restart(self.victim, fault)
        else:
            self._silence_for_a_while(self.victim, fault)
        self._until(self.cluster.is_whole)

    def _end_and_restart(self, victim, fault):
        self.ending = victim
        if fault == "kill":
            victim.kill()
        else:
            victim.stop()
        self._play_on(self._players)
        assert "#critical]" not in victim.output, victim.output
        victim.start_again()

    def _silence_for_a_while(self, victim, fault):
        link = self.cluster.links[victim]
        spared = []
        for table in self._tables:
            if all(player.server is not victim for player in table):
                spared += table

        if fault == "freeze":
            self.cluster.freeze(victim)
        else:
            link.go_silent(fault == "deafen")
        self._until(lambda: any(player.missed_someone for player in self._players))
        self._play_on(spared)
        if fault == "freeze":
            self.cluster.thaw(victim)
        else:
            link.reset()
