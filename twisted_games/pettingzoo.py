"""
A game as a PettingZoo environment. docs/pettingzoo.rst is its reference.

PettingZoo's AEC API has one agent act at a time, and an action is a number. So this
module holds a `Position`, and translates:

- Seat n is the agent "player_n", and action n is the move `actions[n]`.
- When several seats are to move, they act in *rounds*. Each acts once, in the order of
  the seats, so one that stays to move cannot keep the others from moving.
- The mask of the acting seat is made as its turn begins. If `actions` cannot express
  that turn, an error is raised before anything has changed.
- All agents end together, since an eliminated seat may still win with its side.

Nothing else in the package imports this module, because it needs an extra.
"""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from numbers import Integral
from random import Random
from typing import Any, NamedTuple

from twisted_games.engine.candidates import parse_filling
from twisted_games.engine.catalogue import validate, writes
from twisted_games.engine.forms import find_filling
from twisted_games.engine.position import Position, legal_moves, position_of
from twisted_games.engine.rules import Rules, team_of
from twisted_games.protocols.drawing import draw

try:
    import numpy as np
    from gymnasium import spaces
    from numpy.typing import NDArray
    from pettingzoo import AECEnv
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"{__name__} needs an extra: pip install 'twisted_games[pettingzoo]'",
        name=error.name,
    ) from None

__all__ = ["env"]

_WIN = 1.0
_TIE = 0.0
_LOSS = -1.0

_Observe = Callable[[Position[Any], int], Any]
_Observation = dict[str, Any]
#: Any kind of whole number, NumPy's too, or None from an agent that has ended.
_Action = Any
_Mask = NDArray[np.int8]


def env(
    game: type[Rules],
    *,
    actions: Iterable[str],
    observe: _Observe,
    observation_space: spaces.Space[Any],
    players: int | None = None,
    options: Mapping[str, str] | None = None,
    render_mode: str | None = None,
) -> AECEnv[str, _Observation, _Action]:
    """
    Return an AEC environment for `game`. Call its `reset` first.

    `actions` has every move that the game may list. `observe(position, seat)` returns
    what that seat's agent sees, which must lie in `observation_space`. By default a
    match has the fewest `players` that the game allows, and its default `options`.

    A mistake in the arguments raises TypeError or ValueError.
    """
    _check_game(game)
    if not callable(observe):
        raise TypeError("observe must be a function of a position and a seat")
    if not isinstance(observation_space, spaces.Space):
        raise TypeError("observation_space must be a Gymnasium space, such as a Box")
    if render_mode not in (None, "ansi"):
        raise ValueError(f'render_mode must be "ansi" or None, not {render_mode!r}')
    if options is not None and not _maps_strings(options):
        raise TypeError(f"options must be a dict of strings, not {options!r}")
    # This checks that the game allows these players and options.
    sample = Position(game, players=players, options=options).rules
    return OrderEnforcingWrapper(
        _Environment(sample, _Actions(actions), observe, observation_space, render_mode)
    )


def _check_game(game: type[Rules]) -> None:
    if not (isinstance(game, type) and issubclass(game, Rules)):
        raise TypeError(f"the game must be a subclass of Rules, not {game!r}")
    validate(game)
    if not writes(game, "legal_moves"):
        raise ValueError(f"{game.name} has no legal_moves, so it can have no mask")


def _maps_strings(value: object) -> bool:
    if not isinstance(value, Mapping):
        return False
    return all(isinstance(word, str) for word in [*value, *value.values()])


