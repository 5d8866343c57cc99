"""A checked scenario, and what can be wrong with one."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from playproof.evals.text import printable
from playproof.graphs.errors import PlayproofError
from playproof.graphs.steps import Step


@dataclass(frozen=True)
class Place:
    file: str
    line: int | None = None

    def __str__(self) -> str:
        return printable(f"{self.file}:{self.line}" if self.line else self.file)


@dataclass(frozen=True)
class PlacedStep:
    step: Step
    place: Place


@dataclass(frozen=True)
class Scenario:
    """With its includes spliced in, and the target and settings that it will run on."""

    name: str
    file: str
    target: str
    steps: list[PlacedStep]
    interrupts: list[PlacedStep] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    secrets: list[str] = field(default_factory=list)
    """Names of environment variables."""


@dataclass(frozen=True)
class Problem:
    place: Place | None
    message: str

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message


class InvalidScenarios(PlayproofError):  # noqa: N818
    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(dict.fromkeys(problems))
        super().__init__("\n".join(map(str, self.problems)))


def invalid(place: Place | None, message: str) -> InvalidScenarios:
    return InvalidScenarios([Problem(place, message)])
