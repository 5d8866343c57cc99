"""`playproof run` on Debian's own games, by pixels and OS input."""

import json
from pathlib import Path

import psutil
import pytest

from playproof.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples" / "games"


@pytest.mark.parametrize(
    ("name", "statuses"),
    [
        pytest.param(
            "supertux",
            ["observed", "verified", "unresolved-coords", "verified", "verified"],
            marks=pytest.mark.needs("Xvfb", "supertux2"),
        ),
        pytest.param(
            "openttd",
            ["observed", "assertion-failed", "verified", "verified", "verified"],
            marks=pytest.mark.needs("Xvfb", "openttd"),
        ),
    ],
)
def test_three_verified_steps_and_a_negative_one(name, statuses, capsys):
    code = main(["run", str(EXAMPLES / f"{name}.yaml"), "--json"])
    (scenario,) = json.loads(capsys.readouterr().out)["scenarios"]
    assert [step["status"] for step in scenario["steps"]] == statuses, scenario["steps"]
    assert (code, scenario["passed"]) == (0, True)
    assert not psutil.pid_exists(scenario["game"]["pid"])
