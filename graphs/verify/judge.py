"""Whether an expectation was true in a run, once the controls' own changes are taken off."""

from collections.abc import Sequence
from dataclasses import dataclass

from playproof.graphs.verify.comparisons import change_holds
from playproof.graphs.verify.drift import Movement, movements, widest
from playproof.graphs.verify.reader import READS_FOR_ABSENCE, Reader
from playproof.graphs.verify.trace import Trace

ROUNDING = 1e-4
"""Sums of frame times miss round numbers by less than this."""


@dataclass
class Streak:
    """The unbroken run of true samples at the end of those seen so far."""

    began: float | None = None
    lasted: float = 0
    reads: int = 0
    precise: bool = False
    """On one of them, no amount but the expected one fitted."""
    held: bool = False
    was_true: bool = False
    """At any time, in this streak or before."""


class Judge:
    def __init__(
        self, reader: Reader, hold_for: float, controls: Sequence[Trace] = (), exact: bool = False
    ) -> None:
        self._reader = reader
        self._exact = exact
        self._hold_for = 0 if all(leaf.is_event for leaf in reader.leaves) else hold_for
        self._reads = READS_FOR_ABSENCE if reader.absence_by_ocr else 1
        self._movements = {leaf: movements(controls, leaf) for leaf in reader.changes}

    @property
    def sees_drift(self) -> bool:
        return any(self._movements.values())

    def truth(self, run: Trace, at: int = -1, *, precisely: bool = False) -> bool | None:
        """On one sample of a run. None if it could not be read."""
        facts = run.facts[at]
        truths = [None if fact is None else bool(fact) for fact in facts]
        for leaf, drifting in self._movements.items():
            before, now = run.facts[0][leaf], facts[leaf]
            if before is None or now is None:
                truths[leaf] = None
                continue
            measure = Movement.replayed if self._exact else Movement.estimated
            drift = widest([measure(movement, run.times[at]) for movement in drifting])
            truths[leaf] = change_holds(self._reader.leaves[leaf], now - before, drift, precisely=precisely)
        return self._reader.combine(truths)

    def truth_in_control(self, control: Trace, at: int = -1) -> bool | None:
        """A control's own changes are what is taken off, so none of them counts as true."""
        truths = [None if fact is None else bool(fact) for fact in control.facts[at]]
        for leaf in self._movements:
            truths[leaf] = None if truths[leaf] is None else False
        return self._reader.combine(truths)

    def extend(self, streak: Streak, run: Trace, at: int = -1) -> Streak:
        if not self.truth(run, at):
            return Streak(was_true=streak.was_true)
        began = run.times[at] if streak.began is None else streak.began
        lasted, reads = run.times[at] - began, streak.reads + 1
        precise = streak.precise or not self._movements or bool(self.truth(run, at, precisely=True))
        held = lasted >= self._hold_for - ROUNDING and reads >= self._reads
        return Streak(began, lasted, reads, precise, held, was_true=True)

    def streak(self, run: Trace) -> Streak:
        """The streak on which a run ended."""
        streak = Streak()
        for at in range(len(run.times)):
            streak = self.extend(streak, run, at)
        return streak
