"""The step in which a game's code fails is saved, so that its author can repeat it."""

import json

from twisted_games.engine.match import MOST_FAILED_DRAWS
from twisted_games.test.games import Race
from twisted_games.test.harness import WorldCase, alternate


class Stumble(Race):
    def play(self, seat, move):
        if move == "roll":
            raise RuntimeError(f"stumbled on a {self.random.randrange(1000)}")
        if move == "spin":
            for _ in range(3 * MOST_FAILED_DRAWS):
                self.random.random()
            raise RuntimeError("dizzy")
        super().play(seat, move)

    def legal_moves(self, seat):
        return [*super().legal_moves(seat), "spin"]

    def on_chat(self, seat, text):
        if text == "boo":
            raise RuntimeError("startled")


class FailedStepTests(WorldCase):
    def test_it_is_kept_with_its_draws_and_apart_from_the_others(self):
        log = self.log()
        path = self.path()
        world = self.world(Stumble, path=path)
        ann, _ = peers = world.match()
        alternate(peers, "creep roll")
        id = ann.last("start")["match"]
        [entry] = [line for line in log if "stumbled" in line]
        self.assertRegex(
            entry.splitlines()[-1],
            f"^To see it again: twisted-games dev .*test_failed_steps.py.* --store .+ "
            f"--match {id}$",
        )
        world.crash()

        world = self.world(Stumble, path=path, seed=1)
        step = world.store.archive.failed_step(id)
        self.assertEqual((step.seat, step.kind, step.text), (1, "move", "roll"))
        [(_, drawn)] = json.loads(step.draws)
        self.assertIn(f"stumbled on a {drawn}\n", entry)
        self.assertEqual(len(world.store.archive.finished(id, -1)[1]), 2)
        ann = world.resume(ann)
        self.assertHas(ann.last("end"), reason="error")
        self.assertNotIn("why", ann.ask_the_store(f"REPLAY {id}"))

    def test_only_the_first_of_very_many_draws_are_kept(self):
        self.log()
        world = self.world(Stumble)
        ann, _ = world.match()
        ann.send("MOVE spin")
        step = world.store.archive.failed_step(ann.last("start")["match"])
        self.assertEqual(len(json.loads(step.draws)), MOST_FAILED_DRAWS)

    def test_a_failure_outside_a_step_keeps_none_and_so_no_chat(self):
        log = self.log()
        world = self.world(Stumble)
        ann, _ = world.match()
        ann.send("MOVE creep", "SAY boo")
        self.assertHas(ann.last("end"), reason="error")
        self.assertIsNone(world.store.archive.failed_step(ann.last("start")["match"]))
        self.assertNotIn("To see it again", "".join(log))