class _Actions:
    """The moves that agents choose among, each with its number."""

    def __init__(self, moves: Iterable[str]) -> None:
        if isinstance(moves, set | frozenset):
            raise TypeError("actions must have a fixed order, so sort the set")
        if isinstance(moves, str) or not isinstance(moves, Iterable):
            raise TypeError(f"actions must be a list of moves, not {moves!r}")
        self.moves = tuple(moves)
        if not self.moves:
            raise ValueError("actions must have at least one move")
        for move in self.moves:
            if not isinstance(move, str):
                raise TypeError(f"each of actions must be a str, not {move!r}")
        [(commonest, count)] = Counter(self.moves).most_common(1)
        if count > 1:
            raise ValueError(f"actions has {commonest!r} more than once")
        self._numbers = {move: number for number, move in enumerate(self.moves)}

    def number(self, action: object) -> int:
        """Return an agent's action as a plain int, or raise ValueError."""
        if isinstance(action, np.ndarray) and action.shape == ():
            action = action.item()
        if isinstance(action, Integral) and 0 <= int(action) < len(self.moves):
            return int(action)
        last = len(self.moves) - 1
        raise ValueError(f"an action is a number from 0 to {last}, not {action!r}")

    def empty_mask(self) -> _Mask:
        """Return a mask that allows nothing."""
        return np.zeros(len(self.moves), np.int8)

    def mask(self, position: Position[Any], seat: int) -> _Mask:
        """Return the mask of a seat that is to move, or raise ValueError."""
        mask = self.empty_mask()
        listed, forms = legal_moves(position, seat)
        for move in listed:
            if move not in self._numbers:
                raise ValueError(f"actions lacks {move!r}, a legal move of seat {seat}")
            mask[self._numbers[move]] = 1

        if forms:
            for number, move in enumerate(self.moves):
                if not mask[number] and find_filling(move, forms) is not None:
                    # A game's own `parse` may refuse some of a form's fillings.
                    mask[number] = parse_filling(position.rules, seat, move) is not None

        if mask.any():
            return mask
        if forms:
            wanted = " or ".join(map(str, forms))
            raise ValueError(f"actions has no move for seat {seat}, who needs {wanted}")
        raise ValueError(f"the game lists no move for seat {seat}, so it has no mask")


class _Turn(NamedTuple):
    """One moment of a match."""

    position: Position[Any]
    #: The seat that acts, and then those that follow it in this round. After the end
    #: there are none.
    seats: tuple[int, ...]
    #: What the first of them may do.
    mask: _Mask


