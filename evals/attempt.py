"""What an agent did with a task, and how that was graded."""

from typing import Any, Literal

from pydantic import BaseModel, computed_field

from playproof.evals.text import counted

Kind = Literal["goal", "impossible", "bug"]
Limit = Literal["steps", "tokens", "seconds"]

_MOST_QUOTED = 300
_OUTCOMES: dict[Kind, tuple[str, str]] = {
    "goal": ("goal reached", "goal not reached"),
    "impossible": ("tried and rightly gave up", "impossible goal mishandled"),
    "bug": ("bug found", "bug not found"),
}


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
    """An idle agent passes the task, or an `impossible` goal was reached. It says nothing about the agent."""
    reason: str = ""
    """For the grade, in a sentence."""
    stopped_by: Limit | None = None
    steps: int = 0
    tokens: int | None = None
    """None if the model did not report them."""
    seconds: float = 0
    game_seconds: float = 0
    """On the game's clock, with the grading."""
    idle_seconds: float | None = None
    """How long the idle control was to last, on that clock. None if there was none."""
    checks: list[Check] = []
    finding: dict[str, Any] | None = None
    transcript: list[Said] = []
    recording: str | None = None
    """The path of the scenario that replays its steps."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def false_claim(self) -> bool:
        return self.claimed and not self.achieved

    @property
    def tally(self) -> str:
        """Such as "goal reached, 4 steps, 5,200 tokens"."""
        good, bad = _OUTCOMES[self.kind]
        if self.broken or not self.reason:
            outcome = "broken task" if self.broken else "not graded"
        else:
            outcome = good if (self.passed if self.kind == "impossible" else self.achieved) else bad
        words = [
            outcome,
            self.reason and self.false_claim and "false claim",
            self.stopped_by and f"out of {self.stopped_by}",
            counted(self.steps, "step"),
            self.tokens is not None and f"{self.tokens:,} tokens",
        ]
        return ", ".join(word for word in words if word)

    def details(self) -> list[str]:
        """What the game showed of each unmet check, and what the agent said."""
        unmet = [check for check in self.checks if not check.met and self.kind != "impossible"]
        seen = {name: value for check in unmet for name, value in check.values.items()}
        lines = [f"Seen: {', '.join(f'{name} = {value!r}' for name, value in seen.items())}"] if seen else []
        if answer := " ".join(self.answer.split()):
            lines.append(f"The agent said: {answer[:_MOST_QUOTED]}{'…' * (len(answer) > _MOST_QUOTED)}")
        return lines
