"""One game, and many at once, behind Gymnasium's two interfaces. docs/learning.md describes them."""

import inspect
import operator
import warnings
from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
from gymnasium import Env
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, Discrete
from gymnasium.utils.seeding import np_random
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

import fastbfs
from fastbfs.core.checks import NO_LIMIT, check_int
from fastbfs.core.cores import check_threads
from fastbfs.core.errors import InputError
from fastbfs.envs.arena import Arena
from fastbfs.envs.deck import Deck
from fastbfs.jit.arrays import Words
from fastbfs.model.batch import inner, wrap
from fastbfs.model.generating.options import Options
from fastbfs.model.moves import FROM_UDLR
from fastbfs.model.packed import Packed, Pixels
from fastbfs.model.play import PLAYS_ON
from fastbfs.problems import KINDS, kind_named

METADATA = {"render_modes": ["rgb_array", "ansi"], "render_fps": 4}
NO_INDEX = -1
SAME_PUZZLES = (
    "with seed= or shuffle=False, every copy under 'sync' or 'async' plays the same puzzles: "
    "leave out vectorization_mode, or seed only reset()"
)
Info = dict[str, Any]
Seeds = Sequence[int | None]


class PuzzleVectorEnv(VectorEnv[Pixels, Any, Any]):
    """An ended game is dealt anew by the next step, which ignores its action. SAME_STEP does it at once."""

    def __init__(
        self,
        num_envs: int = 1,
        *,
        puzzle: str,
        puzzles: object = None,
        solvable_only: bool = True,
        shuffle: bool = True,
        hints: bool = False,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        threads: int | None = None,
        **options: Unpack[Options],
    ) -> None:
        if render_mode not in (None, "rgb_array", "ansi"):
            raise InputError(f"render_mode must be 'rgb_array' or 'ansi', not {render_mode!r}")
        check_threads(threads)
        if (mode := AutoresetMode(autoreset_mode)) == AutoresetMode.DISABLED:
            raise InputError("autoreset_mode must be NEXT_STEP or SAME_STEP")
        self.metadata = METADATA | {"autoreset_mode": mode}
        self.num_envs = check_int("num_envs", num_envs, 1)
        self.render_mode = render_mode
        is_endless = max_episode_steps in (None, -1)
        self._most_steps = NO_LIMIT if is_endless else check_int("max_episode_steps", max_episode_steps, 1)
        self._name = puzzle
        self._hints = hints
        self._threads = threads
        kind = kind_named(puzzle)
        self.deck = Deck(puzzle, puzzles, solvable_only, shuffle, threads, options)
        self._arena = Arena(kind, self.deck, self.num_envs)
        self._steps = np.zeros(self.num_envs, np.int64)
        self._ended: np.ndarray | None = None  # None until the first reset
        maxima = np.array(kind.rules.plane_maxima, np.uint8)[:, None, None]
        self.single_observation_space = Box(0, np.broadcast_to(maxima, self._arena.shape), dtype=np.uint8)
        self.single_action_space = Discrete(4)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(self, *, seed: int | Seeds | None = None, options: Info | None = None) -> tuple[Pixels, Info]:
        options = options or {}
        for name in options.keys() - {"reset_mask", "puzzle"}:
            warnings.warn(f"reset() knows no option {name!r}, and ignores it", stacklevel=2)
        places = self._places_to_reset(options.get("reset_mask"))
        given = None if options.get("puzzle") is None else self._checked(options["puzzle"], len(places))
        own_rngs = {}
        if isinstance(seed, Sequence | np.ndarray):
            if len(seed) != self.num_envs:
                raise InputError(f"{self.num_envs} games need {self.num_envs} seeds, not {len(seed)}")
            seeds = {place: operator.index(own) for place in places if (own := seed[place]) is not None}
            own_rngs = {place: np_random(own)[0] for place, own in seeds.items()}
            seed = int(np.random.SeedSequence([*seeds.values()]).generate_state(1)[0]) if seeds else None
        super().reset(seed=seed)
        if given is not None or self.deck.is_in_order:
            own_rngs = {}
        for place, rng in own_rngs.items():
            self.deck.start_again(rng)
            self._arena.deal(np.array([place]))
        if seed is not None or self._ended is None:
            self.deck.start_again(self.np_random)
        if given is None:
            self._arena.deal(np.setdiff1d(places, [*own_rngs], assume_unique=True))
        else:
            self._arena.put(places, given, NO_INDEX)
        self._arena.settle()
        self._steps[places] = 0
        self._ended = places[:0] if self._ended is None else np.setdiff1d(self._ended, places)
        return self._arena.observe(), self._info()

    def _places_to_reset(self, mask: Any) -> Words:
        if mask is not None and (mask := np.asarray(mask)).dtype != bool:
            raise TypeError(f"reset_mask must hold booleans, not {mask.dtype}")
        if mask is not None and mask.shape != (self.num_envs,):
            raise InputError(f"reset_mask must have the shape ({self.num_envs},), not {mask.shape}")
        return np.arange(self.num_envs) if mask is None or self._ended is None else np.flatnonzero(mask)

    def _checked(self, puzzles: object, count: int) -> Packed:
        """One puzzle for all games, or one for each."""
        given = inner(KINDS[self._name].solving.as_batch(puzzles))
        if len(given) not in (1, count):
            raise InputError(f"{count} games need one puzzle each or one for all, not {len(given)}")
        if (size := given.only_size()) != (own_size := tuple(self.deck.size)):
            raise InputError(f"this environment has the size {own_size}, and the puzzle has {size}")
        return given[np.arange(count) % len(given)]

    def step(self, actions: Any) -> tuple[Pixels, np.ndarray, np.ndarray, np.ndarray, Info]:
        ended = self._after_reset()
        actions = np.asarray(actions)
        if actions.shape != (self.num_envs,) or actions.dtype.kind not in "iu" or (actions >> 2).any():
            raise InputError(f'the actions must be {self.num_envs} whole numbers from 0 to 3, for "UDLR"')
        self._arena.step(FROM_UDLR.take(actions.astype(np.intp, copy=False)), ended)
        self._steps += 1
        self._steps[ended] = 0
        terminated = self._arena.outcomes != PLAYS_ON
        truncated = (self._steps >= self._most_steps) & ~terminated
        self._ended = np.flatnonzero(terminated | truncated)
        rewards = self._arena.outcomes.astype(np.float32)
        observations = self._arena.observe()
        info = self._info()
        if len(self._ended) and self.metadata["autoreset_mode"] == AutoresetMode.SAME_STEP:
            final = _final(observations, info, terminated | truncated)
            self._arena.deal(self._ended)
            self._arena.settle()
            self._steps[self._ended] = 0
            self._ended = self._ended[:0]
            observations = self._arena.observe()
            info = self._info() | final
        return observations, rewards, terminated, truncated, info

    def render(self) -> tuple[Any, ...] | None:
        if self.render_mode is None:
            return None
        self._after_reset()
        batch = wrap(KINDS[self._name].solving.batch_type, self._arena.games.puzzles)
        return tuple(
            map(str, batch) if self.render_mode == "ansi" else getattr(fastbfs, self._name).render(batch)
        )

    def _after_reset(self) -> np.ndarray:
        if self._ended is None:
            raise ResetNeeded("call reset() first")
        return self._ended

    def _info(self) -> Info:
        info: Info = {"index": self._arena.indices.copy(), "action_mask": self._arena.action_masks()}
        if self._hints:
            info["distance"], info["move_costs"] = self._arena.hints(self._threads)
        return _with_masks(info, np.ones(self.num_envs, bool))


