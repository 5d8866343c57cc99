"""The results as JSON, written one scenario at a time."""

import json
from collections.abc import Sequence
from io import StringIO
from textwrap import indent
from typing import Any, TextIO

from playproof.evals.results import ScenarioResult, overview
from playproof.evals.scenarios import Problem


def write_json(results: Sequence[ScenarioResult], stream: TextIO, problems: Sequence[Problem] = ()) -> None:
    stream.write(_dumped(overview(results, problems)).removesuffix("\n}") + ',\n  "scenarios": [')
    for number, result in enumerate(results):
        stream.write((",\n" if number else "\n") + indent(_dumped(result.as_data()), "    "))
    stream.write("\n  ]\n}\n")


def results_json(results: Sequence[ScenarioResult], problems: Sequence[Problem] = ()) -> str:
    write_json(results, text := StringIO(), problems)
    return text.getvalue()


def _dumped(data: dict[str, Any]) -> str:
    return json.dumps(data, indent=2, default=str)
