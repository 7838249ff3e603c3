import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from support import BOARD, HOPELESS

import fastbfs.envs  # noqa: F401
from fastbfs import InputError, tilt, walk

pytestmark = [pytest.mark.kernels, pytest.mark.filterwarnings("error")]
TILT, WALK = "fastbfs/Tilt-v0", "fastbfs/Walk-v0"


@pytest.mark.parametrize("name", [TILT, WALK])
@pytest.mark.parametrize("options", [{}, {"size": (12, 5), "answer": "2..3", "split": "test", "hints": True}])
def test_check_env(name, options):
    check_env(gymnasium.make(name, **options).unwrapped)


@pytest.mark.parametrize(
    ("name", "size"), [(TILT, (10, 10)), (TILT, (12, 7)), (WALK, (10, 10)), (WALK, (2, 2))]
)
def test_following_the_hints_wins_every_game_in_the_least_moves(name, size):
    envs = gymnasium.make_vec(name, num_envs=50, size=size, hints=True)
    _, info = envs.reset(seed=1)
    wins, ended = 0, np.zeros(50, bool)
    for _ in range(60):
        before = info["distance"]
        observations, rewards, terminated, truncated, info = envs.step(
            info["move_costs"].view(np.uint32).argmin(axis=1)
        )
        assert observations in envs.observation_space
        assert np.array_equal(info["distance"][~ended], before[~ended] - 1)
        assert (info["distance"][ended] > 0).all()
        assert np.array_equal(rewards, terminated) and np.array_equal(terminated, info["distance"] == 0)
        wins, ended = wins + terminated.sum(), terminated | truncated
    assert wins > 100


def test_random_tilts_follow_the_reference_and_are_reset_a_step_later():
    envs = gymnasium.make_vec(TILT, num_envs=20, max_episode_steps=6, render_mode="ansi")
    envs.reset(seed=0)
    envs.action_space.seed(0)
    steps, ended, rewarded = np.zeros(20), np.zeros(20, bool), set()
    for _ in range(60):
        before, actions = envs.render(), envs.action_space.sample()
        observations, rewards, terminated, truncated, _ = envs.step(actions)
        steps = np.where(ended, 0, steps + 1)
        assert np.array_equal(truncated, (steps == 6) & ~terminated)
        assert not (rewards[ended].any() or terminated[ended].any())
        for at in np.flatnonzero(~ended):
            red, blue = tilt.reference.replay(tilt.parse(before[at])[0], "UDLR"[actions[at]])[-1]
            assert rewards[at] == (-1 if blue is None else int(red is None)) and terminated[at] == (
                rewards[at] != 0
            )
            hole, *marbles = (tuple(np.argwhere(plane)[0]) for plane in observations[at, 1:])
            assert marbles == [red or hole, blue or hole]
        ended, rewarded = terminated | truncated, rewarded | set(rewards.tolist())
    assert rewarded == {-1, 0, 1}


def test_a_walk_shows_all_that_its_rules_depend_on():
    env = gymnasium.make(WALK, puzzles=walk.Grid(["9S45H", "X9XXX"], 9))
    first, _ = env.reset(seed=0)
    assert (first[4] == 9).all() and not first[5].any()
    same, reward, terminated, *_ = env.step(0)  # off the grid
    assert (np.array_equal(same, first), reward, terminated) == (True, 0, False)
    moved = env.step(3)[0]
    assert (moved[1, 0].tolist(), moved[2, 0].tolist(), moved[5, 0].tolist()) == (
        [9, 0, 4, 5, 0],
        [0, 0, 1, 0, 0],
        [0, 1, 0, 0, 0],
    )
    assert np.array_equal(env.step(2)[0], moved)  # straight back
    assert [env.step(3)[1:3] for _ in range(2)] == [(0, False), (1, True)]
    env.reset()
    assert env.step(1)[1:3] == (-1, True)  # a dead end


def test_seeds_and_sources():
    def dealt(seed, **options):
        envs = gymnasium.make_vec(TILT, num_envs=40, render_mode="ansi", **options)
        envs.reset(seed=seed)
        return tilt.parse("".join(envs.render()))

    assert dealt(1) == dealt(1) != dealt(2)
    assert (
        tilt.solve(dealt(1), limit=None).min()
        > 0
        > tilt.solve(dealt(1, solvable_only=False), limit=None).min()
    )
    assert set(tilt.fingerprints(dealt(1, split="test"), by="layout") % 10) == {9}
    assert set(tilt.solve(dealt(1, answer="-1,4"))) == {-1, 4}
    own = tilt.generate(5, answer=3)
    assert set(dealt(1, puzzles=own)) == set(own)
    assert set(dealt(1, solvable_only=False, start=3)) != set(dealt(1, solvable_only=False))
    envs = gymnasium.make_vec(TILT, num_envs=5, answer=3, seed=0)
    assert np.array_equal(envs.reset(seed=7)[0], own.to_planes())


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"puzzles": tilt.parse(HOPELESS)}, "can be solved"),
        ({"puzzles": tilt.parse(BOARD), "size": (5, 7)}, "contradicts"),
        ({"puzzles": tilt.concatenate([tilt.parse(BOARD), tilt.generate(9)])}, "one size"),
        ({"k": 3}, "no option"),
    ],
)
def test_bad_options(options, words):
    with pytest.raises(InputError, match=words):
        gymnasium.make_vec(TILT, num_envs=2, **options)


@pytest.mark.parametrize("actions", [[0, 4], [-1, 0], [0], [0.0, 1.0]])
def test_bad_actions(actions):
    envs = gymnasium.make_vec(TILT, num_envs=2)
    envs.reset()
    with pytest.raises(InputError):
        envs.step(actions)
