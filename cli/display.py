"""Progress and results in a terminal. Everything goes through `literal`, so nothing is read as markup."""

import sys
from collections.abc import Sequence
from typing import Self, TextIO

from rich import box
from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from playproof.evals.results import Entry, ScenarioResult, summary
from playproof.evals.runner import STOPPED, Listener
from playproof.evals.text import printable

_STYLES = {
    "passed": "green",
    "verified": "green",
    "observed": "yellow",
    "sent-unverified": "yellow",
    "failed": "bold red",
    "error": "bold red",
}
_WIDTH_IN_A_LOG = 120


class Progress(Listener):
    """A line for each verdict on stderr and, in a terminal, a spinner for the step under way."""

    def __init__(self, total: int) -> None:
        self._console = console_on(sys.stderr)
        self._live = Live(console=self._console, transient=True, refresh_per_second=8)
        self._total, self._started = total, 0

    def __enter__(self) -> Self:
        if self._console.is_interactive:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def scenario_started(self, result: ScenarioResult) -> None:
        self._started += 1
        self._line(literal(f"[{self._started}/{self._total}] ", "dim") + literal(result.name, "bold"))
        self._spin(f"starting {result.target}")

    def step_started(self, index: int, description: str) -> None:
        self._spin(description)

    def recorded(self, entry: Entry) -> None:
        number = f"{entry.index + 1:>4} " if entry.role == "step" else f"     ({entry.role}) "
        style = "magenta" if entry.want and entry.passed else _STYLES.get(entry.verdict.status, "dim")
        status = literal(entry.headline, _STYLES["failed"] if entry.failed else style)
        self._line(Text.assemble(literal(number, "dim"), status, literal(f": {entry.description}")))

    def scenario_finished(self, result: ScenarioResult) -> None:
        if result.error:
            self._line(literal(f"     {result.error.splitlines()[0]}", _STYLES["error"]))

    def _line(self, line: Text) -> None:
        self._console.print(line, soft_wrap=True)

    def _spin(self, doing: str) -> None:
        self._live.update(Spinner("line", literal(doing, "dim")))


def print_results(results: Sequence[ScenarioResult], stream: TextIO) -> None:
    console = console_on(stream)
    table = Table(box=box.SIMPLE_HEAD)
    table.add_column("Result", no_wrap=True)
    table.add_column("Scenario", overflow="fold")
    table.add_column("Steps", overflow="fold")
    table.add_column("Time", justify="right", no_wrap=True)
    for result in results:
        outcome = literal(result.outcome, _STYLES[result.outcome])
        table.add_row(outcome, literal(result.name), literal(result.tally), f"{result.seconds:.1f} s")
    console.print(table)
    for result in results:
        if not result.passed and result.error != STOPPED:
            console.print(literal(result.name, _STYLES["failed"]), soft_wrap=True)
            for line in "\n".join(result.explanation()).split("\n"):
                console.print(literal(f"  {line}"), soft_wrap=True)  # Unbroken, so that paths can be clicked.
            console.print()
    passed = all(result.passed for result in results)
    console.print(literal(f"{summary(results)}.", _STYLES["passed" if passed else "failed"]))


def console_on(stream: TextIO) -> Console:
    return Console(file=stream, highlight=False, width=None if stream.isatty() else _WIDTH_IN_A_LOG)


def literal(text: str, style: str = "") -> Text:
    return Text.assemble((printable(text), style))
