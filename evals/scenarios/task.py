"""The keys that make a scenario a task for an agent."""

import re
from typing import Annotated, Any, Self, TypeVar

from pydantic import BeforeValidator, Field, model_validator

from playproof.graphs.schema import Schema, Seconds, Words
from playproof.graphs.verdict import Status

_T = TypeVar("_T")


def _listed(given: Any) -> Any:
    return given if isinstance(given, list) else [given]


OneOrMore = Annotated[list[_T], BeforeValidator(_listed), Field(min_length=1)]
_Count = Annotated[int, Field(strict=True, ge=1)]


class Budget(Schema):
    steps: _Count = 30
    tokens: _Count | None = None
    seconds: Annotated[Seconds, Field(gt=0)] = 300
    """On the wall clock."""


class Encounter(Schema):
    """What one of the agent's actions must have been. With no keys, any input that the game got."""

    control: OneOrMore[Words] | None = None
    status: OneOrMore[Status] | None = None

    def __str__(self) -> str:
        on = f" on {' or '.join(map(repr, self.control))}" if self.control else ""
        ending = f" that ended as {' or '.join(self.status)}" if self.status else ""
        return f"action{on}{ending}" if on or ending else "input that reached the game"


class Bug(Encounter):
    summary: Words
    """What a good report says. Only the reference agent is told."""
    words: OneOrMore[OneOrMore[Words]]
    """A report needs one from each list."""

    @model_validator(mode="after")
    def _can_be_found(self) -> Self:
        if not (self.control or self.status):
            raise ValueError("say how an agent runs into the bug: give `control`, `status` or both")
        if missing := self.missing_from(self.summary):
            raise ValueError(f"`summary` must itself name the bug, but it lacks {missing}")
        return self

    def missing_from(self, report: str) -> str:
        """The first of `words` that a report lacks, or nothing if it names the bug."""
        text = " ".join(report.replace("\u2019", "'").split())
        for choices in self.words:
            if not any(re.search(rf"(?<!\w){re.escape(each)}", text, re.IGNORECASE) for each in choices):
                return " or ".join(map(repr, choices))
        return ""
