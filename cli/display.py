"""Progress and results in a terminal. Everything goes through `literal`, so nothing is read as markup."""

import sys
from collections import Counter
from collections.abc import Sequence
from typing import Self, TextIO

from rich import box
from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from playproof.evals.reports.digest import Digest, Group
from playproof.evals.results import Entry, ScenarioResult
from playproof.evals.runner import STOPPED, Listener
from playproof.evals.text import counted, printable

_STYLES = {
    "passed": "green",
    "verified": "green",
    "observed": "yellow",
    "sent-unverified": "yellow",
    "failed": "bold red",
    "error": "bold red",
    "flaky": "yellow",
    "broken": "magenta",
}
_WIDTH_IN_A_LOG = 120
_MOST_ROWS = 30
_MOST_FAILURES = 10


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
    console, digest = console_on(stream), Digest(results)
    _print_table(console, digest.groups)
    _print_failures(console, results, digest.groups)
    if digest.runs > 1 or digest.metrics.attempts or digest.metrics.broken:
        rates = Table.grid(padding=(0, 2))
        for figure in digest.figures:
            value = literal(figure.value, _STYLES["failed"] if figure.alarming else "bold")
            rates.add_row(figure.label, value, literal(figure.note, "dim"))
        console.print(rates, "")
    console.print(literal(f"{digest.headline}.", _STYLES["passed" if digest.passed else "failed"]))


def _print_table(console: Console, groups: list[Group]) -> None:
    shown = groups
    if len(groups) > _MOST_ROWS:
        shown = [group for group in groups if group.outcome != "passed"][:_MOST_ROWS]
    table = Table(box=box.SIMPLE_HEAD)
    table.add_column("Result", no_wrap=True)
    table.add_column("Scenario", overflow="fold")
    table.add_column(
        "Trials" if any(len(group.outcomes) > 1 for group in groups) else "Steps", overflow="fold"
    )
    table.add_column("Time", justify="right", no_wrap=True)
    for group in shown:
        outcome = literal(group.outcome, _STYLES[group.outcome])
        table.add_row(outcome, literal(group.name), literal(group.brief), f"{group.seconds:.1f} s")
    for word, number in (Counter(g.outcome for g in groups) - Counter(g.outcome for g in shown)).items():
        table.add_row(
            literal(word, _STYLES[word]), literal(f"{counted(number, 'scenario')} not listed", "dim")
        )
    console.print(table)


def _print_failures(console: Console, results: Sequence[ScenarioResult], groups: list[Group]) -> None:
    """The first of each scenario."""
    waiting = {(group.file, group.name) for group in groups if group.outcome != "passed"}
    room = _MOST_FAILURES if len(groups) > _MOST_ROWS else len(groups)
    for result in results if waiting else ():
        if result.outcome == "passed" or result.error == STOPPED or (result.file, result.name) not in waiting:
            continue
        if not room:
            console.print(literal("More failures are in the reports, and in what --json prints.\n", "dim"))
            return
        waiting.remove((result.file, result.name))
        room -= 1
        trial = f", trial {result.trial + 1}" if len(results) > len(groups) else ""
        console.print(literal(result.name + trial, _STYLES["failed"]), soft_wrap=True)
        for line in "\n".join(result.explanation()).split("\n"):
            console.print(literal(f"  {line}"), soft_wrap=True)  # Unbroken, so that paths can be clicked.
        console.print()


def console_on(stream: TextIO) -> Console:
    return Console(file=stream, highlight=False, width=None if stream.isatty() else _WIDTH_IN_A_LOG)


def literal(text: str, style: str = "") -> Text:
    return Text.assemble((printable(text), style))
