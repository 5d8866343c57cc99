"""`playproof bench vision`."""

import json
import sys
from argparse import Namespace
from dataclasses import asdict
from typing import TextIO

from rich import box
from rich.progress import track
from rich.table import Table

from playproof.cli.display import console_on, literal
from playproof.evals.benchmarks.vision import Row, Trial, load_corpus, run_trials, start_peers, tabulate
from playproof.evals.text import counted, printable


def execute(arguments: Namespace, stdout: TextIO) -> int:
    corpus = load_corpus(arguments.corpus, arguments.only)
    kinds = [] if arguments.no_peers else list(dict.fromkeys(case.kind for case in corpus.cases))
    with start_peers(kinds, arguments.peers or sys.executable) as peers:
        console = console_on(sys.stderr)
        progress = track(
            run_trials(corpus, peers),
            "Measuring",
            len(corpus.cases),
            auto_refresh=False,  # A thread that redraws the bar would run within the timed calls.
            console=console,
            transient=True,
            disable=not console.is_interactive,
        )
        trials = list(progress)
    rows = tabulate(trials)
    passed = {row.met for row in rows} - {None} == {True}  # A run that judged nothing has not passed.

    for_people = sys.stderr if arguments.json else stdout
    if arguments.mistakes:
        for trial in trials:
            if trial.ours.outcome not in ("found", "absent"):
                print(printable(_describe(trial)), file=for_people)
    console_on(for_people).print(_table(rows))
    print(_summary(rows), file=for_people)
    if arguments.json:
        cases = [{**asdict(trial), "case": trial.case.model_dump()} for trial in trials]
        result = {"format": 1, "passed": passed, "rows": [asdict(row) for row in rows], "trials": cases}
        print(json.dumps(result, indent=2), file=stdout)
    return int(not passed)


def _describe(trial: Trial) -> str:
    case, answer = trial.case, trial.ours
    scale = "" if case.scale == 1 else f" at {case.scale:g}x"
    click = " Would click ({:.0f}, {:.0f}).".format(*answer.point) if answer.point else ""
    target = case.query if case.kind == "text" else case.template
    return f"{answer.outcome}: {target!r} in {case.image}{scale}.{click} {answer.note}".strip()


def _table(rows: list[Row]) -> Table:
    table = Table(box=box.SIMPLE_HEAD)
    table.add_column(overflow="fold")
    for heading in ("Cases", "Baseline", "Ours", "Faster", "Target", ""):
        table.add_column(heading, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(
            literal(f"  {row.name}" if row.detail else row.name),
            str(row.cases),
            _figure(row, row.baseline),
            _figure(row, row.ours),
            f"{row.faster:.2f}x" if row.faster else "",
            row.target,
            {True: literal("met", "green"), False: literal("MISSED", "bold red"), None: None}[row.met],
        )
    return table


def _figure(row: Row, value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:.1f} ms" if row.unit == "ms" else f"{value} ({value / row.cases:.1%})"


def _summary(rows: list[Row]) -> str:
    judged = [row.met for row in rows if row.met is not None]
    summary = f"{sum(judged)} of {counted(len(judged), 'target')} met."
    if any(row.target and row.met is None for row in rows):
        summary += " Speed is not judged without the peers."
    return summary
