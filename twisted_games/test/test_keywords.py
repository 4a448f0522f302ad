"""Titles, teams, scores and bots that stand in."""

from dataclasses import dataclass

from twisted_games import Rules
from twisted_games.engine.catalogue import BadGame, title
from twisted_games.test.games import Auction, Nim
from twisted_games.test.harness import WorldCase, alternate
from twisted_games.testing import ScriptedMatch


class Pairs(Nim, title="Nim in pairs", teams=("Red", "Blue")):
    """
    Take stones.

    The last one wins.
    """


class Golf(Rules, lowest_wins=True, bots_stand_in=True):
    name = "golf"
    players = range(2, 4)

    def setup(self):
        self.strokes = []

    def legal_moves(self, seat):
        return ["3", "4", "5"] if seat else ["1"]

    def play(self, seat, move):
        self.strokes.append(int(move))
        self.next_turn()
        if len(self.strokes) == len(self.names):
            self.finish(scores=self.strokes)

    def view(self, seat):
        return {"strokes": self.strokes}


def ending(base=Nim, **result):
    game = type("Ending", (base,), {"play": lambda self, *_: self.finish(**result)})
    match = ScriptedMatch(game, players=3)
    match.play("1")
    return match.winners, match.scores


class DeclarationTests(WorldCase):
    def test_a_title_and_a_rule_sheet_are_listed_and_in_a_rooms_help(self):
        world = self.world(Pairs, Auction)
        ann = world.program()
        pairs, auction = ann.send("GAMES")[0]["games"]
        sheet = "Take stones.\n\nThe last one wins."
        self.assertHas(
            pairs, title="Nim in pairs", description="Take stones.", rules=sheet
        )
        self.assertHas(auction, title=None, rules=None, levels=None)
        self.assertNotIn(sheet, ann.send("HELP")[0]["text"])
        ann.send("CREATE nim")
        self.assertIn(sheet, ann.send("HELP")[0]["text"])

    def test_hard_is_offered_only_where_it_differs(self):
        [golf] = self.world(Golf).program().send("GAMES")[0]["games"]
        self.assertEqual(golf["levels"], ["easy"])

    def test_a_bad_keyword_is_named(self):
        for base, keywords, words in [
            (Nim, {"title": 7}, "title"),
            (Nim, {"teams": "ab"}, "teams"),
            (Nim, {"teams": ("a", "b", "c")}, "3 teams"),
            (Auction, {"bots_stand_in": True}, "no bots"),
        ]:
            game = type("Bad", (base,), {}, **keywords)
            self.assertIn(words, str(self.assertRaises(BadGame, ScriptedMatch, game)))

    def test_an_authors_own_attributes_keep_their_meaning(self):
        class Old(Nim):
            title, teams, lowest_wins, bots_stand_in, scores = 1, 2, 3, 4, 5
            reveal_move = timer = "mine"

            def set_timer(self):
                return "mine"

        match = ScriptedMatch(Old)
        self.assertEqual(
            (match.rules.set_timer(), match.rules.reveal_move), ("mine",) * 2
        )
        plain = ScriptedMatch(Nim)
        for each in match, plain:
            each.play("1")
        for seat in 0, 1, None:
            self.assertEqual(match.view(seat), plain.view(seat))
        match.leave(0)
        self.assertEqual(match.winners, [1])


class TeamTests(WorldCase):
    def test_a_leaver_takes_the_team_and_the_last_team_wins(self):
        match = ScriptedMatch(Pairs, players=4)
        match.leave(2)
        self.assertEqual(match.winners, [1, 3])

    def test_the_turn_goes_on_from_a_teammate_who_had_it(self):
        game = type("Trios", (Nim,), {"players": 6}, teams=("a", "b", "c"))
        match = ScriptedMatch(game)
        match.play("1", "1", "1")
        match.leave(0)
        self.assertEqual((match.to_move, match.rules.active), ([4], (1, 2, 4, 5)))

    def test_the_host_swaps_seats_which_a_restart_and_a_rematch_keep(self):
        path = self.path()
        world = self.world(Pairs, path=path)
        ann, bob, cat = peers = world.room("Ann", "Bob", "Cat")
        self.assertEqual(bob.refusal("SEAT 0 Bob"), "not_host")
        for line in "SEAT 3 Bob", "SEAT -1 Bob", "SEAT 0 Dan", "SEAT Bob":
            self.assertEqual(ann.refusal(line), "bad_arguments")
        [room] = ann.send("SEAT 0 cat")
        self.assertHas(room, players=["Cat", "Bob", "Ann"], teams=["Red", "Blue"])
        ann.send("START")
        self.assertEqual(ann.refusal("/SEAT 0 Ann"), "busy")
        bob.send("RESIGN", "REMATCH")
        self.assertEqual(ann.send("/SEAT 0 Bob")[-2]["asked"], [])
        world.crash()
        world = self.world(Pairs, path=path, seed=1)
        ann, bob, cat = peers = [world.resume(peer) for peer in peers]
        for peer in peers:
            peer.send("REMATCH")
        self.assertEqual(cat.last("start")["players"], ["Bob", "Cat", "Ann"])


