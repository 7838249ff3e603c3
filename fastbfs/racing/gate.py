"""The gate: whether a solver has become slower than in a saved run, by more than is allowed."""

import math
import statistics
from collections.abc import Callable, Sequence
from typing import NamedTuple

from fastbfs.racing import saved_runs
from fastbfs.racing.measure import Entry, Result
from fastbfs.racing.rivals import KERNELS, PROGRAM
from fastbfs.racing.saved_runs import Change, Saved
from fastbfs.racing.timing import Samples, rounded

PASSES, FAILS, CANNOT_TELL = range(3)  # as the command's exit codes
MOST_RETAKES = 2
LEAST_START_UP_GROWTH = 0.05  # seconds


class Finding(NamedTuple):
    verdict: int
    message: str
    retake: str | None = None  # the workload, if more rounds may change the verdict


class Gate(NamedTuple):
    saved: dict[str, Saved]
    percent: float
    has_rivals: bool  # if not, it judges fastbfs on one thread

    def findings(self, results: Sequence[Result]) -> list[Finding]:
        """All that there is to say. Something that cannot be judged is never a pass."""
        role = PROGRAM if self.has_rivals else KERNELS
        changes = saved_runs.changes(self.saved, results)
        judged = [one for one in changes if one.entry.role == role and one.entry.threads == 1]
        if not judged:
            return [
                Finding(CANNOT_TELL, "the gate has nothing to judge: no solver was timed on these workloads")
            ]
        each = (
            finding for change in judged for finding in (self._of_rate(change), self._of_start_up(change))
        )
        return list(filter(None, each))

    def settled(self, results: Sequence[Result], measure_again: Callable[[str], Result]) -> list[Result]:
        """The results, with more rounds of each workload that is in doubt."""
        for _ in range(MOST_RETAKES):
            in_doubt = {finding.retake for finding in self.findings(results)}
            results = [
                _joined(one, measure_again(one.name)) if one.name in in_doubt else one for one in results
            ]
        return list(results)

    def _of_rate(self, change: Change) -> Finding | None:
        if change.uncertainty == math.inf:
            cause = change.obstacle or "each run needs two rounds or more"
            return Finding(CANNOT_TELL, f"the gate cannot judge {change.name}: {cause}")
        allowed = 1 + self.percent / 100
        words = f"{change.name} is {saved_runs.in_words(change)}"
        if change.is_surely_slower(self.percent):
            return Finding(FAILS, f"too slow: {words}")
        if change.ratio <= allowed:
            return None
        if not change.is_relative and change.ratio / change.machine_ratio <= allowed:
            message = f"{words}, but the machine itself is {rounded(change.machine_ratio)}x slower"
            return Finding(PASSES, message, change.workload)
        advice = "give more rounds to both runs, race the textbook C in both, or use a quieter machine"
        return Finding(
            CANNOT_TELL, f"the gate cannot tell whether it is too slow: {words}; {advice}", change.workload
        )

    def _of_start_up(self, change: Change) -> Finding | None:
        before = change.start_up_before
        now = change.entry.start_up
        if now is None or change.obstacle:
            return None
        if before is None:
            return Finding(
                PASSES, f"the start-up of {change.name} is not judged: the saved run does not have it"
            )
        expected = before * max(change.machine_ratio, 1)
        if now - expected <= LEAST_START_UP_GROWTH or now <= expected * (1 + self.percent / 100):
            return None
        times = f"{rounded(1000 * before, 2)} ms to {rounded(1000 * now, 2)} ms"
        return Finding(FAILS, f"too slow: the start-up of {change.name} went from {times}", change.workload)


def verdict_of(findings: Sequence[Finding]) -> int:
    verdicts = {finding.verdict for finding in findings}
    return FAILS if FAILS in verdicts else max(verdicts, default=PASSES)


def _joined(result: Result, more: Result) -> Result:
    """Both as one, with all their rounds."""
    textbook = result.textbook_search and more.textbook_search
    return result._replace(
        kernels=list(map(_joined_entries, result.kernels, more.kernels)),
        others=list(map(_joined_entries, result.others, more.others)),
        textbook_search=_all_of(result.textbook_search, more.textbook_search) if textbook else None,
    )


def _joined_entries(entry: Entry, more: Entry) -> Entry:
    if not entry.samples.values or not more.samples.values:
        return more if more.fault else entry
    joined = entry._replace(samples=_all_of(entry.samples, more.samples))
    if entry.start_up is not None and more.start_up is not None:  # noise only ever adds to it
        joined = joined._replace(start_up=min(entry.start_up, more.start_up))
    if entry.machine_seconds and more.machine_seconds:
        each_round = [one.machine_seconds or 0 for one in (entry, more) for _ in one.samples.values]
        joined = joined._replace(machine_seconds=statistics.geometric_mean(each_round))
    return joined


def _all_of(*samples: Samples | None) -> Samples:
    return Samples([value for own in samples if own for value in own.values])
