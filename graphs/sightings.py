"""The result of looking for something in an image."""

from dataclasses import dataclass, field, replace
from typing import Literal, Self

from playproof.graphs.geometry import Box, Point, scaled
from playproof.graphs.labels import MatchKind


@dataclass(frozen=True, slots=True)
class Candidate:
    center: Point | None
    box: Box | None
    """Both are None only for a listed control of a game without frames."""
    score: float
    match: MatchKind | Literal["template"]
    text: str = ""
    """The whole line or label that matched."""
    path: str = ""
    """Its path in the UI list, if it came from one."""

    def scaled(self, factor: float) -> Self:
        if self.center is None or self.box is None:
            return self
        return replace(self, center=scaled(self.center, factor), box=scaled(self.box, factor))


@dataclass(frozen=True, slots=True)
class Located:
    candidates: list[Candidate] = field(default_factory=list)
    """Exact matches, then prefixes, then the rest; equals are in reading order, which `nth` counts in."""
    seen: list[str] = field(default_factory=list)
    """On a miss by text, a sample of what was read instead."""
    best_score: float | None = None
    """For a template, the best score anywhere, even if it is below the threshold."""
    hint: str = ""
    """On a miss, what to try."""

    @property
    def equals(self) -> list[Candidate]:
        """The candidates that share the best kind of match."""
        return [each for each in self.candidates if each.match == self.candidates[0].match]

    @property
    def best(self) -> Candidate | None:
        """The one that a tap would click: None when there is none, or several are equal."""
        equals = self.equals
        return equals[0] if len(equals) == 1 else None
