"""Taking the grids of a task through the searches that they wait for, in the order of routes.py.

The kernel that calls them stops at a search that lacks room, and Python then gives that one more.
"""

import dataclasses
from dataclasses import dataclass
from typing import Any

from fastbfs.jit.arrays import Ints, Spares, Words, Workspace
from fastbfs.jit.bits import has_bit, is_raised, lowest_bit
from fastbfs.jit.kernel import kernel
from fastbfs.walk.search.both_ends.tiles import Tiles, search_tiles, tiles_for
from fastbfs.walk.search.both_ends.whole import search_16, search_32, whole_spaces
from fastbfs.walk.search.detours.search import search_detours
from fastbfs.walk.search.detours.strips import Sweeps, sweeps_for
from fastbfs.walk.search.plain.search import Plain, plain_for, search_plain
from fastbfs.walk.search.plan import Plan
from fastbfs.walk.search.probe import Probe, probe_space, search_probe
from fastbfs.walk.search.routes import DETOURS, PLAIN, PROBE, TILES, WHOLE_16, WHOLE_32
from fastbfs.walk.search.task import Task

# Above this many cells, one grid can take long enough to keep Ctrl-C waiting, and gets its own workspace.
LARGE_CELLS = 2**21
KEPT_STRIPS = 2**16
KEPT_BLOCKS = 2**13
KEPT_SLOTS = LARGE_CELLS + 2**16


@dataclass(frozen=True)
class Searches(Workspace):
    sets_16: Ints
    sets_32: Words
    probe: Probe
    sweeps: Sweeps
    tiles: Tiles
    plain: Plain


SPACES = Spares(
    lambda: Searches(
        *whole_spaces(), probe_space(), sweeps_for(KEPT_STRIPS), tiles_for(KEPT_BLOCKS), plain_for(KEPT_SLOTS)
    )
)


def ready_for(plan: Plan) -> int:
    """A bit for each search that can take these grids in a borrowed workspace."""
    lacks_room = (
        (plan.strips > KEPT_STRIPS) << DETOURS
        | (plan.blocks > KEPT_BLOCKS) << TILES
        | (plan.slots > KEPT_SLOTS) << PLAIN
    )
    return ~lacks_room


def search_all(task: Task, plan: Plan, waiting: int) -> None:
    """`waiting` has a bit for each search that a grid waits for."""
    with SPACES.borrow() as space:
        capacity = len(space.plain.queue)
        while waiting := run_searches(task, waiting, ready_for(plan), space):
            search = lowest_bit(waiting)
            room: dict[str, Any] = {}
            if search == DETOURS and plan.strips > KEPT_STRIPS:
                room["sweeps"] = sweeps_for(plan.strips)
            elif search == TILES and plan.blocks > KEPT_BLOCKS:
                room["tiles"] = tiles_for(plan.blocks)
            elif search == PLAIN:  # its queue may have been too short
                capacity *= 4
                room["plain"] = plain_for(max(plan.slots, KEPT_SLOTS), capacity)
            waiting = run_searches(task, waiting, 1 << search, dataclasses.replace(space, **room))


@kernel
def run_searches(task: Task, waiting: int, ready: int, space: Searches) -> int:
    """Returns the searches that are still waited for. A search hands grids only to later ones."""
    while waiting and has_bit(ready, lowest_bit(waiting)) and not is_raised(task.cancel):
        search = lowest_bit(waiting)
        if search == WHOLE_16:
            waiting |= search_16(task, space.sets_16)
        elif search == WHOLE_32:
            waiting |= search_32(task, space.sets_32)
        elif search == PROBE:
            waiting |= search_probe(task, space.probe)
        elif search == DETOURS:
            waiting |= search_detours(task, space.sweeps)
        elif search == TILES:
            waiting |= search_tiles(task, space.tiles)
        elif search_plain(task, space.plain):
            break
        waiting ^= 1 << search
    return waiting
