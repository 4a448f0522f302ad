"""A password reaches nobody but the server, and only by a safe way."""

from twisted_games import Rules, commands
from twisted_games.events import Refused
from twisted_games.test.harness import PASSWORD, WorldCase, kinds
from twisted_games.text import masked


class Talk(Rules):
    """Any text is a move."""

    name = "talk"
    perfect_information = True

    def setup(self):
        self.said = []

    def legal_moves(self, seat):
        return []

    def parse(self, seat, text):
        return text

    def play(self, seat, move):
        self.said.append(move)

    def view(self, seat):
        return " ".join(self.said)


class StarredLineTests(WorldCase):
    def test_whatever_is_starred_out_reaches_no_player_and_no_store(self):
        world = self.world(Talk)
        ann, bob = world.person(), world.program()
        for peer in ann, bob:
            peer.send("PLAY")
        for line in [
            "register hunter2222",
            "  PASSWORD hunter2222",
            "login Ann:hunter2222",
            "login Ann hunter2222",
            "SAY /login Ann:hunter2222",
            "/say /register hunter2222",
            "MOVE /password hunter2222",
            "/ID 7 /LOGIN Ann:hunter2222",
        ]:
            self.assertNotIn("hunter", masked(line))
            ann.read()
            [answer] = ann.send(line)
            self.assertNotIn("hunter", answer)
        self.assertNotIn("hunter", f"{bob.read()} {world.store.dump()}")

    def test_a_login_in_chat_is_refused_with_or_without_its_slash(self):
        ann, bob = self.world().room("Ann", "Bob")
        for text in "login Ann:hunter2222", "oops /LOGIN Ann Lee:hunter2222":
            self.assertEqual(ann.refusal(f"SAY {text}"), "bad_arguments")
        ann.send("SAY login failed: why?")
        self.assertEqual(
            [event["text"] for event in bob.read()], ["login failed: why?"]
        )

    def test_the_same_words_can_still_be_played_and_said(self):
        world = self.world(Talk)
        ann, bob = world.person(), world.program()
        for peer in ann, bob:
            peer.send("PLAY")
        ann.send("MOVE register the car", "SAY password is a hard word")
        self.assertEqual(bob.last("state")["last"]["move"], "register the car")
        self.assertEqual(bob.last("chat")["text"], "password is a hard word")


class InsecureSessionTests(WorldCase):
    def open(self, world):
        heard = []
        session = world.service.session(heard.append, insecure=True)
        session.send(commands.Name("Eve"))
        world.turn()
        return session, heard

    def test_it_is_told_so_and_takes_no_password_or_key(self):
        world = self.world()
        key = world.registered("Ann").key
        session, heard = self.open(world)
        self.assertTrue(heard[0].insecure)
        for command in [
            commands.Register(PASSWORD),
            commands.Login("Ann", PASSWORD),
            commands.Login("Ann", key),
            commands.Password(PASSWORD),
        ]:
            done = session.do(command)
            world.turn()
            self.assertEqual(self.failureResultOf(done, Refused).value.code, "insecure")
        session.send(commands.Play())
        self.assertEqual(kinds(world.program().send("PLAY")), ["start", "state"])

    def test_a_host_who_trusts_the_network_can_allow_them(self):
        world = self.world(plain_passwords=True)
        key = world.registered("Ann").key
        session, heard = self.open(world)
        done = session.do(commands.Login("Ann", key))
        world.turn()
        self.successResultOf(done)
        self.assertFalse(heard[0].insecure)
