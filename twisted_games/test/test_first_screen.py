"""What a visitor can learn before playing: the games, the queues, and past matches."""

from twisted_games.games.hangman.rules import Hangman
from twisted_games.store import archive
from twisted_games.test.games import Auction, Nim
from twisted_games.test.harness import WorldCase, alternate, kinds


class Foursome(Nim):
    name = "foursome"
    players = 4


class Broken(Nim):
    name = "broken"

    def setup(self):
        raise RuntimeError("no stones")


def finish(world, *names, create="CREATE stones=5"):
    """Play a match that the second player wins. Return its id, once both have gone."""
    peers = world.match(*names, create=create)
    alternate(peers, "2 3")
    for peer in peers:
        peer.send("QUIT")
    return peers[0].last("start")["match"]


def ids(peer, line):
    return [match["match"] for match in peer.ask_the_store(line)["matches"]]


class PreviewTests(WorldCase):
    def test_it_is_the_first_seats_opening_view_and_opens_no_room(self):
        world = self.world(Nim, Hangman)
        ann = world.program()
        self.assertEqual(
            ann.send("/PREVIEW NIM"),
            [{"event": "preview", "game": "nim", "view": [{"facts": {"stones": 21}}]}],
        )
        self.assertEqual(world.person().send("/PREVIEW nim")[-1], "stones: 21")
        self.assertEqual(ann.refusal("/PREVIEW chess"), "unknown_game")
        self.assertEqual(world.store.commits, 0)

    def test_a_game_that_fails_has_an_empty_one_and_is_logged_once(self):
        log = self.log()
        ann = self.world(Broken).program()
        for answer in ann.send("/PREVIEW", "/PREVIEW"):
            self.assertEqual(answer, {"event": "preview", "game": "broken", "view": []})
        self.assertEqual(sum("no stones" in line for line in log), 1)


class QueueTests(WorldCase):
    def test_rooms_says_who_is_here_and_how_many_more_each_queue_needs(self):
        world = self.world(Nim, Foursome)
        world.program().send("PLAY foursome")
        world.program().send("PLAY nim stones=5")
        self.assertHas(
            world.program().send("ROOMS")[0],
            online=3,
            queues=[
                {
                    "game": "foursome",
                    "waiting": 1,
                    "needed": 3,
                    "options": {"stones": "21"},
                },
                {"game": "nim", "waiting": 1, "needed": 1, "options": {"stones": "5"}},
            ],
        )
        self.assertEqual(
            world.person().send("ROOMS")[-1], "1 waiting for: PLAY nim stones=5"
        )

    def test_leaving_a_queue_never_gives_up_the_match_that_it_has_become(self):
        world = self.world(Nim)
        ann = world.program()
        self.assertEqual(kinds(ann.send("PLAY", "/LEAVEQUEUE")), ["waiting", "left"])
        ann.send("PLAY")
        world.program().send("PLAY")
        ann.read()
        self.assertEqual(ann.send("/LEAVEQUEUE"), [])
        self.assertEqual(ann.refusal("CREATE"), "busy")
        self.assertEqual(kinds(ann.send("MOVE 1")), ["state"])

    def test_a_room_for_a_friend_replaces_a_place_in_the_queue(self):
        world = self.world(Nim)
        self.assertEqual(
            kinds(world.program().send("PLAY", "CREATE")), ["waiting", "room"]
        )
        self.assertEqual(kinds(world.program().send("PLAY")), ["waiting"])


