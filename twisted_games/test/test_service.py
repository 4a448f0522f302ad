"""GameService and its client on the real reactor, which trial checks is left clean."""

import gc
import os
import signal
import socket
from tempfile import TemporaryDirectory
from unittest import skipUnless

from twisted.internet import reactor
from twisted.internet.defer import Deferred, DeferredQueue, gatherResults
from twisted.internet.endpoints import TCP4ClientEndpoint
from twisted.internet.error import ConnectionRefusedError
from twisted.internet.task import deferLater
from twisted.protocols.policies import WrappingFactory
from twisted.python.filepath import FilePath
from twisted.trial.unittest import TestCase

from twisted_games import client, commands, events
from twisted_games.bot import Bot, BotError
from twisted_games.events import Refused
from twisted_games.games.hangman.plugin import hangman
from twisted_games.protocols import GameProtocol
from twisted_games.service import GameService, StoreError
from twisted_games.test.games import Nim


class Inbox(DeferredQueue):
    async def next(self, kind):
        while not isinstance(event := await self.get(), kind):
            pass
        return event


class ServiceCase(TestCase):
    timeout = 60

    def path(self):
        folder = TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        return os.path.join(folder.name, "games.db")

    def serve(self, *games, **settings):
        service = GameService(games or [Nim], **{"store": "memory", **settings})
        service.startService()
        self.addCleanup(service.stopService)
        return service

    def listen(self, factory):
        self.listener = WrappingFactory(factory)
        self.port = reactor.listenTCP(0, self.listener, interface="127.0.0.1")
        self.addCleanup(self.port.stopListening)
        return TCP4ClientEndpoint(reactor, "127.0.0.1", self.port.getHost().port)

    def cut(self):
        for connection in self.listener.protocols:
            connection.transport.abortConnection()

    async def connect(self, endpoint, **options):
        inbox = Inbox()
        session = await client.connect(endpoint, inbox.put, **options)
        self.addCleanup(session.close)
        return session, inbox


class ServiceTests(ServiceCase):
    async def test_two_run_side_by_side_and_leave_nothing_behind(self):
        process = signal.getsignal(signal.SIGTERM), gc.get_threshold()
        services = [self.serve(store=self.path()), self.serve(Nim, hangman)]
        for service in services:
            session, inbox = await self.connect(
                self.listen(service.factory()), patience=0
            )
            await session.do(commands.Name("Ann"))
            await session.do(commands.History())
            await session.do(commands.Create("nim", clock=600))
            for command in commands.Bot(), commands.Start(), commands.Move("1"):
                await session.do(command)  # A clock now runs, and a bot thinks.
        self.assertEqual(
            (signal.getsignal(signal.SIGTERM), gc.get_threshold()), process
        )
        await gatherResults([service.stopService() for service in services])
        self.assertEqual((await inbox.next(events.Notice)).code, "shutdown")

    async def test_it_can_be_started_again_with_its_matches(self):
        service, inbox = self.serve(store=self.path()), Inbox()
        await service.session(inbox.put).do(commands.Bot("nim"))
        await service.stopService()
        self.assertRaises(RuntimeError, service.session, inbox.put)
        service.startService()
        token = (await inbox.next(events.Hello)).token
        match = (await inbox.next(events.Start)).match
        await service.session(inbox.put).do(commands.Resume(token))
        self.assertEqual((await inbox.next(events.Start)).match, match)

    @skipUnless(hasattr(socket, "TCP_USER_TIMEOUT"), "needs Linux")
    async def test_what_is_written_into_silence_is_given_up_on_in_time(self):
        await self.connect(self.listen(self.serve().factory()))
        [connection] = self.listener.protocols
        handle = connection.transport.getHandle()
        patience = handle.getsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT)
        self.assertTrue(0 < 2 * patience <= 45_000)

    def test_a_bad_store_is_an_exception(self):
        path = self.path()
        self.serve(store=path)
        for store in path, __file__:
            service = GameService([Nim], store=store)
            self.assertRaises(StoreError, service.startService)
            self.assertFalse(service.running)

    async def test_each_stop_fires_when_a_client_that_never_reads_is_gone(self):
        class Loud(GameProtocol):
            def connectionMade(self):
                self.sendLine(b"x" * (16 << 20))
                made.callback(None)

        service, made = self.serve(), Deferred()
        self.listen(service.factory(Loud))
        with socket.create_connection(("127.0.0.1", self.port.getHost().port)):
            await made
            await gatherResults([service.stopService(), service.stopService()])
            self.assertEqual(len(reactor.getDelayedCalls()), 1)  # This test's limit.

    def test_a_mistake_in_its_arguments_is_named_at_once(self):
        async def receive(event):
            pass

        service = self.serve(store=FilePath(self.path()))
        for cause, mistake in {
            "move_time": lambda: self.serve(move_time=None),
            "grace": lambda: self.serve(grace=-1),
            "keep must be": lambda: self.serve(keep="7"),
            "keep=0 would delete": lambda: self.serve(keep=0),
            "max_absent": lambda: self.serve(max_absent=-1),
            "on_result": lambda: self.serve(on_result=3),
            "store must be": lambda: self.serve(store=None),
            "argument: 'store'": lambda: GameService([Nim]),
            "must be a list": lambda: GameService(Nim, store="memory"),
            "subclass of GameProtocol": lambda: service.factory(GameProtocol()),
            "async": lambda: service.session(receive),
            "not an endpoint": lambda: client.connect("tcp:localhost:1", print),
            "GameService.factory": lambda: GameProtocol().makeConnection(None),
            "event_received": lambda: type("P", (GameProtocol,), {"eventReceived": 0}),
        }.items():
            with self.assertRaises((TypeError, ValueError)) as caught:
                mistake()
            self.assertIn(cause, str(caught.exception))