def _final(observations: Pixels, info: Info, has_ended: np.ndarray) -> Info:
    """What Gymnasium's own vector environments keep of the games that have just ended."""
    last_seen = np.full(len(has_ended), None, object)
    for place, observation in zip(np.flatnonzero(has_ended).tolist(), observations[has_ended], strict=True):
        last_seen[place] = observation
    last_info = {name: has_ended.copy() if name[0] == "_" else values for name, values in info.items()}
    return _with_masks({"final_obs": last_seen, "final_info": last_info}, has_ended)


def _with_masks(info: Info, is_given: np.ndarray) -> Info:
    """Beside each name, Gymnasium wants `_name`, which says which games have a value."""
    return info | {f"_{name}": is_given.copy() for name in info}


class PuzzleEnv(Env[Pixels, Any]):
    """`gymnasium.make` adds the limit on steps."""

    metadata = METADATA

    def __init__(self, **options: Any) -> None:
        if "autoreset_mode" in options:
            advice = "with 'sync' or 'async', use vector_kwargs"
            raise InputError(f"autoreset_mode is for a vector environment: {advice}")
        self._games = PuzzleVectorEnv(1, **options)
        self._known_rng: np.random.Generator | None = None
        if self._games.deck.is_in_order and _is_made_for_a_vector():
            warnings.warn(SAME_PUZZLES, stacklevel=2)
        self.observation_space = self._games.single_observation_space
        self.action_space = self._games.single_action_space
        self.render_mode = self._games.render_mode

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Pixels, Info]:
        super().reset(seed=seed)
        # The generator is new at the first reset, and after the caller has replaced it.
        if seed is None and self.np_random is not self._known_rng:
            self._games.np_random = self.np_random
            self._games.deck.start_again(self.np_random)
        self._known_rng = self.np_random
        observations, info = self._games.reset(seed=seed, options=options)
        return observations[0], _first(info)

    def step(self, action: Any) -> tuple[Pixels, float, bool, bool, Info]:
        observations, rewards, terminated, truncated, info = self._games.step([action])
        return observations[0], float(rewards[0]), bool(terminated[0]), bool(truncated[0]), _first(info)

    def render(self) -> Any:
        frames = self._games.render()
        return frames and frames[0]


def _first(info: Info) -> Info:
    without_masks = {name: values for name, values in info.items() if not name.startswith("_")}
    return {name: values[0] if values.ndim > 1 else int(values[0]) for name, values in without_masks.items()}


def _is_made_for_a_vector() -> bool:
    """Gymnasium does not tell an environment that it is one of several copies."""
    frame = inspect.currentframe()
    while frame and not frame.f_globals.get("__name__", "").startswith("gymnasium.vector."):
        frame = frame.f_back
    return frame is not None
