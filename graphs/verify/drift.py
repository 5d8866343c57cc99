"""What a control says about a number that moves by itself."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property, partial
from itertools import accumulate, pairwise

from playproof.graphs.verify.comparisons import Drift
from playproof.graphs.verify.trace import Trace

_SAME_MOMENT = 1e-4
_NONE = Drift()


class Movement:
    """One number over one control run."""

    def __init__(self, control: Trace, slot: int) -> None:
        samples = [(time, facts[slot]) for time, facts in zip(control.times, control.facts, strict=True)]
        self._times = [time for time, value in samples if value is not None]
        self._values = [float(value) for _, value in samples if value is not None]

    def replayed(self, elapsed: float) -> Drift:
        """After an exact restore: what the control did at that very moment."""
        if elapsed > self._times[-1] + _SAME_MOMENT:
            return self.estimated(elapsed)
        low, high = sorted(self._changes(0, elapsed))
        return Drift(lambda: (low, high), low, high)

    def estimated(self, elapsed: float) -> Drift:
        """With no exact restore: anything that the control did over any stretch of that length."""
        ratio, (fall, rise, _) = elapsed / max(self._times[-1], _SAME_MOMENT), self._extremes
        # The next stretch may differ from the last. This bounds a tick out of phase, and a fall from rest.
        growth = (1 + ratio) ** 2
        # One that was seen to turn round did so from rest, which may leave only half the control to go by.
        swing = max(rise, -fall) * ((1 + 2 * ratio) ** 2 if rise and fall else growth)
        amounts = partial(self._amounts, elapsed, ratio)
        # Every stretch longer than half the control could hold the same lone tick, and so look steady.
        return Drift(amounts, fall * growth, rise * growth, swing, trusted=ratio <= 0.5)

    @cached_property
    def _extremes(self) -> tuple[float, float, float]:
        """Its greatest fall, its greatest rise, and its greatest change from one sample to the next."""
        values = self._values
        fall = min(value - peak for value, peak in zip(values, accumulate(values, max), strict=True))
        rise = max(value - dip for value, dip in zip(values, accumulate(values, min), strict=True))
        return fall, rise, max((abs(after - before) for before, after in pairwise(values)), default=0)

    def _amounts(self, elapsed: float, ratio: float) -> tuple[float, float]:
        if ratio <= 1:
            starts = range(bisect_right(self._times, self._times[-1] - elapsed + _SAME_MOMENT))
            changes = [change for start in starts for change in self._changes(start, elapsed)]
        else:
            # Each further stretch as long as the control may hold one tick more or less than it did.
            whole, tick = self._values[-1] - self._values[0], self._extremes[2]
            changes = [(whole + error) * ratio for error in (-tick, tick)]
        return min(changes), max(changes)

    def _changes(self, start: int, elapsed: float) -> list[float]:
        """From a sample to the moment `elapsed` later, or to the samples on either side of it."""
        end = self._times[start] + elapsed
        before = max(bisect_right(self._times, end + _SAME_MOMENT) - 1, 0)
        after = min(bisect_left(self._times, end - _SAME_MOMENT), len(self._times) - 1)
        return [self._values[at] - self._values[start] for at in (before, after)]


def movements(controls: Sequence[Trace], slot: int) -> list[Movement]:
    """Empty if the number stood still in all of them."""
    moved = any(len({facts[slot] for facts in control.facts} - {None}) > 1 for control in controls)
    return [Movement(control, slot) for control in controls] if moved else []


def widest(drifts: list[Drift]) -> Drift:
    if not drifts:
        return _NONE

    def amounts() -> tuple[float, float]:
        lows, highs = zip(*(drift.amounts() for drift in drifts), strict=True)
        return min(lows), max(highs)

    return Drift(
        amounts,
        min(drift.floor for drift in drifts),
        max(drift.ceiling for drift in drifts),
        max(drift.swing for drift in drifts),
        all(drift.trusted for drift in drifts),
    )
