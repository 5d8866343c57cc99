"""`playproof compare`."""

import json
import sys
from argparse import Namespace
from typing import TextIO

from playproof.cli.display import console_on, literal
from playproof.evals.compare import compare
from playproof.evals.text import counted


def execute(arguments: Namespace, stdout: TextIO) -> int:
    comparison = compare(arguments.old, arguments.new)
    console = console_on(sys.stderr if arguments.json else stdout)
    for change in comparison.changes:
        style = "bold red" if change.regression else "green" if change.kind == "fixed" else "yellow"
        kind = f"regression, {change.kind}" if change.regression else change.kind
        title = (
            literal(kind, style) + literal(f": {change.name} ", "bold") + literal(f"({change.file})", "dim")
        )
        console.print(title, literal(f"  {change.message}"), sep="\n", soft_wrap=True)
    found = len(comparison.regressions)
    total = f"{counted(found, 'regression')} in the {counted(comparison.matched, 'scenario')} of both runs."
    console.print(literal("\n" * bool(comparison.changes) + total, "bold red" if found else "green"))
    if arguments.json:
        print(json.dumps(comparison.as_data(), indent=2), file=stdout)
    return 1 if found else 0