class _Environment(AECEnv[str, _Observation, _Action]):
    """Plays matches that have the same game, size and options as `sample`."""

    _turn: _Turn

    def __init__(
        self,
        sample: Rules,
        actions: _Actions,
        observe: _Observe,
        space: spaces.Space[Any],
        render_mode: str | None,
    ) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._game = type(sample)
        self._options = dict(sample.options)
        self._actions = actions
        self._observe = observe
        self._space = space
        #: Gives the seed of each match that `reset` is given none for.
        self._seeds = Random()
        #: Seeds the dice of what `observe` is given. It is one higher at each turn.
        self._observers_seed = 0

        self.metadata = {
            "name": sample.name,
            "render_modes": ["ansi"],
            "is_parallelizable": False,
        }
        self.render_mode = render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(len(sample.names))]
        # Each agent has spaces of its own, because a space has a seed.
        self.action_spaces = {}
        self.observation_spaces = {}
        size = len(actions.moves)
        for agent in self.possible_agents:
            mask = spaces.Box(0, 1, (size,), np.int8)
            self.action_spaces[agent] = spaces.Discrete(size)
            self.observation_spaces[agent] = spaces.Dict(
                {"observation": deepcopy(space), "action_mask": mask}
            )

    def observation_space(self, agent: str) -> spaces.Space[_Observation]:
        """Return the space of the dicts that `observe` returns."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[_Action]:
        """Return a Discrete space with a number for each of the actions."""
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> None:
        """Begin a match. A seed also fixes the later matches that are given none."""
        # PettingZoo requires that unknown options be ignored.
        for name in options or {}:
            if name in self._options:
                raise ValueError(f"give the option {name} to env, and not to reset")
        if seed is None:
            seed = self._seeds.getrandbits(64)
        elif isinstance(seed, Integral):
            seed = int(seed)
            self._seeds.seed(f"the matches after {seed}")
        else:
            raise TypeError(f"a seed must be a whole number, not {seed!r}")

        players = len(self.possible_agents)
        start = Position(self._game, players=players, options=self._options, seed=seed)
        turn = self._turn_at(start, ())
        self.agents = list(self.possible_agents)
        self.agent_selection = self.agents[0]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}
        self._observers_seed = self._seeds.getrandbits(64)
        self._begin(turn)

    def step(self, action: _Action) -> None:
        """Play the selected agent's action. After the end, each agent gives None."""
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return

        number = self._actions.number(action)
        move = self._actions.moves[number]
        seat, *later_seats = self._turn.seats
        if self._turn.mask[number]:
            position = self._turn.position.after(move, seat)
            self._begin(self._turn_at(position, later_seats))
        else:
            warnings.warn(
                f"{agent} loses, because action {number} ({move!r}) is masked out",
                stacklevel=2,
            )
            self._end({**self.rewards, agent: _LOSS})

    def _turn_at(self, position: Position[Any], rest_of_round: Iterable[int]) -> _Turn:
        """Find who acts next, and what they may do. This changes nothing."""
        seats = tuple([seat for seat in rest_of_round if seat in position.to_move])
        seats = seats or position.to_move
        if seats:
            return _Turn(position, seats, self._actions.mask(position, seats[0]))
        return _Turn(position, (), self._actions.empty_mask())

    def _begin(self, turn: _Turn) -> None:
        self._turn = turn
        self._observers_seed += 1
        if turn.seats:
            self.agent_selection = self.possible_agents[turn.seats[0]]
            return

        agents = self.possible_agents
        for seat, score in enumerate(turn.position.scores or ()):
            self.infos[agents[seat]] = {"score": score}
        self._end(dict(zip(agents, _rewards(turn.position), strict=True)))

    def _end(self, rewards: dict[str, float]) -> None:
        self.rewards = rewards
        self._accumulate_rewards()
        self.terminations = dict.fromkeys(self.agents, True)

    def observe(self, agent: str) -> _Observation:
        """Return what `agent` sees. Its mask allows nothing unless it acts next."""
        if agent not in self.possible_agents:
            agents = ", ".join(self.possible_agents)
            raise ValueError(f"there is no agent {agent!r}, only {agents}")
        seat = self.possible_agents.index(agent)
        seen = self._observe(self._position_to_observe(), seat)
        if not self._space.contains(seen):
            space = " ".join(str(self._space).split())
            raise ValueError(f"observe returned {_describe(seen)}, outside {space}")

        has_ended = self.terminations.get(agent, True)
        if agent == self.agent_selection and not has_ended:
            mask = self._turn.mask.copy()
        else:
            mask = self._actions.empty_mask()
        return {"observation": seen, "action_mask": mask}

    def _position_to_observe(self) -> Position[Any]:
        """It has dice of its own, or its `after` would foretell the match's rolls."""
        return position_of(self._turn.position.rules, Random(self._observers_seed))

    def render(self) -> str | None:
        """Return the spectators' view, as a terminal shows it."""
        if self.render_mode is None:
            warnings.warn('render needs render_mode="ansi"', stacklevel=2)
            return None
        return "\n".join(draw(self._turn.position.view(None)))

    def close(self) -> None:
        """Do nothing, since nothing is open."""


def _rewards(end: Position[Any]) -> list[float]:
    """Return each seat's reward for a finished match."""
    rules = end.rules
    seats = range(len(rules.names))
    if end.winners:
        have_all_won = len(end.winners) == len(seats) > 1
        if have_all_won and end.scores and len(set(end.scores)) == 1:
            return [_TIE for _ in seats]
        return [_WIN if seat in end.winners else _LOSS for seat in seats]

    # As in a real match, it takes two seats to tie.
    if len(rules.active) < 2:
        return [_LOSS for _ in seats]
    tied = {member for seat in rules.active for member in team_of(rules, seat)}
    return [_TIE if seat in tied else _LOSS for seat in seats]


def _describe(seen: object) -> str:
    """Say in one line what an observation is."""
    if not isinstance(seen, np.ndarray) or not seen.size:
        return " ".join(repr(seen).split())[:60]
    values = f"from {seen.min()} to {seen.max()}"
    return f"an array of {seen.dtype} with shape {seen.shape} and values {values}"
