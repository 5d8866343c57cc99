"""Scenario files: finding, reading and checking them."""

from playproof.evals.scenarios.loader import load_scenarios
from playproof.evals.scenarios.model import InvalidScenarios, Place, PlacedStep, Problem, Scenario, Task

__all__ = ["InvalidScenarios", "Place", "PlacedStep", "Problem", "Scenario", "Task", "load_scenarios"]
