"""What the runs of a step show: whether the expectation held and lasted, and on what evidence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from playproof.graphs.model.expectations import Expectation
from playproof.graphs.model.steps import Step
from playproof.graphs.model.verdict import Evidence
from playproof.graphs.verify.comparisons import EPSILON, state_holds
from playproof.graphs.verify.memory import Memory
from playproof.graphs.verify.motion import (
    LASTS_FOR,
    RECURS_WITHIN,
    Habit,
    Jump,
    Split,
    is_unlike,
    jumps_of,
    replayed_change,
    split,
)
from playproof.graphs.verify.novelty import first_change
from playproof.graphs.verify.progress import Attempt, Mode
from playproof.graphs.verify.reader import READS_FOR_ABSENCE, Fact, Reader, name_of
from playproof.graphs.verify.trace import DENSE, ROUNDING
from playproof.graphs.verify.watcher import POLL_PIXELS

SETTLE = 0.6
"""Seconds for which an effect is watched before the verdict."""
PROMPT = 1 / 3
"""An effect within this time of its input, which allows for an animation, is taken for that input's."""

_IMMEDIATE = 0.06
"""About three frames."""
_LOOK_ON = 2.2
"""Seconds after which a change that has not come again is no tick of an ordinary income."""
_CHANCE = 0.025
"""The greatest risk of a coincidence that is accepted."""
_LONGEST_SEND = 0.5
"""Beyond its own duration, and as much for each ten characters that it types."""

Truth = bool | None
Level = tuple[float, float]
"""The least and the most of a number's change that is the action's doing."""


def plain_truth(reader: Reader, facts: list[Fact], first: list[Fact] | None = None) -> Truth:
    """Of one sample, with nothing taken off. Without the `first` sample, no change counts."""
    truths: list[Truth] = []
    for at, leaf in enumerate(reader.leaves):
        fact, start = facts[at], (first or facts)[at]
        if fact is None or not leaf.is_change:  # No one sample shows that a change is not the game's own.
            truths.append(None if fact is None else bool(fact) and not leaf.changes)
        else:
            truths.append(None if start is None else _is_change(leaf, (fact - start, fact - start)))
    return reader.combine(truths)


def _is_change(leaf: Expectation, level: Level) -> bool:
    low, high = level
    if leaf.changes_by is None:
        return low > EPSILON if leaf.increases else high < -EPSILON
    slack = leaf.within + EPSILON
    return low - leaf.changes_by <= slack and -slack <= high - leaf.changes_by and not low <= 0 <= high


@dataclass
class Finding:
    """What the runs show of one part of the expectation."""

    truths: list[Truth]
    onset: int | None = None
    """The sample on which the action's effect on it first shows. None if it needs none, or has none."""
    evidence: Evidence | None = None
    doubt: str = ""
    """Why there is none, as a clause."""
    look_until: float = 0
    """Its evidence needs the game to be watched until then."""
    open_until: float = 0
    """If it is false, watching until then could show that to be the game's own doing."""
    effects: list[Jump] = field(default_factory=list)
    habit: Habit | None = None
    drift: Level | None = None
    is_blurred: bool = False
    """No evidence can settle it, since its amount is not known well enough."""
    may_be_hidden: bool = False
    """It is false only because a change was taken for the game's own, on looks alone."""


@dataclass
class Outcome:
    findings: list[Finding]
    truths: list[Truth]
    began: float | None = None
    """When the expectation became true for long enough to hold."""
    lasted: bool = False
    true_since: float = 0
    until: float = 0
    """Watching can stop then, unless something changes."""

    @property
    def held(self) -> bool:
        return self.began is not None