class RoomTests(WorldCase):
    def test_bots_levels_are_told_by_seat(self):
        [ann] = self.world(Nim).room("Ann")
        self.assertNotIn("levels", ann.last("room"))
        ann.send("BOT easy", "BOT hard", "START")
        for kind in "room", "start":
            self.assertHas(ann.last(kind), levels=["", "easy", "hard"])

    def test_a_newcomer_sees_what_the_whole_room_was_told_and_no_more(self):
        world = self.world(Nim)
        [ann] = world.room("Ann", create="CREATE private")
        ann.send("SAY back in a minute")
        bob = world.program("Bob")
        bob.send(f"JOIN {ann.code}")
        self.assertEqual(
            [line["text"] for line in bob.last("story")["chat"]], ["back in a minute"]
        )

        ann.send("START")
        world.program().send(f"WATCH {ann.code}", "SAY she should take 3")
        late = world.program()
        late.send(f"WATCH {ann.code}")
        self.assertEqual(late.last("story")["chat"], bob.last("story")["chat"])

    def test_a_stranger_who_watches_a_public_room_sees_no_earlier_chat(self):
        world = self.world(Nim)
        ann, _ = world.match()
        ann.send("SAY my number is 555")
        self.assertNotIn("555", str(world.program().send(f"WATCH {ann.code}")))

    def test_a_newcomer_sees_nothing_of_somebody_who_was_dealt_with(self):
        for verb in "KICK", "MUTE", "BAN", "FORGET":
            world = self.world(Nim)
            ann, troll = world.room("Ann", world.registered("Troll", "192.0.2.9"))
            troll.send("SAY boo")
            ann.send("SAY hello", "/RENAME Anna")
            moderator = ann if verb == "KICK" else world.admin()
            moderator.send_and_wait(f"{verb} Troll")
            story = world.program().send(f"JOIN {ann.code}")[-1]
            self.assertEqual([line["text"] for line in story["chat"]], ["hello"])

    def test_mine_says_what_each_room_waits_for_and_how_its_match_went(self):
        world = self.world(Nim)
        ann, bob = peers = [world.registered("Ann"), world.registered("Bob")]

        def status(peer):
            [room] = peer.send("/MINE")[-1]["rooms"]
            return room.get("awaits"), room.get("result")

        world.room(ann, create="CREATE stones=5")
        self.assertEqual(status(ann), ("players", None))
        bob.send(f"JOIN {ann.code}")
        self.assertEqual([*map(status, peers)], [("your_start", None), ("start", None)])
        ann.send("START")
        self.assertEqual(status(ann), (None, None))
        alternate(peers, "2 3")
        self.assertEqual([*map(status, peers)], [(None, "lost"), (None, "won")])
        bob.send("REMATCH")
        self.assertEqual(
            [*map(status, peers)], [("your_rematch", "lost"), ("rematch", "won")]
        )
        ann.send("REMATCH", "/DRAW")
        bob.send("/DRAW")
        self.assertEqual(status(ann), (None, "tie"))


class HistoryTests(WorldCase):
    def test_it_is_filtered_by_a_whole_name_in_any_case(self):
        world = self.world(Nim)
        first = finish(world, "Ann Lee", "Éva")
        second = finish(world, "Ann", "Ava")
        third = finish(world, "ÉVA", "Ann_Lee")
        finish(world, "Ann", "Éva", create="CREATE stones=5 private")
        visitor = world.program()
        self.assertEqual(ids(visitor, "HISTORY player=ann"), [second])
        self.assertEqual(ids(visitor, "HISTORY nim PLAYER=ann lee"), [first])
        self.assertEqual(ids(visitor, "HISTORY player=éva"), [third, first])
        self.assertEqual(ids(visitor, f"HISTORY before={third} player=Éva"), [first])
        self.assertEqual(visitor.refusal("HISTORY player="), "bad_arguments")
        self.assertEqual(visitor.refusal("HISTORY player=%"), "bad_name")

    def test_only_the_latest_matches_are_searched_for_a_name(self):
        self.patch(archive, "SEARCHED_BY_NAME", 2)
        world = self.world(Nim)
        played = [finish(world, "李小龙", "Bob") for _ in range(3)]
        self.assertEqual(ids(world.program(), "HISTORY player=李小龙"), played[:0:-1])

    def test_one_match_is_listed_by_its_id_once_it_has_finished(self):
        world = self.world(Nim)
        private = finish(world, "Ann", "Bob", create="CREATE stones=5 private")
        running, _ = world.match()
        visitor = world.program()
        self.assertEqual(ids(visitor, f"HISTORY match={private}"), [private])
        self.assertEqual(
            ids(visitor, f"HISTORY match={running.last('start')['match']}"), []
        )

    def test_no_guest_gets_the_number_of_one_in_an_earlier_match(self):
        path = self.path()
        world = self.world(Nim, path=path)
        finish(world, world.program(), world.program())
        world.crash()
        newcomer = self.world(Nim, path=path, seed=1).program()
        self.assertHas(newcomer.last("hello"), name="guest-3")
        self.assertEqual(newcomer.refusal("NAME guest-999999999"), "name_taken")


class TitleTests(WorldCase):
    def test_the_greeting_and_the_list_of_games_have_it(self):
        world = self.world(Nim, Auction, title=" Oak Lane\nClub ", move_time=90)
        self.assertEqual(
            world.person().read()[:2],
            [
                "Welcome to Twisted Games: Oak Lane Club",
                "Games: nim, auction. You are guest-1. Type:",
            ],
        )
        self.assertHas(
            world.program().send("GAMES")[0], title="Oak Lane Club", move_time=90
        )

    def test_one_that_is_too_long_is_refused(self):
        with self.assertRaisesRegex(ValueError, "at most 60 characters"):
            self.world(title="x" * 61)
