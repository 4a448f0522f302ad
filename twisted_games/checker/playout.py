"""
Plays one random match, and inspects it after every step.

At each step the playout may make a player leave, let the game's timer run out, or type
nonsense. Mostly it moves, in the first of these ways that the game allows: by its own
bot (now and then), by a listed move or a filling of a form, or by guessing at a
free-form move. All that the playout does goes into a `Script`.
"""

import random
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from random import Random
from string import ascii_lowercase

from twisted_games.checker.hooks import HookTester
from twisted_games.checker.images import ImageTester
from twisted_games.checker.purity import Auditor, Impure
from twisted_games.checker.scripts import (
    Action,
    Finding,
    Script,
    checksum_of,
    time_limit,
)
from twisted_games.codec import encode
from twisted_games.engine.bots import own_move
from twisted_games.engine.catalogue import has_hook, sizes, writes
from twisted_games.engine.fillings import fillings_to_try, with_text
from twisted_games.engine.forms import Form, forms_in
from twisted_games.engine.match import GAME_ERRORS, Stuck, pass_on_ctrl_c
from twisted_games.engine.position import position_of
from twisted_games.engine.rules import Rules
from twisted_games.events import Refused, State
from twisted_games.text import clean

#: A match that has not ended after this many actions is at fault.
_MOST_ACTIONS = 10_000
#: Guesses may never finish a match, so after this many turns of them the player leaves.
_MOST_GUESSED_MOVES = 100
#: At each turn, up to this many of the listed moves are passed to the game's `parse`.
_MOVES_PARSED = 20

#: Each match takes one of these as its chance, at each step, that a player leaves.
_CHANCES_OF_LEAVING = (0, 0, 0.02, 0.2)
#: And one of these as the chance that a running timer runs out.
_CHANCES_OF_TIMEOUT = (0, 0.05, 0.3)
_CHANCE_OF_NONSENSE = 0.2
_CHANCE_OF_BOT = 0.2
_CHANCE_OF_HOOKS = 0.2
#: The chance that a player who leaves on their turn does so by running out of time.
_CHANCE_OF_CLOCK = 0.5

_NONSENSE = ("?", "0", "-1", "9" * 30, "1.5", "²", "a b c", "é", "x" * 200, "1,1")
_GUESSES = (*map(str, range(21)), "50", "100", *ascii_lowercase, "a1", "yes", "pass")