class ScoreTests(WorldCase):
    def test_the_best_win_unless_winners_are_given(self):
        self.assertEqual(ending(scores=[2, 0.5, 2]), ([0, 2], [2, 0.5, 2]))
        self.assertEqual(ending(Golf, scores={0: 2, 1: 1, 2: 3}), ([1], [2, 1, 3]))
        self.assertEqual(ending(winners=[], scores=[1, 2, 3])[0], [])
        self.assertEqual(ending(), ([], None))
        for scores in [1, 2], [1, 2, "3"], [1, 2, float("nan")]:
            self.assertRaises(ValueError, ending, scores=scores)

    def test_one_who_leaves_and_joins_again_keeps_their_wins(self):
        ann, bob = self.world(Golf).match()
        alternate([ann, bob], "1 4")
        ann.send("LEAVE", f"JOIN {ann.code}", "REMATCH")
        bob.send("REMATCH")
        self.assertIn(
            {"player": "Ann", "wins": 1, "best": 1}, bob.last("start")["tally"]
        )

    def test_the_tally_and_the_scores_outlive_a_restart(self):
        path = self.path()
        world = self.world(Golf, path=path)
        ann, bob = world.match()
        alternate([ann, bob], "1 4")
        for peer in ann, bob:
            peer.send("REMATCH")
        self.assertEqual(
            bob.last("start")["tally"][1], {"player": "Ann", "wins": 1, "best": 1}
        )
        alternate([bob, ann], "1 5")
        end = ann.last("end")
        tally = [{"player": name, "wins": 1, "best": 1} for name in ("Bob", "Ann")]
        self.assertHas(end, scores=[1, 5], tally=tally)
        world.crash()
        ann = self.world(Golf, path=path, seed=1).resume(ann)
        self.assertEqual(ann.last("end"), end)
        latest = ann.ask_the_store("HISTORY")["matches"][0]
        self.assertEqual(latest["scores"], [1, 5])
        self.assertEqual(
            ann.ask_the_store(f"REPLAY {latest['match']}")["scores"], [1, 5]
        )


class StandInTests(WorldCase):
    def test_the_seat_may_win_and_its_player_has_lost(self):
        world = self.world(Golf)
        ann, bob = world.match()
        states = ann.send("RESIGN")
        self.assertHas(states[0], to_move=[], moves=[], out=[0], stood_in=[0])
        self.assertEqual(
            bob.last("state")["last"], {"seat": 0, "move": None, "by_bot": True}
        )
        self.assertEqual(ann.refusal("MOVE 1"), "not_playing")
        bob.send("MOVE 3")
        self.assertHas(bob.last("end"), winners=[0], stood_in=[0], scores=[1, 3])
        self.assertEqual([one["wins"] for one in bob.last("end")["tally"]], [0, 0])

    def test_it_plays_on_after_a_leave_a_clock_and_a_restart(self):
        path = self.path()
        world = self.world(Golf, path=path)
        _, bob, cat = world.match("Ann", "Bob", "Cat", create="CREATE clock=9")
        cat.send("LEAVE")
        world.wait(9)
        self.assertHas(bob.last("state"), to_move=[1], stood_in=[0, 2])
        world.crash()
        bob = self.world(Golf, path=path, seed=1).resume(bob)
        bob.send("MOVE 3")
        self.assertHas(bob.last("end"), reason="finished", stood_in=[0, 2])
        replay = bob.ask_the_store(f"REPLAY {bob.last('start')['match']}")
        self.assertEqual((len(replay["states"]), replay.get("why")), (6, None))

    def test_the_match_ends_when_no_person_is_left(self):
        ann = self.world(Golf).program()
        ann.send("BOT", "RESIGN")
        self.assertHas(ann.last("end"), winners=[], reason="resigned")
        replay = ann.send(f"REPLAY {ann.last('start')['match']}")[-1]
        self.assertHas(replay, reason="resigned", why=None)


class BodyTests(WorldCase):
    def test_keywords_outlast_a_decorator_that_makes_the_class_again(self):
        @dataclass(slots=True)
        class Golf(Nim, title="Golf"):
            pass

        self.assertEqual(title(Golf), "Golf")

    def test_declarations_are_inherited_from_every_base(self):
        class Low:
            lowest_wins = True

        class Titled(Rules, title="Golf"):
            pass

        class Golf(Low, Nim, Titled):
            def play(self, seat, move):
                self.finish(scores=[5, 2])

        match = ScriptedMatch(Golf)
        match.move(0, "1")
        self.assertEqual(list(match.winners), [1])
        self.assertEqual(title(Golf), "Golf")

    def test_declarations_are_read_from_the_body_and_inherited(self):
        class Golf(Nim):
            title = "Golf"
            teams = ["Red", "Blue"]
            lowest_wins = True
            bots_stand_in = True
            version = 3

            def play(self, seat, move):
                self.finish(scores=[5, 2])

        class Minigolf(Golf, version=4):
            title = "Minigolf"
            version = 5

        match = ScriptedMatch(Minigolf)
        match.play("1")
        self.assertEqual(match.winners, [1])
        self.assertEqual(
            [*Minigolf.__declared__.values()],
            ["Minigolf", ("Red", "Blue"), True, True, 4],
        )

    def test_attributes_of_another_type_or_of_an_instance_are_the_authors(self):
        class Own(Nim):
            teams = [[0], [1]]
            version = "1.2"
            lowest_wins = 1

            def title(self):
                return "mine"

            def setup(self):
                super().setup()
                self.bots_stand_in = True

        ScriptedMatch(Own).play("1")
        self.assertEqual(Own.__declared__, Nim.__declared__)
