"""
The workbench's match: its line of play, the worker that plays it, and the actions.

An action only changes what is wanted: it adds a step to the `Line`, moves the line's
goal, or replaces the line. `_catch_up` then brings the worker there from wherever it
is, and a new snapshot is published. A step that fails becomes the problem, and the
worker is brought to the step before it. The failed step stays in the line.

One action runs at a time. Saving a file kills the worker at once, which raises
Interrupted in whatever was waiting for it. That is then done again with a new worker,
so an action changes nothing until it has had its last reply.
"""

import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, TypeVar

from msgspec.structs import replace
from twisted.internet.defer import Deferred, DeferredLock
from twisted.internet.interfaces import IDelayedCall

from twisted_games.engine.steps import Step
from twisted_games.events import Refused
from twisted_games.text import clean
from twisted_games.workbench import as_test, attributes, jobs, messages
from twisted_games.workbench.jobs import Failed, Settings
from twisted_games.workbench.line import Line, in_words, new_step
from twisted_games.workbench.messages import Level, Problem, Seat, Snapshot
from twisted_games.workbench.process import Interrupted, WorkerProcess
from twisted_games.workbench.watching import Watcher

R = TypeVar("R")

#: A bot waits so long before it moves, so that the author sees each position.
_BOT_SECONDS = 0.1
_SEEDS = 1_000_000


def new_seed() -> int:
    """Return a random seed that is short enough to type."""
    return Random().randrange(_SEEDS)


def _refusal(message: str) -> Refused:
    return Refused("bad_arguments", message)


