"""Scenarios, their runner and its reports."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from playproof.evals.batch import BatchListener, run_batch
    from playproof.evals.recording import Recorder
    from playproof.evals.reports import write_reports
    from playproof.evals.results import ScenarioResult
    from playproof.evals.runner import run_scenarios
    from playproof.evals.scenarios import InvalidScenarios, Scenario, load_scenarios

__all__ = [
    "BatchListener",
    "InvalidScenarios",
    "Recorder",
    "Scenario",
    "ScenarioResult",
    "load_scenarios",
    "run_batch",
    "run_scenarios",
    "write_reports",
]

_MODULES = {
    "BatchListener": "batch",
    "InvalidScenarios": "scenarios",
    "Recorder": "recording",
    "Scenario": "scenarios",
    "ScenarioResult": "results",
    "load_scenarios": "scenarios",
    "run_batch": "batch",
    "run_scenarios": "runner",
    "write_reports": "reports",
}


def __getattr__(name: str) -> Any:
    # Every pytest run loads this package, for its plugin.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
