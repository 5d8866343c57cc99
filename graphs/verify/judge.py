"""Whether an expectation was true in a run, once the controls' own changes are taken off."""

from collections.abc import Sequence
from dataclasses import dataclass

from playproof.graphs.verify.comparisons import Drift, change_holds
from playproof.graphs.verify.drift import Movement, movements, widest
from playproof.graphs.verify.reader import READS_FOR_ABSENCE, Fact, Reader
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
    """On one of them, drift left no doubt about the change."""
    held: bool = False
    was_true: bool = False
    """At any time, in this streak or before."""


class Judge:
    def __init__(
        self, reader: Reader, hold_for: float, controls: Sequence[Trace] = (), replayed: bool = False
    ) -> None:
        """`replayed` says that the controls ran over the very same moments as the runs to be judged."""
        self._reader = reader
        self._measure = Movement.replayed if replayed else Movement.estimated
        self._hold_for = 0 if all(leaf.is_event for leaf in reader.leaves) else hold_for
        self._reads = READS_FOR_ABSENCE if reader.fallible else 1
        self._movements = {leaf: movements(controls, reader.numbers[leaf]) for leaf in reader.changes}
        if not replayed:
            # A number that drifts towards a threshold crosses it just after the control as readily as in it.
            every = {
                leaf: movements(controls, slot)
                for leaf, slot in reader.numbers.items()
                if leaf not in reader.changes
            }
            self._movements |= {leaf: drifting for leaf, drifting in every.items() if drifting}
        # A number from pixels that returns to where the control had it may have been misread in between.
        self._read_before = {
            leaf: {facts[reader.numbers[leaf]] for control in controls for facts in control.facts}
            for leaf in ([] if replayed else reader.on_screen)
        }
        self.sees_drift = any(self._movements.values())
        self._last_in_control: tuple[list[Fact] | None, bool | None] = None, None

    def drifts(self, run: Trace) -> dict[str, list[float]]:
        """For each number that moves by itself, the least and most that it did so over the run."""
        moving = {leaf: self._drift(leaf, run.span) for leaf, drifting in self._movements.items() if drifting}
        return {
            str(self._reader.leaves[leaf].value): [round(amount, 6) for amount in drift.amounts()]
            for leaf, drift in moving.items()
        }

    def truth(self, run: Trace, at: int = -1, *, precisely: bool = False) -> bool | None:
        """On one sample of a run. None if it could not be read."""
        reader, facts = self._reader, run.facts[at]
        if facts == run.facts[0] and not self.sees_drift:
            return self.truth_in_control(run, at)  # Most samples are like the first, and this is quicker.
        truths = self._truths(facts)
        for leaf in self._movements:
            before, now = run.facts[0][reader.numbers[leaf]], facts[reader.numbers[leaf]]
            if before is None or now is None:
                truths[leaf] = None if leaf in reader.changes else truths[leaf]
                continue
            drift = self._drift(leaf, run.times[at])
            if leaf in reader.changes:
                in_doubt = precisely and now in self._read_before.get(leaf, ())
                holds = change_holds(reader.leaves[leaf], now - before, drift, precisely=precisely)
                truths[leaf] = holds and not in_doubt
            elif truths[leaf] and not run.facts[0][leaf]:
                truths[leaf] = drift.exceeded_by(now - before, precisely=precisely)
        return reader.combine(truths)

    def truth_in_control(self, control: Trace, at: int = -1) -> bool | None:
        """A control's own changes are what is taken off, so none of them counts as true."""
        facts = control.facts[at]
        if facts != self._last_in_control[0]:
            truths = self._truths(facts)
            for leaf in self._reader.changes:
                truths[leaf] = None if truths[leaf] is None else False
            self._last_in_control = facts, self._reader.combine(truths)
        return self._last_in_control[1]

    def starts_astray(self, run: Trace, control: Trace) -> bool:
        """A number from pixels is not where the control left it. If that is a misreading, every later
        reading would look like a change."""
        gap = max(run.origin - control.origin - control.span, control.span / 2)
        for leaf in self._reader.on_screen:
            then, now = (trace.facts[-1][self._reader.numbers[leaf]] for trace in (control, run))
            if then is None or now is None:
                continue
            if self._drift(leaf, gap).exceeded_by(now - then, precisely=True):
                return True
        return False

    def extend(self, streak: Streak, run: Trace, at: int = -1) -> Streak:
        if not self.truth(run, at):
            return Streak(was_true=streak.was_true)
        began = run.times[at] if streak.began is None else streak.began
        lasted, reads = run.times[at] - began, streak.reads + 1
        precise = streak.precise or not self.sees_drift or bool(self.truth(run, at, precisely=True))
        held = lasted >= self._hold_for - ROUNDING and reads >= self._reads
        return Streak(began, lasted, reads, precise, held, was_true=True)

    def streak(self, run: Trace) -> Streak:
        """The streak on which a run ended."""
        streak = Streak()
        for at in range(len(run.times)):
            streak = self.extend(streak, run, at)
        return streak

    def _truths(self, facts: list[Fact]) -> list[bool | None]:
        return [None if fact is None else bool(fact) for fact in facts[: len(self._reader.leaves)]]

    def _drift(self, leaf: int, elapsed: float) -> Drift:
        return widest([self._measure(movement, elapsed) for movement in self._movements.get(leaf, ())])