class Bench:
    """Plays `line` by the rules in `file`, whatever becomes of that file."""

    def __init__(self, reactor: Any, file: str, line: Line) -> None:
        #: The version starts from the time, so that an open page notices a restart.
        self.snapshot = Snapshot(version=int(time.time() * 1000), file=file)
        #: What the file held when it last loaded.
        self.loaded = jobs.Loaded((), {})
        #: Each is called when there is a new snapshot.
        self.listeners: set[Callable[[], None]] = set()

        self._reactor = reactor
        self._file = Path(file).absolute()
        self._watcher = Watcher(reactor, self._reload)
        self._one_action = DeferredLock()
        self._is_stopped = False
        self._loads = 0
        self._load_problem: Problem | None = None
        #: Whether the file has been saved since the problems were found.
        self._is_stale = True
        #: False once an attribute's `repr` has hung, until the file is saved.
        self._can_inspect = True

        self._line = line
        #: Whether a game has accepted the line's settings, and filled them in.
        self._is_settled = bool(line.match)
        self._problem: Problem | None = None
        #: The job of the bot that has failed, if that is the problem.
        self._failed_bot: jobs.Choose | None = None
        self._bots: dict[int, Level] = {}
        self._bots_turn: IDelayedCall | None = None
        self._random = Random(line.settings.seed)

        self._worker: WorkerProcess | None = None
        #: The steps that the worker's match has taken, with the draws that they made.
        self._played: list[Step] = []
        #: The attributes after some of those steps, and the position after the last.
        self._values: dict[int, dict[str, jobs.Value]] = {}
        self._seen = jobs.Seen()

    async def start(self) -> None:
        """Load the file, and begin to watch it. Raises Refused for bad settings."""
        await self._catch_up()
        problem = self._problem
        if problem is not None and problem.kind == "refused" and problem.step == 0:
            raise _refusal(problem.message)
        self._publish()
        self._watcher.start()

    async def stop(self) -> None:
        """End the watching and the worker, and wait until both have gone."""
        self._is_stopped = True
        self._watcher.stop()
        if self._worker is not None:
            self._worker.stop()
            await self._worker.exited

    async def act(self, action: messages.AnyAction) -> str | None:
        """Carry out an action. Returns why it was refused, or None."""
        return await self._change(partial(self._do, action))

    def _reload(self) -> None:
        self._is_stale = True
        if self._worker is not None:
            self._worker.stop()
        Deferred.fromCoroutine(self._change(None))

    async def _change(self, change: Callable[[], Awaitable[None]] | None) -> str | None:
        """Make a change once the worker has caught up, and publish what comes of it."""
        refused = None
        async with self._one_action:
            while not self._is_stopped:
                try:
                    await self._catch_up()
                    if change is None:
                        self._publish()
                        self._schedule_bot()
                        break
                    await change()
                except Interrupted:
                    continue
                except Refused as refusal:
                    refused = refusal.message
                change = None
        return refused

    # Bringing the worker to the goal

    async def _catch_up(self) -> None:
        if self._is_stale:
            self._is_stale = False
            self._load_problem = None
            self._can_inspect = True
            self._set_problem(None)
        while self._load_problem is None:
            at = len(self._played) - 1
            target = self._line.goal
            if self._problem is not None and self._problem.step is not None:
                target = self._problem.step - 1
            is_shown = at >= max(target - 1, 0)

            if self._worker is None or not self._worker.is_alive:
                await self._load()
            elif not self._is_settled and self._problem is None:
                await self._settle()
            elif at > target:
                self._forget_match()
            elif is_shown and self._can_inspect and at not in self._values:
                await self._inspect(at)
            elif at < target:
                await self._replay(at + 1)
            else:
                await self._look()
                return

    async def _ask(self, job: jobs.Job, expected: type[R]) -> R | Failed:
        assert self._worker is not None
        return await self._worker.ask(job, expected)

    async def _load(self) -> None:
        file = str(self._file)
        self._watcher.add(file, jobs.stamp_of(file))
        self._forget_match()
        self._worker = WorkerProcess(self._reactor, file, self._watcher.add)
        reply = await self._ask(jobs.Load(file), jobs.Loaded)
        if isinstance(reply, Failed):
            self._load_problem = replace(reply.problem, kind="load")
            return

        settings = self._line.settings
        was_only_game = [game.game for game in self.loaded.games] == [settings.game]
        if was_only_game and len(reply.games) == 1:  # It may have been renamed.
            self._line.settings = replace(settings, game=reply.games[0].game)
        self.loaded = reply
        self._loads += 1

    async def _settle(self) -> None:
        reply = await self._ask(jobs.Settle(self._line.settings), jobs.Settled)
        if isinstance(reply, Failed):
            self._set_problem(replace(reply.problem, doing="setup", step=0))
        else:
            self._line.settings = reply.settings
            self._is_settled = True

    async def _replay(self, number: int) -> None:
        line = self._line
        step = line.steps[number]
        settings = line.settings if number == 0 else None
        reply = await self._ask(jobs.Take(step, settings), jobs.Taken)
        self._note_step(number, reply)

    def _note_step(self, number: int, reply: jobs.Taken | Failed) -> None:
        """Note what came of giving the worker that step of the line."""
        line = self._line
        step = line.steps[number]
        is_new = line.is_unfinished and number == len(line.steps) - 1
        if isinstance(reply, jobs.Taken):
            self._played.append(reply.step)
            if is_new:
                line.steps[number] = reply.step
                line.is_unfinished = False
            return

        if is_new and len(reply.draws or "") > len(step.draws):
            line.steps[number] = replace(step, draws=reply.draws)
        self._set_problem(replace(reply.problem, doing=in_words(step), step=number))
        # Even after a refusal, since only a replay shows what the step before changed.
        self._forget_match()

    async def _inspect(self, at: int) -> None:
        reply = await self._ask(jobs.Inspect(), jobs.Inspected)
        if isinstance(reply, Failed):
            self._can_inspect = False
        else:
            self._values = {n: v for n, v in self._values.items() if n == at - 1}
            self._values[at] = reply.values

    async def _look(self) -> None:
        self._seen = jobs.Seen()
        if self._played:
            reply = await self._ask(jobs.Look(), jobs.Seen)
            if isinstance(reply, Failed):
                self._set_problem(reply.problem)
            else:
                self._seen = reply

    def _forget_match(self) -> None:
        """Have the worker start again from the setup."""
        self._played = []
        self._values = {}

    def _set_problem(
        self, problem: Problem | None, bot: jobs.Choose | None = None
    ) -> None:
        self._problem = problem
        self._failed_bot = bot

    # Actions. Each may raise Refused.

    async def _do(self, action: messages.AnyAction) -> None:
        if self._load_problem is not None:
            raise _refusal("The file does not load. Mend it, and save it.")
        match action:
            case messages.Move(seat, text):
                self._require_seat(seat)
                if not clean(text):
                    raise _refusal("Type a move.")
                await self._take(new_step(seat, "move", clean(text)))
            case messages.RandomMove(seat):
                await self._move_at_random(seat)
            case messages.TimeOut():
                await self._time_out()
            case messages.Leave(seat):
                self._require_seat(seat)
                await self._take(new_step(seat, "left"))
            case messages.SetBot(seat, level):
                self._set_bot(seat, level)
            case messages.GoTo(step):
                self._go_to(step)
            case messages.NewMatch():
                await self._new_match(action)

    def _require_seat(self, seat: int) -> None:
        if not self._played:
            raise _refusal("The match has not been set up.")
        if seat not in range(len(self._seen.names)):
            raise _refusal(f"There is no seat {seat}.")

    def _first_to_move(self) -> int:
        self._require_seat(0)
        if not self._seen.to_move:
            raise _refusal("The match is over.")
        return self._seen.to_move[0]

    async def _take(self, step: Step) -> None:
        """Take a new step from the position that is shown, in place of later ones."""
        reply = await self._ask(jobs.Take(step), jobs.Taken)
        if isinstance(reply, Failed) and reply.problem.kind == "refused":
            raise _refusal(reply.problem.message)
        line = self._line
        line.steps = [*self._played, step]
        line.goal = len(self._played)
        line.is_unfinished = True
        line.notices = ()
        self._set_problem(None)
        self._note_step(line.goal, reply)

    async def _move_at_random(self, seat: int | None) -> None:
        first = self._first_to_move()
        if seat is None:
            seat = first
        if seat not in self._seen.to_move:
            raise _refusal(f"Seat {seat} is not to move.")
        job = jobs.Choose(seat, "easy", self._random.randrange(_SEEDS))
        await self._move_by_bot(job)

    async def _time_out(self) -> None:
        first = self._first_to_move()
        if self._seen.timer is not None:
            await self._take(new_step(0, "timer"))
            return
        late = [seat for seat in self._seen.to_move if seat in self._seen.playing]
        first, *others = late or [first]
        await self._take(new_step(first, "timeout", " ".join(map(str, others))))

    def _set_bot(self, seat: int, level: Level | None) -> None:
        self._require_seat(seat)
        if level is None:
            self._bots.pop(seat, None)
        else:
            self._bots[seat] = level
        if self._failed_bot is not None and self._failed_bot.seat == seat:
            self._set_problem(None)

    def _go_to(self, step: int) -> None:
        if step not in range(len(self._line.steps)):
            raise _refusal(f"There is no step {step}.")
        self._line.goal = step
        blocked = None if self._problem is None else self._problem.step
        # A step that is known to fail is not tried again, as it may take seconds.
        if blocked is None or step < blocked - 1:
            self._set_problem(None)

    async def _new_match(self, asked: messages.NewMatch) -> None:
        old = self._line.settings
        games = {game.game: game for game in self.loaded.games}
        name = asked.game or (old.game if old.game in games else "")
        # Only what the game still offers is carried over.
        players = None
        options = {}
        if name == old.game and name in games:
            if old.players in games[name].players:
                players = old.players
            for option, value in old.options.items():
                if value in games[name].choices.get(option, ()):
                    options[option] = value
        settings = Settings(
            game=name,
            players=players if asked.players is None else asked.players,
            options=options if asked.options is None else asked.options,
            seed=new_seed() if asked.seed is None else asked.seed,
        )
        reply = await self._ask(jobs.Settle(settings), jobs.Settled)
        if isinstance(reply, Failed):
            raise _refusal(reply.problem.message)

        settings = reply.settings
        if (settings.game, settings.players) != (old.game, old.players):
            self._bots = {}
        self._line = Line(settings)
        self._is_settled = True
        self._random = Random(settings.seed)
        self._set_problem(None)
        self._forget_match()

    # Bots

    def _bot_to_move(self) -> jobs.Choose | None:
        is_at_the_end = len(self._played) == len(self._line.steps)
        if self._load_problem or self._problem or not is_at_the_end:
            return None
        # A stored match stays where it ended, until the author takes it further.
        is_as_stored = bool(self._line.notices)
        for seat in self._seen.to_move:
            level = self._bots.get(seat)
            if level is None and seat in self._seen.stood_in and not is_as_stored:
                level = "easy"
            if level is not None:
                # A bot that has failed gets the same random numbers after the fix.
                source = Random(f"{self._line.settings.seed} {len(self._played)}")
                return jobs.Choose(seat, level, source.randrange(_SEEDS))
        return None

    def _schedule_bot(self) -> None:
        if self._bots_turn is not None and self._bots_turn.active():
            return
        if self._bot_to_move() is not None:
            self._bots_turn = self._reactor.callLater(
                _BOT_SECONDS,
                lambda: Deferred.fromCoroutine(self._change(self._let_a_bot_move)),
            )

    async def _let_a_bot_move(self) -> None:
        job = self._bot_to_move()
        if job is None:
            return
        try:
            await self._move_by_bot(job)
        except Refused as refusal:
            self._fail_bot(job, Problem("error", refusal.message))

    async def _move_by_bot(self, job: jobs.Choose) -> None:
        reply = await self._ask(job, jobs.Chosen)
        if isinstance(reply, Failed):
            if reply.problem.kind == "refused":
                raise _refusal(reply.problem.message)
            self._fail_bot(job, reply.problem)
            return
        try:
            await self._take(new_step(job.seat, "move", clean(reply.text)))
        except Refused as refusal:
            message = f"The bot's move {reply.text!r} is refused: {refusal.message}"
            raise _refusal(message) from None

    def _fail_bot(self, job: jobs.Choose, problem: Problem) -> None:
        doing = f"the {job.level} bot chooses a move for seat {job.seat}"
        self._set_problem(replace(problem, doing=doing), job)
        self._line.goal = len(self._played) - 1
        self._forget_match()

    # The snapshot

    def _publish(self) -> None:
        version = self.snapshot.version + 1
        if self._load_problem is None:
            self.snapshot = self._describe(version)
        else:
            problem = self._load_problem
            self.snapshot = replace(self.snapshot, version=version, problem=problem)
        for listener in list(self.listeners):
            listener()

    def _describe(self, version: int) -> Snapshot:
        line = self._line
        seen = self._seen
        at = len(self._played) - 1
        settings = line.settings
        if self._played:
            settings = replace(settings, options=seen.options)
        values = self._values
        return Snapshot(
            version=version,
            file=self.snapshot.file,
            loads=self._loads,
            games=self.loaded.games,
            game=settings.game,
            teams=seen.teams,
            players=settings.players or 0,
            options=settings.options,
            seed=settings.seed,
            match=line.match,
            timeline=line.moments(),
            at=at,
            seats=tuple(
                Seat(
                    seen.names[seat], self._bots.get(seat), seat in seen.playing, state
                )
                for seat, state in enumerate(seen.states)
            ),
            spectator=seen.spectator,
            end=seen.end,
            timer=seen.timer,
            attributes=attributes.compare(values.get(at - 1), values.get(at, {})),
            problem=self._problem,
            notices=self._notices(settings),
            test=self._test(settings),
            test_file=as_test.file_name_for(self._file),
        )

    def _notices(self, settings: Settings) -> tuple[str, ...]:
        line = self._line
        notices = list(line.notices)
        for name, value in line.settings.options.items():
            if settings.options.get(name) != value:
                notices.append(f"The rules no longer offer {name}={value}.")
        for number, step in enumerate(self._played):
            if step.draws != line.steps[number].draws:
                notices.append(
                    f"The rules now ask for other draws, first in step {number}. The "
                    "recorded draws are used where they fit, and the others are new."
                )
                break
        if not self._can_inspect:
            notices.append("The state is not shown, because a repr did not return.")
        return tuple(notices)

    def _test(self, settings: Settings) -> str:
        problem = self._problem
        steps = self._played
        if problem is None or problem.kind == "refused":
            if not steps:
                return ""
            return as_test.write_test(self._file, settings, steps, self._seen)
        if problem.step is not None:
            steps = [*steps, self._line.steps[problem.step]]
        return as_test.write_test(
            self._file, settings, steps, problem, self._failed_bot
        )
