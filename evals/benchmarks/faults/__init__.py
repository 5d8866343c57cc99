"""Four ways to decide that an action worked, on every fault of the sandbox, judged by its ledger."""

from playproof.evals.benchmarks.faults.cases import CASES
from playproof.evals.benchmarks.faults.schedule import schedule
from playproof.evals.benchmarks.faults.scores import Row, Scores, Target, score
from playproof.evals.benchmarks.faults.trials import CONTROLS, METHODS, Trial, run_trials

__all__ = [
    "CASES",
    "CONTROLS",
    "METHODS",
    "Row",
    "Scores",
    "Target",
    "Trial",
    "run_trials",
    "schedule",
    "score",
]
