"""One game, and many at once, behind Gymnasium's two interfaces. docs/learning.md describes them."""

from typing import Any

import numpy as np
from gymnasium import Env
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from fastbfs.core.checks import NO_LIMIT, check_int
from fastbfs.core.cores import check_threads
from fastbfs.core.errors import InputError
from fastbfs.envs.arena import Arena
from fastbfs.envs.deck import Deck
from fastbfs.model.batch import wrap
from fastbfs.model.moves import FROM_UDLR
from fastbfs.model.packed import Pixels
from fastbfs.model.play import PLAYS_ON
from fastbfs.problems import kind_named

METADATA = {"render_modes": ["rgb_array", "ansi"], "render_fps": 4}
Info = dict[str, Any]


class PuzzleVectorEnv(VectorEnv[Pixels, Any, Any]):
    """A game that ends is dealt anew by the next step, which ignores its action."""

    def __init__(
        self,
        num_envs: int = 1,
        *,
        puzzle: str,
        puzzles: object = None,
        solvable_only: bool = True,
        hints: bool = False,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        threads: int | None = None,
        **options: Any,
    ) -> None:
        if render_mode not in (None, "rgb_array", "ansi"):
            raise InputError(f"render_mode must be 'rgb_array' or 'ansi', not {render_mode!r}")
        check_threads(threads)
        self.metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.num_envs, self.render_mode = check_int("num_envs", num_envs, 1), render_mode
        self._most_steps = (
            NO_LIMIT if max_episode_steps is None else check_int("max_episode_steps", max_episode_steps, 1)
        )
        self._kind, self._hints, self._threads = kind_named(puzzle), hints, threads
        self._deck = Deck(self._kind, puzzles, solvable_only, threads, options)
        self._arena = Arena(self._kind, self._deck, self.num_envs)
        self._steps = np.zeros(self.num_envs, np.int64)
        self._ended: np.ndarray | None = None  # None until the first reset
        plane_maxima = np.array(self._kind.RULES.plane_maxima, np.uint8)[:, None, None]
        self.single_observation_space = Box(
            0, np.broadcast_to(plane_maxima, self._arena.shape), dtype=np.uint8
        )
        self.single_action_space = Discrete(4)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Pixels, Info]:
        super().reset(seed=seed)
        chosen = (options or {}).get("reset_mask")
        if seed is not None or self._ended is None:
            self._deck.shuffle(self.np_random)
        places = np.arange(self.num_envs)
        if chosen is not None and self._ended is not None:
            places = places[chosen]
        self._arena.deal(places)
        self._steps[places] = 0
        self._ended = places[:0] if self._ended is None else np.setdiff1d(self._ended, places)
        return self._arena.observe(), self._info()

    def step(self, actions: Any) -> tuple[Pixels, np.ndarray, np.ndarray, np.ndarray, Info]:
        ended, actions = self._after_reset(), np.asarray(actions)
        if actions.shape != (self.num_envs,) or actions.dtype.kind not in "iu" or (actions >> 2).any():
            raise InputError(f'the actions must be {self.num_envs} whole numbers from 0 to 3, for "UDLR"')
        self._arena.step(FROM_UDLR.take(actions.astype(np.intp, copy=False)), ended)
        self._steps += 1
        self._steps[ended] = 0
        terminated = self._arena.outcomes != PLAYS_ON
        truncated = (self._steps >= self._most_steps) & ~terminated
        self._ended = np.flatnonzero(terminated | truncated)
        return (
            self._arena.observe(),
            self._arena.outcomes.astype(np.float32),
            terminated,
            truncated,
            self._info(),
        )

    def render(self) -> tuple[Any, ...] | None:
        if self.render_mode is None:
            return None
        self._after_reset()
        batch = wrap(self._kind.batch_type, self._arena.games.puzzles)
        return tuple(map(str, batch) if self.render_mode == "ansi" else self._kind.render(batch))

    def _after_reset(self) -> np.ndarray:
        if self._ended is None:
            raise ResetNeeded("call reset() first")
        return self._ended

    def _info(self) -> Info:
        if not self._hints:
            return {}
        (distances, costs), everywhere = self._arena.hints(self._threads), np.ones(self.num_envs, bool)
        return {
            "distance": distances,
            "_distance": everywhere,
            "move_costs": costs,
            "_move_costs": everywhere.copy(),
        }


class PuzzleEnv(Env[Pixels, Any]):
    """`gymnasium.make` adds the limit on steps."""

    metadata = METADATA

    def __init__(self, **options: Any) -> None:
        self._games = PuzzleVectorEnv(1, **options)
        self.observation_space = self._games.single_observation_space
        self.action_space = self._games.single_action_space
        self.render_mode = self._games.render_mode

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Pixels, Info]:
        super().reset(seed=seed)
        observations, info = self._games.reset(seed=seed)
        return observations[0], _first(info)

    def step(self, action: Any) -> tuple[Pixels, float, bool, bool, Info]:
        observations, rewards, terminated, truncated, info = self._games.step([action])
        return observations[0], float(rewards[0]), bool(terminated[0]), bool(truncated[0]), _first(info)

    def render(self) -> Any:
        frames = self._games.render()
        return frames and frames[0]


def _first(info: Info) -> Info:
    return {"distance": int(info["distance"][0]), "move_costs": info["move_costs"][0]} if info else {}
