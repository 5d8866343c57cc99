"""Sum trials up as the rows of a table, and hold each against its target."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Literal

from playproof.evals.benchmarks.vision.trials import REGION, Answer, Outcome, Trial

_FOUND = 97
_NEW_FRAME = {(1280, 720): ("720p", 2.5), (1920, 1080): ("1080p", 4.5)}

_Pairs = Sequence[tuple[Answer | None, Answer | None]]
"""Our answer and the baseline's, case by case."""


@dataclass(frozen=True)
class Row:
    name: str
    cases: int
    unit: Literal["cases", "ms"]
    ours: float
    baseline: float | None
    faster: float | None = None
    target: str = ""
    met: bool | None = None
    """None without a target, and for a speed without a baseline."""
    detail: bool = False
    """It shows a part of the row above."""


def tabulate(trials: Sequence[Trial]) -> list[Row]:
    """A row that no case falls under is left out."""
    text = [each for each in trials if each.case.kind == "text"]
    icons = [each for each in trials if each.case.kind == "image"]
    return [row for row in (*_text_rows(text), *_icon_rows(icons)) if row]


def _text_rows(trials: list[Trial]) -> Iterator[Row | None]:
    refused = [each for each in trials if each.ours.outcome == "refused"]
    trials = [each for each in trials if each.ours.outcome != "refused"]
    yield from _accuracy("Text", trials, most_wrong=1)
    languages = ", ".join(sorted({each.case.lang or "?" for each in refused}))
    yield _count(f"Text counted apart ({languages}): refused", _pairs(refused), "refused")
    yield _count("present and found", _pairs(refused, present=True), "found", detail=True)
    for size in sorted({each.size for each in trials}):
        label, target = _NEW_FRAME.get(size, (f"{size[0]}x{size[1]}", None))
        yield from _speeds(f"A new frame, {label}", [each for each in trials if each.size == size], target)
    yield _speed("An unchanged frame, the same query", [(each.again, each.baseline) for each in trials], 50)
    yield _speed("another query", [(each.after_another, each.baseline) for each in trials], detail=True)
    yield _speed("A {}x{} region".format(*REGION), [(each.in_region, each.baseline) for each in trials], 20)
    crops = [(each.in_region, each.baseline_on_crop) for each in trials if each.baseline_on_crop]
    yield _speed("the baseline given the crop", crops, detail=True)
    yield _count("found there", [(each.in_region, None) for each in trials], "found", detail=True)


def _icon_rows(trials: list[Trial]) -> Iterator[Row | None]:
    yield from _accuracy("Icons", trials, most_wrong=0)
    yield from _speeds("An icon search", [each for each in trials if each.ours.outcome != "refused"], 3)


def _accuracy(subject: str, trials: list[Trial], most_wrong: int) -> Iterator[Row | None]:
    yield _count(f"{subject} found", _pairs(trials, present=True), "found", at_least=_FOUND)
    tags = sorted({each.case.tag for each in trials if each.case.box})
    for tag in tags if len(tags) > 1 else ():
        tagged = [each for each in trials if each.case.tag == tag]
        yield _count(tag or "untagged", _pairs(tagged, present=True), "found", detail=True)
    yield _count(f"{subject}: would click wrongly", _pairs(trials), "wrong", at_most=most_wrong)
    # No click would follow, but an expectation would come true.
    several = _count("absent, yet several matches", _pairs(trials, present=False), "ambiguous", detail=True)
    if several and several.ours:
        yield several


def _speeds(name: str, trials: list[Trial], target: float | None) -> Iterator[Row | None]:
    yield _speed(name, _pairs(trials), target)
    yield _speed("present", _pairs(trials, present=True), detail=True)
    yield _speed("absent", _pairs(trials, present=False), detail=True)


def _pairs(trials: list[Trial], present: bool | None = None) -> _Pairs:
    return [(each.ours, each.baseline) for each in trials if present in (None, each.case.box is not None)]


def _sides(pairs: _Pairs) -> tuple[list[Answer], list[Answer]]:
    return [ours for ours, _ in pairs if ours], [theirs for ours, theirs in pairs if ours and theirs]


def _count(
    name: str,
    pairs: _Pairs,
    outcome: Outcome,
    *,
    at_least: int | None = None,
    at_most: int | None = None,
    detail: bool = False,
) -> Row | None:
    ours, theirs = _sides(pairs)
    if not ours:
        return None
    count = sum(each.outcome == outcome for each in ours)
    baseline = sum(each.outcome == outcome for each in theirs) if theirs else None
    target, met = "", None
    if at_least is not None:
        target, met = f"at least {at_least}%", 100 * count >= at_least * len(ours)
    if at_most is not None:
        target, met = f"at most {at_most}%" if at_most else "none", 100 * count <= at_most * len(ours)
    return Row(name, len(ours), "cases", count, baseline, None, target, met, detail)


def _speed(name: str, pairs: _Pairs, target: float | None = None, *, detail: bool = False) -> Row | None:
    ours, theirs = _sides(pairs)
    if not ours:
        return None
    ms = median(each.ms for each in ours)
    baseline = median(each.ms for each in theirs) if theirs else None
    faster = None if baseline is None else baseline / ms
    met = None if faster is None or target is None else faster >= target
    return Row(name, len(ours), "ms", ms, baseline, faster, f"{target:g}x" if target else "", met, detail)
