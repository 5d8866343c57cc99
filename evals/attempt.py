"""What an agent did with a task, and how that was graded."""

from typing import Any, Literal

from pydantic import BaseModel, computed_field

Kind = Literal["goal", "impossible", "bug"]
Limit = Literal["steps", "tokens", "seconds"]


class Check(BaseModel):
    """One of a task's `success` expectations, as the game answered it."""

    expectation: str
    met: bool
    met_idle: bool | None = None
    """With an agent that did nothing. None if that was not run."""
    values: dict[str, Any] = {}


class Said(BaseModel):
    """One message of the conversation, without its images."""

    role: Literal["model", "call", "result", "note"]
    text: str


class Attempt(BaseModel):
    goal: str
    kind: Kind = "goal"
    agent: str = ""
    """The model or factory, as it was named."""
    answer: str = ""
    claimed: bool = False
    """The agent said that it was done."""
    achieved: bool = False
    """The game's state says so."""
    passed: bool = False
    broken: bool = False
    """An idle agent passes the task, so it says nothing about this one."""
    reason: str = ""
    """For the grade, in a sentence."""
    stopped_by: Limit | None = None
    steps: int = 0
    tokens: int | None = None
    """None if the model did not report them."""
    seconds: float = 0
    checks: list[Check] = []
    finding: dict[str, Any] | None = None
    transcript: list[Said] = []
    recording: str | None = None
    """The path of the scenario that replays its steps."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def false_claim(self) -> bool:
        return self.claimed and not self.achieved
