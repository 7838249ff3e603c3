import copy
import functools
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from support import BOARD, HOPELESS

import fastbfs.envs  # noqa: F401
from fastbfs import InputError, tilt, walk

pytestmark = [pytest.mark.kernels, pytest.mark.filterwarnings("error")]
SAME_STEP = AutoresetMode.SAME_STEP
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


def played(envs, steps, seed):
    actions = np.random.default_rng(seed).integers(4, size=(steps, *envs.action_space.shape))
    frames = []
    for action in actions:
        observation, reward, terminated, truncated, info = envs.step(action)
        frames.append(
            (observation.tobytes(), np.asarray(reward).tolist(), np.asarray(info["index"]).tolist())
        )
        if not actions[0].shape and (terminated or truncated):
            envs.reset()
    return frames


@pytest.mark.parametrize("name", [TILT, WALK])
@pytest.mark.parametrize("make", [gymnasium.make, functools.partial(gymnasium.make_vec, num_envs=9)])
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_plays_on_alone_and_alike(name, make, duplicate):
    env = make(name, size=(6, 12), max_episode_steps=7)
    env.reset(seed=1)
    played(env, 10, 0)
    twin, other = duplicate(env), duplicate(env)
    played(other, 30, 2)
    assert played(env, 60, 1) == played(twin, 60, 1)


@pytest.mark.parametrize(("name", "kind"), [(TILT, tilt), (WALK, walk)])
def test_a_test_set_is_dealt_in_order_and_each_game_says_which_it_is(name, kind):
    own = kind.generate(40, size=(6, 6))
    solvable = np.flatnonzero(kind.difficulty(own).answers > 0).tolist()
    envs = gymnasium.make_vec(
        name, 5, puzzles=own, shuffle=False, max_episode_steps=1, autoreset_mode=SAME_STEP
    )
    (observations, info), met = envs.reset(seed=3), []
    for _ in range(9):
        assert np.array_equal(observations[:, :4], own[info["index"]].to_planes()[:, :4])
        met += info["index"].tolist()
        observations, _, _, _, info = envs.step(np.zeros(5, int))
        assert info["final_info"]["index"].tolist() == met[-5:]
    assert met == (solvable * 9)[:45]
    observations, info = gymnasium.make_vec(name, 20, size=(6, 6), seed=0).reset()
    assert info["index"].tolist() == solvable[:20]


@pytest.mark.parametrize("name", [TILT, WALK])
@pytest.mark.parametrize("mode", [SAME_STEP, AutoresetMode.NEXT_STEP])
def test_autoreset_is_that_of_gymnasiums_own_vector(name, mode):
    options = {"size": (5, 6), "seed": 4, "max_episode_steps": 5, "hints": True}
    ours = gymnasium.make_vec(name, 1, autoreset_mode=mode, **options)
    with pytest.warns(UserWarning, match="the same puzzles"):
        theirs = gymnasium.make_vec(name, 1, "sync", {"autoreset_mode": mode}, **options)
    np.testing.assert_equal(ours.reset(seed=0), theirs.reset(seed=0))
    for action in np.random.default_rng(0).integers(4, size=(80, 1)):
        got, expected = ours.step(action), theirs.step(action)
        np.testing.assert_equal(*(result[4].pop("final_obs", [None])[0] for result in (got, expected)))
        expected[3][expected[2]] = False  # ours never truncates a game that ends on its last step
        np.testing.assert_equal(got, expected)


def test_reset_takes_a_puzzle_and_warns_of_other_options():
    boards, env = tilt.generate(3), gymnasium.make(TILT)
    observation, info = env.reset(options={"puzzle": boards[1]})
    assert (observation.tolist(), info["index"]) == (boards.to_planes()[1].tolist(), -1)
    envs = gymnasium.make_vec(TILT, 3, max_episode_steps=-1)
    assert np.array_equal(envs.reset(options={"puzzle": boards})[0], boards.to_planes())
    with pytest.raises(ValueError, match="the puzzle has"):
        env.reset(options={"puzzle": tilt.generate(1, size=(5, 5))[0]})
    with pytest.warns(UserWarning, match="no option 'board'"):
        env.reset(options={"board": boards[0]})


def test_the_mask_has_the_steps_that_the_reference_allows():
    env, rng = gymnasium.make(WALK, size=(5, 5), k=13, seed=2), np.random.default_rng(0)
    for _ in range(30):
        info, moves, has_ended = env.reset()[1], "", False
        (grid,) = walk.generate(1, size=(5, 5), k=13, seed=2, start=info["index"])
        while not has_ended:
            allowed = [len(walk.reference.replay(grid, moves + move)) == len(moves) + 2 for move in "UDLR"]
            assert info["action_mask"].tolist() == allowed
            moves += "UDLR"[action := rng.choice(np.flatnonzero(allowed))]
            *_, terminated, truncated, info = env.step(action)
            has_ended = terminated or truncated


def test_a_single_environment_draws_from_a_generator_that_it_is_given():
    def first_boards(seed):
        env = gymnasium.make(TILT).unwrapped
        env.np_random = np.random.default_rng(seed)
        return [env.reset()[0].tobytes() for _ in range(3)]

    assert first_boards(1) == first_boards(1) != first_boards(2)


def test_a_reset_mask_is_of_booleans_and_resets_only_its_games():
    envs = gymnasium.make_vec("fastbfs/Tilt-v0", num_envs=4, seed=1, solvable_only=False)
    envs.reset()
    for mask, error in [([0, 0, 0, 1], TypeError), (np.array([0, 0, 0, 1]), TypeError), ([True], ValueError)]:
        with pytest.raises(error, match="reset_mask"):
            envs.reset(options={"reset_mask": mask})
    assert envs.reset(options={"reset_mask": np.arange(4) == 3})[1]["index"].tolist() == [0, 1, 2, 4]


@pytest.mark.parametrize("name", ["fastbfs/Tilt-v0", "fastbfs/Walk-v0"])
def test_a_list_of_seeds_starts_the_games_that_a_sync_vector_starts(name):
    ours, theirs = (gymnasium.make_vec(name, 4, mode) for mode in ("vector_entry_point", "sync"))
    assert np.array_equal(ours.reset(seed=[5, 9, 5, 0])[0], theirs.reset(seed=[5, 9, 5, 0])[0])
    seen = [
        envs.reset(seed=[1, 2, None, 3], options={"reset_mask": np.array([False, True, False, True])})[0]
        for envs in (ours, theirs)
    ]
    assert np.array_equal(*seen)
    later = [(ours.reset(seed=[None, 2, None, 3]), ours.reset()[0])[1] for _ in range(2)]
    assert np.array_equal(*later)
    with pytest.raises(ValueError, match="4 seeds"):
        ours.reset(seed=[1, 2])
