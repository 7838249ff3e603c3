"""Gymnasium environments. Importing this registers "fastbfs/Tilt-v0" and "fastbfs/Walk-v0"."""

from fastbfs.core.lazy import require

# No board of 10x10 is known that needs more than 97 tilts, and no walk there can need more than 400 steps.
for _puzzle, _steps in (("tilt", 100), ("walk", 400)):
    require("gymnasium", "rl").register(
        f"fastbfs/{_puzzle.title()}-v0",
        entry_point="fastbfs.envs.gymnasium_envs:PuzzleEnv",
        vector_entry_point="fastbfs.envs.gymnasium_envs:PuzzleVectorEnv",
        max_episode_steps=_steps,
        kwargs={"puzzle": _puzzle},
    )
