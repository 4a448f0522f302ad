from twisted.application.service import IServiceMaker
from twisted.plugin import IPlugin, getPlugins
from twisted.plugins import twisted_games_plugins as bundled
from twisted.protocols.basic import LineReceiver
from zope.interface.verify import verifyObject

from twisted_games.interfaces import IGame, IGameFactory, IGameProtocol, IHub
from twisted_games.plugin import Game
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