class Playout:
    """One random match of `game`, with a random number of players and options."""

    def __init__(
        self,
        game: type[Rules],
        auditor: Auditor,
        hooks: HookTester,
        images: ImageTester,
        source: Random,
    ) -> None:
        self._game = game
        self._auditor = auditor
        self._hooks = hooks
        self._images = images
        self._source = source
        options = {name: source.choice(values) for name, values in game.choices.items()}
        players = source.choice(sizes(game))
        self._script = Script(players, options, seed=source.randrange(10**6))
        self._match = self._script.new_match(auditor.game)
        self._chance_of_leaving = source.choice(_CHANCES_OF_LEAVING)
        self._chance_of_timeout = source.choice(_CHANCES_OF_TIMEOUT)
        self._has_anyone_left = False
        self._guessed_moves = 0
        self._moves_before_anyone_left = 0
        #: The seats that were to move before anyone had left.
        self.had_a_turn: set[int] = set()

    @property
    def is_played_out(self) -> bool:
        """Whether moves were made, and the game's own rules then finished the match."""
        end = self._match.end
        is_finished = end is not None and end.reason == "finished"
        return is_finished and self._moves_before_anyone_left > 0

    @property
    def had_time_for_every_seat(self) -> bool:
        """Whether two rounds were played before anyone left, with no guessed move."""
        two_rounds = 2 * self._script.players
        return self._moves_before_anyone_left >= two_rounds and not self._guessed_moves

    def play(self, has_time: Callable[[], bool]) -> Script:
        """Play to the end, or as long as `has_time` allows. Raises a Finding."""
        global_random_before = random.getstate()
        self._auditor.new_match()
        with time_limit():
            self._match.begin()
            self._inspect()
        while self._match.end is None and has_time():
            self._auditor.new_step()
            actions_before = len(self._script.actions)
            with time_limit():
                self._act_at_random()
                if len(self._script.actions) > actions_before:
                    self._inspect()
        if random.getstate() != global_random_before:
            raise self._finding("it uses the random module: use self.random")
        return self._script

    # Looking for faults

    def _inspect(self) -> None:
        """Look at the step that has just been made, and record its checksum."""
        match = self._match
        match.require_spectators_view()
        if match.fault:
            error, doing, _ = match.fault
            if isinstance(error, Stuck | Impure):
                raise self._finding(str(error))
            raise self._finding(f"its code fails at this step: {doing}") from error
        self._script.checksums.append(checksum_of(match))
        self._images.try_views(match, self._script)

        step = len(self._script.actions)
        if step >= _MOST_ACTIONS:
            raise self._finding(
                f"the match has not ended after {_MOST_ACTIONS:,} random moves"
            )
        if step.bit_count() <= 1:  # Steps 0, 1, 2, 4, 8 and so on, as a copy is slow.
            with self._on_failure("its state cannot be deep-copied"):
                position_of(match.rules, self._source)
        if match.end is None and (step < 2 or self._happens(_CHANCE_OF_HOOKS)):
            self._hooks.try_hooks(match, self._script)

    def _finding(self, problem: str) -> Finding:
        return Finding(problem, self._script)

    @contextmanager
    def _on_failure(self, problem: str) -> Iterator[None]:
        """Turn whatever the block raises into a Finding of this `problem`."""
        try:
            yield
        except GAME_ERRORS as error:
            pass_on_ctrl_c(error)
            raise self._finding(problem) from error

    # Choosing an action

    def _happens(self, chance: float) -> bool:
        return self._source.random() < chance

    @property
    def _has_timer(self) -> bool:
        return self._match.context.timer is not None

    def _act_at_random(self) -> None:
        if not self._has_anyone_left:
            self.had_a_turn.update(self._match.to_move)
        if self._happens(self._chance_of_leaving):
            self._leave()
            return
        seat = self._source.choice(self._match.to_move)
        if self._has_timer and self._happens(self._chance_of_timeout):
            self._do(Action("time_out"))
            return
        if self._happens(_CHANCE_OF_NONSENSE):
            refusal = self._try_move(seat, self._source.choice(_NONSENSE))
            if refusal is None:
                return
        self._move(seat, self._match.state(seat))

    def _move(self, seat: int, state: State) -> None:
        has_bot = writes(self._game, "bot")
        forms = forms_in(state)
        if has_bot and (state.moves or forms) and self._happens(_CHANCE_OF_BOT):
            self._ask_bot(seat, state)
        elif self._try_fillings(seat, state, forms):
            return
        elif state.moves:
            move = self._choose_listed_move(seat, sorted(state.moves))
            self._require_move(seat, move, "the listed move")
        elif has_bot:
            self._ask_bot(seat, state)
        elif forms or writes(self._game, "parse"):
            self._guess_move(seat, state)
        elif self._has_timer:
            self._do(Action("time_out"))
        else:
            raise self._finding(f"the match is stuck: seat {seat} has no legal move")

    def _ask_bot(self, seat: int, state: State) -> None:
        with self._on_failure("its bot fails"):
            find_position = partial(position_of, self._match.rules, Random(state.step))
            move = own_move(self._match.game, seat, state, self._source, find_position)
        self._require_move(seat, move, "the bot's move")

    def _try_fillings(self, seat: int, state: State, forms: list[Form]) -> bool:
        """Perhaps play a filling, and say whether it did. A refusal is no fault."""
        in_order = sorted(forms, key=lambda form: form.json)
        for text in fillings_to_try(state.moves, in_order, self._source):
            if self._try_move(seat, text) is None:
                return True
        return False

    def _choose_listed_move(self, seat: int, moves: list[str]) -> str:
        """Return a listed move that `parse` does not accept, or else any of them."""
        sample = self._source.sample(moves, min(len(moves), _MOVES_PARSED))
        for move in sample:
            try:
                # The default `parse` accepts every listed move that can be typed.
                if writes(self._game, "parse") or clean(move) != move:
                    self._match.parse(seat, clean(move))
            except Impure as error:
                self._script.actions.append(Action("move", seat, move))
                raise self._finding(str(error)) from None
            except GAME_ERRORS as error:
                pass_on_ctrl_c(error)
                return move
        return sample[-1]

    def _guess_move(self, seat: int, state: State) -> None:
        """Try likely texts, and the words in the seat's view, until one is accepted."""
        self._guessed_moves += 1
        numbers = [str(self._source.randrange(1000)) for _ in _GUESSES]
        words_in_view = re.findall(r"\w+", encode(state.view).decode())
        guesses = [*_GUESSES, *numbers, *words_in_view]
        guesses += self._in_free_text(forms_in(state), guesses)
        self._source.shuffle(guesses)
        if self._guessed_moves >= _MOST_GUESSED_MOVES:
            self._leave(seat)
            return

        for text in guesses:
            if self._try_move(seat, text) is None:
                return
        if self._has_timer:
            self._do(Action("time_out"))
        else:
            self._leave(seat)

    def _in_free_text(self, forms: list[Form], guesses: list[str]) -> list[str]:
        """Return a filling for each guess, with the guess as its free text."""
        with_free_text = [form for form in forms if form.has_free_text]
        if not with_free_text:
            return []
        fillings = []
        for guess in guesses:
            form = self._source.choice(with_free_text)
            fillings.append(with_text(form, guess, self._source))
        return fillings

    # Acting

    def _require_move(self, seat: int, move: str, description: str) -> None:
        """Make a move that the game itself has offered, and so must not refuse."""
        refusal = self._try_move(seat, clean(move))
        if refusal is not None:
            self._script.actions.append(Action("move", seat, move))
            raise self._finding(f"{description} {move!r} is refused: {refusal}")

    def _try_move(self, seat: int, text: str) -> Refused | None:
        """Make a move and return None, or else return why it was refused."""
        if not text:
            return Refused("illegal_move", "nobody can type it")
        try:
            self._do(Action("move", seat, text))
        except Refused as refusal:
            return refusal
        if not self._has_anyone_left:
            self._moves_before_anyone_left += 1
        return None

    def _leave(self, seat: int | None = None) -> None:
        """Take out the player of `seat`, or any player if that seat has none."""
        match = self._match
        self._has_anyone_left = True
        if seat is None or not match.is_playing(seat):
            playing = [one for one in match.context.active if match.is_playing(one)]
            if not playing:  # Bots stand in for all who are left.
                return
            seat = self._source.choice(playing)
        # A clock runs only for a seat that is to move.
        can_be_late = seat in match.to_move and has_hook(self._game, "on_out_of_time")
        if can_be_late and self._happens(_CHANCE_OF_CLOCK):
            self._do(Action("run_out_of_time", seat))
        else:
            self._do(Action("leave", seat))

    def _do(self, action: Action) -> None:
        action.apply_to(self._match)
        self._script.actions.append(action)