class ClientTests(ServiceCase):
    async def test_do_fails_with_its_own_refusal_and_no_other(self):
        session, inbox = await self.connect(self.listen(self.serve().factory()))
        session.send(commands.Start())
        await session.do(commands.Name("Ann"))
        for command, code in [
            (commands.Join("BBBBB"), "unknown_room"),
            (commands.SignOut(), "unknown_command"),
        ]:
            refusal = await self.assertFailure(session.do(command), Refused)
            self.assertEqual(refusal.code, code)
        self.assertEqual(
            [type(event).__name__ for event in inbox.pending],
            ["Hello", "Error", "Named", "Error", "Error"],
        )

    async def test_it_comes_back_after_a_drop_and_sends_what_has_waited(self):
        session, inbox = await self.connect(self.listen(self.serve().factory()))
        await session.do(commands.Bot("nim", "easy"))
        self.cut()
        self.assertEqual((await inbox.next(events.Notice)).code, "dropped")
        await session.do(commands.Move("2"))
        states = [await inbox.next(events.State) for _ in range(2)]
        self.assertEqual([state.last for state in states], [None, events.Last(0, "2")])

    async def test_a_move_that_is_chosen_again_after_a_drop_is_played_once(self):
        class Greedy(Nim):
            def next_turn(self):
                pass

        def receive(event):
            inbox.put(event)
            if isinstance(event, events.State) and event.step == 0:
                if cuts and cuts.pop():
                    self.cut()
                session.send(commands.Move("1"))

        inbox, cuts = Inbox(), [True]
        endpoint = self.listen(self.serve(Greedy).factory())
        session = await client.connect(endpoint, receive)
        self.addCleanup(session.close)
        session.send(commands.Bot("nim"))
        while (await inbox.next(events.State)).step == 0:
            pass
        await session.do(commands.Look())
        self.assertEqual((await inbox.next(events.State)).step, 1)

    async def test_a_player_who_was_not_kept_is_told_and_goes_on_as_a_guest(self):
        endpoint = self.listen(self.serve(grace=0).factory())
        session, inbox = await self.connect(endpoint)
        await session.do(commands.Bot("nim"))
        await session.do(commands.Resign())
        self.cut()
        self.assertEqual(await inbox.next(events.Left), events.Left("expired"))
        await session.do(commands.Bot("nim"))

    async def test_it_gives_up_after_its_patience(self):
        endpoint = self.listen(self.serve().factory())
        session, inbox = await self.connect(endpoint, patience=0.05)
        await self.port.stopListening()
        self.cut()
        notices = [(await inbox.next(events.Notice)).code for _ in range(2)]
        self.assertEqual(notices, ["dropped", "lost"])
        refusal = await self.assertFailure(session.do(commands.Ping()), Refused)
        self.assertEqual(refusal.code, "closed")

    async def test_a_port_that_gives_no_session_is_an_error(self):
        endpoint = self.listen(hangman.build_factory(self.serve(hangman)))
        refusal = await self.assertFailure(client.connect(endpoint, print), Refused)
        self.assertEqual(refusal.code, "not_native")
        await self.port.stopListening()
        await self.assertFailure(
            client.connect(endpoint, print), ConnectionRefusedError
        )

    async def test_bots_play_each_other_and_may_think_in_a_coroutine(self):
        async def perfect(state):
            await deferLater(reactor, 0)
            return str(state.view[0]["facts"]["stones"] % 4 or 1)

        endpoint = self.listen(self.serve().factory())
        bots = Bot("nim", perfect), Bot("nim", lambda state: "3")
        results = await gatherResults([bot.run(endpoint) for bot in bots])
        self.assertEqual(results, ["won", "lost"])

    async def test_a_bot_plays_on_over_drops(self):
        cuts = [True, True]

        def choose(state):
            if cuts and cuts.pop():
                self.cut()
            return "1"

        results = []
        endpoint = self.listen(self.serve(on_result=results.append).factory())
        await Bot("nim", choose).run(endpoint, against="easy")
        self.assertEqual([result.reason for result in results], ["finished"])

    async def test_a_bot_that_is_refused_fails(self):
        playing = Bot("chess", print).run(self.listen(self.serve().factory()))
        self.assertIn("no game chess", str(await self.assertFailure(playing, BotError)))
