"""The engine says which call into a game is under way, and the watchdog limits it."""

import re
from random import Random
from threading import Thread

import pytest

from tests.processes import run
from twisted_games.engine.match import Match, this_thread
from twisted_games.engine.replay import replay
from twisted_games.engine.search import Search, easy_move
from twisted_games.test.games import Nim
from twisted_games.testing import ScriptedMatch

#: It restores matches whose spectators' view never returns, and prints each fault.
RESTORING = """
from random import Random
from twisted.internet import reactor
from twisted_games.engine.match import Match
from twisted_games.engine.replay import replay
from twisted_games.tap import watchdog
from twisted_games.test.games import Nim

class Shy(Nim):
    def view(self, seat):
        while seat is None: pass
        return "stones"

def new_match(source):
    return Match(Shy, ("Ann", "Bob"), {"stones": "5"}, source)

def restore():
    match = new_match(None)
    list(replay(match, 1, stored.steps, None, None))
    print(match.open_to_spectators().error)

stored = new_match(Random(0))
stored.begin()
watchdog.STEP_SECONDS = 0.5
service = watchdog.Watchdog()
service.startService()
for _ in range(3):
    restore()
reactor.callLater(0, restore)
reactor.callLater(0, reactor.stop)
reactor.run()
service.stopService()
"""


def spying(calls):
    """A game that notes, in each of its methods, which call is under way."""

    def spy(name, method):
        def note_and_call(self, *args):
            calls.append((name, this_thread.game_call))
            return method(self, *args)

        return note_and_call

    methods = {
        "on_timeout": lambda self, seat: None,
        "on_chat": lambda self, seat, text: None,
        "on_evaluate": lambda self, seat: 0.5,
        "on_resample": lambda self, seat: None,
        "on_shortlist": lambda self, seat: [],
    }
    for name in "setup", "legal_moves", "parse", "play", "view", "on_leave":
        methods[name] = getattr(Nim, name)
    return type("Spy", (Nim,), {name: spy(name, f) for name, f in methods.items()})


def new_match(game, source):
    return Match(game, ("Ann", "Bob"), {"stones": "21"}, source)


def test_every_call_into_a_game_is_announced_and_none_outlasts_it():
    calls = []
    match = new_match(spying(calls), Random(0))
    match.begin()
    match.move(0, "1")
    match.parse(1, "1")
    match.hearers(0, "hello")
    match.open_to_spectators()
    easy_move(match, 1, Random(0))
    list(Search(match, 1, Random(0)).run(5))
    match.time_out()
    match.depart(0, "left")
    assert len({name for name, _ in calls}) == 11
    assert all(call is not None and not call.is_replay for _, call in calls)
    assert this_thread.game_call is None


def test_a_replay_and_the_view_that_it_leads_to_are_marked_and_a_new_move_is_not():
    calls = []
    played = new_match(Nim, Random(0))
    played.begin()
    played.move(0, "1")
    match = new_match(spying(calls), None)
    list(replay(match, 1, played.steps, None, Random(0)))
    match.open_to_spectators()
    assert {call.is_replay for _, call in calls} == {True}
    assert len({call for _, call in calls}) == 3

    calls.clear()
    match.move(1, "1")
    match.open_to_spectators()
    assert {call.is_replay for _, call in calls} == {False}


def test_neither_an_inner_match_nor_another_thread_replaces_the_call():
    seen = []

    class Nested(Nim):
        def play(self, seat, move):
            seen.append(this_thread.game_call)
            ScriptedMatch(Nim).play("1")
            thread = Thread(target=lambda: seen.append(this_thread.game_call))
            thread.start()
            thread.join()
            seen.append(this_thread.game_call)

    ScriptedMatch(Nested).play("1")
    before, in_the_thread, after = seen
    assert before is after is not None
    assert in_the_thread is None


@pytest.mark.slow
def test_after_one_slow_replay_the_others_are_hurried_until_the_reactor_runs():
    output = run("python", "-c", RESTORING).stdout
    limits = re.findall(r"more than (\S+) seconds, at <string>:11", output)
    assert limits == ["0.5", "0.025", "0.025", "0.5"]