class Judge:
    def __init__(self, step: Step, reader: Reader, attempt: Attempt, memory: Memory, mode: Mode) -> None:
        assert attempt.run is not None
        self._step, self._reader, self._attempt, self._memory = step, reader, attempt, memory
        self._run, self._has_control = attempt.run, mode != "none"
        self._paired = mode in ("exact", "inexact")
        """A control after a restore will decide, so no rhythm need be waited for."""
        self._replayed = (
            attempt.controls[0] if attempt.start and attempt.controls and self._has_control else None
        )
        self._work_times = [time - self._run.origin for work in attempt.work for time in work["times"]]
        self._hold_for = 0 if all(leaf.is_event for leaf in reader.leaves) else step.hold_for

    def outcome(self) -> Outcome:
        run, step = self._run, self._step
        if not self._reader.leaves:  # An exception may take a frame or two to be logged.
            return Outcome([], [False], until=(run.input_ended or 0) + step.hold_for)
        findings = [self._find(at, leaf) for at, leaf in enumerate(self._reader.leaves)]
        truths = [
            self._reader.combine(list(row)) for row in zip(*(it.truths for it in findings), strict=True)
        ]
        outcome = Outcome(findings, truths)
        deadline = (run.input_ended or 0) + step.timeout
        held = self._first_held(truths, float("inf") if self._attempt.late else deadline)
        awaits_control = self._paired and not self._attempt.longer_controls
        still_open = 0 if awaits_control else max(each.open_until for each in findings)
        if held is None:
            last_false = max((at for at, truth in enumerate(truths) if not truth), default=0)
            is_coming = truths[-1] and (run.times[last_false] <= deadline or self._attempt.late)
            outcome.until = max(deadline, still_open, run.span + 2 * ROUNDING if is_coming else 0)
            return outcome
        outcome.began = run.times[held]
        since = self._lasting_since(findings, held) if step.must_last else held
        if since is None:
            outcome.until = max(deadline, still_open)
            return outcome
        outcome.lasted, outcome.true_since = True, run.times[since]
        looks = (0 if self._paired else each.look_until for each in findings)
        outcome.until = max(outcome.true_since + self._settle(findings), *looks)
        return outcome

    def _first_held(self, truths: list[Truth], deadline: float) -> int | None:
        times, reads = self._run.times, READS_FOR_ABSENCE if self._reader.fallible else 1
        start = None
        for at, truth in enumerate(truths):
            start = None if not truth else at if start is None else start
            if start is None or times[max(start - 1, 0)] > deadline:
                continue
            if times[at] - times[start] >= self._hold_for - ROUNDING and at - start + 1 >= reads:
                return start
        return None

    def _lasting_since(self, findings: list[Finding], held: int) -> int | None:
        """The sample since which all that must last has been true. What cannot be read is not undone."""
        leaves, since = self._reader.leaves, None
        for at in reversed(range(held, len(self._run.times))):
            row: list[Truth] = [
                any(each.truths[held : at + 1]) and (not leaf.must_last or each.truths[at] is not False)
                for leaf, each in zip(leaves, findings, strict=True)
            ]
            if not self._reader.combine(row):
                break
            since = at
        return since

    def _settle(self, findings: list[Finding]) -> float:
        leaves = self._reader.leaves
        if not self._step.must_last or all(leaf.is_event for leaf in leaves):
            return 0
        if not any(leaf.must_last for leaf in leaves):
            return PROMPT if self._reader.by_pixels else SETTLE
        return SETTLE if all(work["ended"] for work in self._attempt.work) else LASTS_FOR

    def _find(self, at: int, leaf: Expectation) -> Finding:
        run, slot = self._run, self._reader.numbers.get(at)
        finding = Finding([None if facts[at] is None else bool(facts[at]) for facts in run.facts])
        if leaf.changes and self._has_control:
            return self._find_any_change()
        is_number = slot is not None and run.facts[0][slot] is not None
        if not self._has_control and not leaf.is_change:
            return finding
        if slot is not None and is_number and (leaf.is_change or not finding.truths[0]):
            return self._find_number(at, leaf, slot)
        if leaf.is_change:
            return Finding([None] * len(run.times))
        if not finding.truths[0] and True in finding.truths:
            self._weigh_state(finding, leaf)
        return finding

    def _find_any_change(self) -> Finding:
        run, known = self._run, () if self._replayed else self._memory.restless
        change = first_change(run, self._attempt.controls, known)
        if change is None:
            return Finding([False] * len(run.times))
        finding = Finding([at >= change.sample for at in range(len(run.times))], change.sample)
        self._weigh_timing(finding)
        if finding.evidence == "direct":
            return finding
        if change.is_doubtful and (self._reader.by_pixels or not self._replayed):
            finding.evidence, finding.is_blurred = None, True
            finding.doubt = "what changed is of a kind that also changes by itself"
        if change.may_recur:  # A slow timer is likelier to fall in the first third of a second than at once.
            watches = 1 if self._is_immediate(change.sample) else 2
            finding.look_until = run.times[change.sample] + watches * RECURS_WITHIN + DENSE
        return finding

    def _weigh_state(self, finding: Finding, leaf: Expectation) -> None:
        run, truths = self._run, finding.truths
        finding.onset = onset = truths.index(True)
        self._weigh_timing(finding)
        if finding.evidence == "direct":
            return
        reads = READS_FOR_ABSENCE if self._reader.by_pixels else 1
        comeback = [False] * reads + [True]
        if any(truths[at : at + reads + 1] == comeback for at in range(onset, len(truths))):
            finding.evidence, finding.doubt = None, "it keeps coming and going, as something that blinks does"
        elif (
            str(leaf) in self._memory.came_true
            and finding.evidence == "idle"
            and not self._is_immediate(onset)
        ):
            finding.evidence, finding.doubt = None, "it has come true by itself before"
        elif finding.evidence == "idle" and self._had_no_control and not leaf.must_last:
            # Its handlers did not account for it, so it may be a blink. What must last is followed anyway.
            finding.look_until = run.times[onset] + (_LOOK_ON if truths[-1] else RECURS_WITHIN)
        elif truths[-1] is False:
            finding.look_until = run.times[onset] + _LOOK_ON  # To tell a toast from a blink.

    @property
    def _had_no_control(self) -> bool:
        return bool(self._attempt.listeners) and self._attempt.watched < DENSE

    def _weigh_timing(self, finding: Finding) -> None:
        assert finding.onset is not None
        run, onset = self._run, finding.onset
        is_prompt = self._delay(onset) <= PROMPT + POLL_PIXELS * self._reader.by_pixels + ROUNDING
        is_covered = self._step.control_for and self._attempt.watched >= run.times[onset] + run.lag - ROUNDING
        if onset in run.inside:
            finding.evidence = "direct"
        elif onset <= run.last_before_input:
            finding.doubt = "that was just before the input was handled"
        elif self._follows_work(onset):
            finding.evidence = "traced"
        elif is_prompt or is_covered:
            finding.evidence = "idle"
        else:
            finding.doubt = "from outside, so slow an effect looks the same as a timer's"

    def _delay(self, sample: int) -> float:
        """From the end of the input, with a frame counted as a frame however long it took."""
        run, step = self._run, self._step
        sent = run.times[run.last_before_input] if not run.inside else 0
        typed = len(step.type.text or "a secret of some length") if step.type else 0
        longest = step.duration + _LONGEST_SEND * (1 + typed / 10)
        ended = run.in_frames(run.input_ended or 0)
        if step.action and step.action.needs_running_game:
            ended = min(ended, run.in_frames(sent) + longest)
        return run.in_frames(run.times[sample]) - ended

    def _is_immediate(self, sample: int) -> bool:
        return self._delay(sample) <= _IMMEDIATE and not self._reader.by_pixels

    def _follows_work(self, sample: int) -> bool:
        times = self._run.times
        return any(
            times[sample - 1] - _IMMEDIATE < time <= times[sample] + ROUNDING for time in self._work_times
        )

    def _find_number(self, at: int, leaf: Expectation, slot: int) -> Finding:
        run = self._run
        values = [facts[slot] for facts in run.facts]
        start = values[0] or 0
        parts = self._split(leaf, slot)
        if self._is_subtracted(slot):
            levels = [self._excess(slot, sample, 0) for sample in range(len(values))]
        else:
            levels = _levels(parts.effects, len(values))
        finding = Finding(self._truths(at, leaf, slot, levels), effects=parts.effects, habit=parts.habit)
        is_no_number = values[-1] is None and run.last.get(name_of(leaf)) is not None
        if is_no_number and leaf.must_last and True in finding.truths:
            finding.truths[-1] = False  # As NaN. Only what cannot be read at all is not undone.
        if values[-1] is not None and levels[-1] != (change := values[-1] - start, change):
            finding.drift = change - levels[-1][1], change - levels[-1][0]
        if True in finding.truths and self._has_control:
            self._weigh_number(finding, leaf, slot, parts, levels)
        if not finding.truths[-1]:
            with_lookalikes = (_levels([*parts.effects, each], len(values)) for each in parts.lookalikes[:10])
            finding.may_be_hidden = any(
                True in self._truths(at, leaf, slot, each) for each in with_lookalikes
            )
            if finding.may_be_hidden or (leaf.must_last and self._may_hold_ticks(leaf, parts.effects)):
                finding.open_until = min(parts.open_until, self._step.timeout + 2 * RECURS_WITHIN)
        return finding

    def _is_subtracted(self, slot: int) -> bool:
        return self._replayed is not None and bool(jumps_of(self._replayed, slot))

    def _split(self, leaf: Expectation, slot: int) -> Split:
        run, controls = self._run, self._attempt.controls
        jumps = jumps_of(run, slot)
        if not self._has_control:
            return Split(jumps)
        if self._replayed:
            own = jumps_of(self._replayed, slot)
            return Split(jumps, Habit.of(own)) if own else split([], jumps, math.inf, run.span, None)
        before, watched = [], 0.0
        if controls:
            control = controls[-1]
            # After a restore, the control's own clock says nothing of when it ran.
            watched = control.span if self._paired else max(run.origin - control.origin, control.span)
            before = jumps_of(control, slot, -watched)
        after = [jump for jump in jumps if jump.sample > run.last_before_input]
        before += [jump for jump in jumps if jump not in after and not leaf.is_on_screen]
        if any(jump.inside for jump in after):
            share = sum(jump.size for jump in after if jump.inside)
            after = [jump for jump in after if not self._is_beside_the_handler(jump, share)]
        parts = split(before, after, watched, run.span, self._memory.habits.get(str(leaf.value)))
        if (
            parts.effects
            and not before
            and after[0].size == leaf.changes_by
            and after[0].sample == parts.effects[0].sample
        ):
            parts.effects[0] = after[0]  # No tick has to be in it, if the ticks may only have begun with it.
        proven = next((it for it in parts.lookalikes if self._is_no_chance(it, parts.rate)), None)
        if proven and run.span >= min(parts.open_until, 2 * RECURS_WITHIN):
            parts.lookalikes.remove(proven)
            parts.effects = sorted([*parts.effects, proven], key=lambda jump: jump.sample)
        return parts

    def _is_beside_the_handler(self, jump: Jump, share: float) -> bool:
        """The handler made its change, and none of its work ran when this small or earlier-begun one came."""
        is_small = 2 * abs(jump.size) < abs(share)
        is_earlier_actions = self._attempt.follows_action and jump.size * share > 0
        return not jump.inside and (is_small or is_earlier_actions) and not self._follows_work(jump.sample)

    def _is_no_chance(self, jump: Jump, rate: float) -> bool:
        """A change like the game's own came so exactly with the input, or its work, that it is not one."""
        if self._follows_work(jump.sample):
            return rate * len(self._work_times) * _IMMEDIATE <= _CHANCE
        return rate * jump.end <= _CHANCE and self._is_immediate(jump.sample)

    def _excess(self, slot: int, sample: int, margin: float) -> Level:
        """The change beyond the paired control's at the same moment."""
        assert self._replayed is not None
        run, control = self._run, self._replayed
        start, value = run.facts[0][slot], run.facts[sample][slot]
        if start is None or value is None:
            return 0, 0
        low, high = replayed_change(control, slot, run.times[sample], margin)
        return value - start - high, value - start - low

    def _truths(self, at: int, leaf: Expectation, slot: int, levels: list[Level]) -> list[Truth]:
        run, start = self._run, self._run.facts[0][slot] or 0
        truths: list[Truth] = []
        reached: Level | None = None
        is_subtracted = self._is_subtracted(slot)
        for sample, (facts, level) in enumerate(zip(run.facts, levels, strict=True)):
            if (value := facts[slot]) is None:
                truths.append(None if facts[at] is None else bool(facts[at]))
            elif reached and leaf.must_last:
                # It stays true for as long as only the game itself moves the number on.
                low, high = self._excess(slot, sample, _IMMEDIATE) if is_subtracted else level
                slack = leaf.within * (1 if leaf.is_change else 2) + EPSILON
                least, most = (leaf.changes_by, leaf.changes_by) if leaf.changes_by else reached
                is_unmoved = low - most <= slack and least - high <= slack
                truths.append(
                    is_unmoved and (leaf.is_change or bool(facts[at]) or level == reached or is_subtracted)
                )
            elif leaf.is_change:
                moved = value - start
                truths.append(
                    _is_change(leaf, level) and (leaf.must_last or _is_change(leaf, (moved, moved)))
                )
            else:
                is_caused = not any(state_holds(leaf, value - each) for each in level)
                truths.append(bool(facts[at]) and is_caused)
            reached = reached or (level if truths[-1] else None)
        return truths

    def _may_hold_ticks(self, leaf: Expectation, effects: list[Jump]) -> bool:
        """Some of these changes may yet prove to be the game's own, and the rest to be what was expected."""
        apart = [jump for jump in effects if not jump.inside]
        if len(effects) != 1:
            is_undone = abs(sum(jump.size for jump in effects)) <= EPSILON
            return bool(apart) and not is_undone
        wanted = leaf.changes_by
        return bool(apart) and wanted is not None and abs(effects[0].size - wanted) <= abs(wanted)

    def _weigh_number(
        self, finding: Finding, leaf: Expectation, slot: int, parts: Split, levels: list[Level]
    ) -> None:
        run, true_at = self._run, finding.truths.index(True)
        direction = levels[true_at][0]
        moves = (at for at, (low, high) in enumerate(levels) if not low <= 0 <= high and low * direction > 0)
        finding.onset = onset = next(moves, true_at)
        self._weigh_timing(finding)
        if finding.evidence == "direct" and true_at not in run.inside:
            finding.evidence = "traced"  # The handler began it.
        is_blurred = all(
            high - low > 2 * leaf.within + EPSILON
            for (low, high), truth in zip(levels, finding.truths, strict=True)
            if truth
        )
        if leaf.changes_by is not None and is_blurred:
            finding.evidence, finding.doubt = None, "the value also moves by itself, which blurs the amount"
            finding.is_blurred = True
        elif leaf.is_on_screen and self._was_read_before(slot, run.facts[true_at][slot]):
            finding.evidence, finding.doubt = None, "the same number was read before, so OCR may have slipped"
            finding.is_blurred = True
        elif finding.evidence != "direct" and not self._replayed:
            self._weigh_against_habit(finding, leaf, parts, onset)

    def _was_read_before(self, slot: int, value: Fact) -> bool:
        earlier = [facts for control in self._attempt.controls for facts in control.facts]
        return any(facts[slot] == value for facts in [*earlier, *self._run.facts[:1]])

    def _weigh_against_habit(self, finding: Finding, leaf: Expectation, parts: Split, onset: int) -> None:
        first, *later = (jump for jump in parts.effects if jump.sample >= onset)
        known, path = parts.habit, str(leaf.value)
        if known and (known.fall or known.rise) and not known.explains(first):
            is_one_jump = not later or later[0].end - first.end > DENSE
            # Only its exact amount sets a slow jump apart from a bonus, or a counter that starts again.
            is_telling = is_one_jump and leaf.must_last
            if finding.evidence is None and onset > self._run.last_before_input and is_telling:
                finding.evidence, finding.doubt = "idle", ""
            return
        if known and not parts.open_until:
            return  # The game's own rhythm is known, and this came beside it.
        is_one_movement = bool(later) and later[0].end - first.end <= DENSE
        if later and not is_one_movement and not is_unlike(first, later):
            finding.look_until = min(parts.open_until, first.end + 2 * RECURS_WITHIN)
            if not self._is_no_chance(first, len(later) / self._run.span):
                finding.evidence, finding.doubt = (
                    None,
                    "the value went on to change in the same way by itself",
                )
        elif later and not is_one_movement:
            finding.look_until = parts.open_until if finding.evidence is None else 0
        elif is_one_movement and self._attempt.watched > DENSE:
            return  # It stood still until the input.
        elif not self._is_immediate(onset):
            is_weak = finding.evidence == "idle" and not leaf.must_last
            finding.look_until = first.end + (RECURS_WITHIN if is_weak else _LOOK_ON)
        elif known or (not leaf.must_last and self._memory.still_for.get(path, 0) < _LOOK_ON - ROUNDING):
            finding.look_until = first.end + _LOOK_ON


def _levels(effects: Sequence[Jump], samples: int) -> list[Level]:
    sizes: list[float] = [0] * samples  # Not 0.0, which would round large whole numbers.
    slacks = list(sizes)
    for jump in effects:
        sizes[jump.sample], slacks[jump.sample] = jump.size, jump.slack
    totals = zip(accumulate(sizes), accumulate(slacks), strict=True)
    return [(size - slack, size + slack) for size, slack in totals]
