"""`playproof run`."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import TextIO

from playproof.cli.display import Progress, print_results
from playproof.evals.reports import make_folder, results_json, write_reports
from playproof.evals.runner import run_scenarios
from playproof.evals.scenarios import InvalidScenarios, Scenario, load_scenarios
from playproof.evals.text import counted, printable


def execute(arguments: Namespace, stdout: TextIO) -> int:
    try:
        scenarios = load_scenarios(arguments.paths, arguments.target, dict(arguments.settings))
    except InvalidScenarios as error:
        print(printable(str(error)), file=sys.stderr)
        print(f"Found {counted(len(error.problems), 'problem')}. Nothing was run.", file=sys.stderr)
        if arguments.json:
            stdout.write(results_json([], error.problems))
        return 2
    return run_and_report(scenarios, arguments.out, stdout, as_json=arguments.json)


def run_and_report(scenarios: list[Scenario], out: Path | None, stdout: TextIO, *, as_json: bool) -> int:
    if out:
        make_folder(out)
    with Progress(len(scenarios)) as progress:
        results = run_scenarios(scenarios, out, progress)
    for_people = sys.stderr if as_json else stdout
    try:
        page = out and write_reports(results, out)
    finally:
        print_results(results, for_people)
        if as_json:
            stdout.write(results_json(results))
    if page:
        print(printable(f"Report: {page.absolute()}"), file=for_people)
    if any(result.error for result in results):
        return 2
    return 0 if all(result.passed for result in results) else 1
