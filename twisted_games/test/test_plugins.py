from twisted.application.service import IServiceMaker
from twisted.internet.protocol import Factory
from twisted.plugin import IPlugin, getPlugins
from twisted.plugins import twisted_games_plugins as bundled
from twisted.protocols.basic import LineReceiver
from zope.interface.verify import verifyObject

from twisted_games.interfaces import IGame, IGameFactory, IGameProtocol, IHub
from twisted_games.plugin import Game
from twisted_games.protocols import GameProtocol, NativeProtocol
from twisted_games.server.log import RateLimitedLog, log
from twisted_games.tap.banner import Banner
from twisted_games.tap.listeners import Place
from twisted_games.tap.log_limits import LogLimits
from twisted_games.test.games import Nim
from twisted_games.test.harness import WorldCase


class PluginTests(WorldCase):
    def test_each_game_factory_and_protocol_provides_its_interface(self):
        for game in bundled.guessgame, bundled.tictactoe, bundled.hangman, Game(Nim):
            for interface in IGame, IPlugin, IServiceMaker:
                verifyObject(interface, game)
            hub = self.world(game.rules).service
            verifyObject(IHub, hub)
            factory = game.build_factory(hub)
            verifyObject(IGameFactory, factory)
            self.assertIs(factory.game, game)
            protocol = factory.buildProtocol(None)
            verifyObject(IGameProtocol, protocol)
            self.assertIsInstance(protocol, LineReceiver)

    def test_twisted_finds_the_games_with_their_ports(self):
        found = {game.name: game.default_port for game in getPlugins(IGame)}
        self.assertHas(found, guessgame=5000, tictactoe=55000, hangman=8080)

    def options(self, *flags):
        options = bundled.tictactoe.options()
        options.parseOptions(["--no-console", *flags])
        return options

    def test_the_store_is_named_after_the_command_and_the_port(self):
        self.assertTrue(self.options()["store"].endswith("/tictactoe-55000.db"))
        unix = self.options("--port", "unix:socket")
        self.assertTrue(unix["store"].endswith("/tictactoe.db"))
        self.assertEqual(self.options("--port", "0")["store"], "memory")

    def test_a_bad_flag_is_one_line_that_names_it(self):
        for flags in (
            ["--port", "65536"],
            ["--port", "-1"],
            ["--grace", "nan"],
            ["--move-time", "soon"],
            ["--max-connections", "1.5"],
            ["--colour"],
            ["--web"],
        ):
            error = self.assertRaises(SystemExit, self.options, *flags)
            self.assertIn(flags[0], error.code)
            self.assertNotIn("\n", error.code)


class BannerTests(WorldCase):
    def hints(self, game, port=4000, host="0.0.0.0", way="tcp", path=None):
        """The banner's ways to join, for one port."""
        factory = game.build_factory(self.world(game.rules).service)
        banner = Banner([game.rules], factory)
        banner.add(way, port, Place(host, 4000, path))
        lines = banner.text(hints=True).splitlines()
        return [line[len("To join: ") :] for line in lines if "To join: " in line]

    def test_the_client_is_suggested_only_for_a_protocol_that_it_speaks(self):
        class Extended(NativeProtocol):
            pass

        class OwnFactory(Game):
            def build_factory(self, hub):
                return hub.factory(GameProtocol)

        netcat = "nc localhost 4000"
        bundled_games = bundled.guessgame, bundled.tictactoe, bundled.hangman
        for game in *bundled_games, Game(Nim), Game(Nim, protocol=Extended):
            client = f"twisted-games play {game.name} localhost 4000"
            self.assertEqual(self.hints(game), [client, netcat])
        for game in Game(Nim, protocol=GameProtocol), OwnFactory(Nim):
            self.assertEqual(self.hints(game), [netcat])

    def test_each_kind_of_port_has_its_own_way_to_join(self):
        nim = Game(Nim)
        self.assertEqual(
            self.hints(nim, "ssl:4000"),
            [
                "twisted-games play nim localhost 4000 --tls",
                "openssl s_client -quiet -connect localhost:4000",
            ],
        )
        self.assertEqual(self.hints(nim, "unix:a b", path="a b"), ["nc -U 'a b'"])
        self.assertEqual(self.hints(nim, "haproxy:tcp:4000"), [])
        self.assertEqual(self.hints(nim, way="metrics"), [])
        secure_page = self.hints(nim, "ssl:4000", way="web")
        self.assertEqual(secure_page, ["https://localhost:4000/"])

    def test_an_ipv6_address_has_brackets_only_in_a_url(self):
        def last_hint(way):
            return self.hints(Game(Nim), host="::1", way=way)[-1]

        self.assertEqual(last_hint("tcp"), "nc ::1 4000")
        self.assertEqual(last_hint("ssh"), "ssh -p 4000 YOURNAME@::1")
        self.assertEqual(last_hint("web"), "http://[::1]:4000/")


class LogLimitsTests(WorldCase):
    def test_twisteds_own_lines_are_limited_for_observers_that_were_there_before(self):
        """This fails if Twisted changes the publisher's private list of observers."""

        def have_twisted_log_two_lines():
            factory = Factory()
            factory.doStart()
            factory.doStop()

        lines = self.log()
        limits = LogLimits(RateLimitedLog())
        limits.startService()
        self.addCleanup(limits.stopService)
        for _ in range(10):
            have_twisted_log_two_lines()
            log.info("Ours.")
        self.assertEqual(lines.count("Ours."), 10)
        self.assertEqual(len(lines), 15)
        limits.stopService()
        have_twisted_log_two_lines()
        self.assertEqual(len(lines), 17)
