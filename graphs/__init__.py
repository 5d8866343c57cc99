"""Steps, expectations, verdicts and the verify loop. Nothing here knows an engine."""

from playproof.graphs.errors import PlayproofError
from playproof.graphs.expectations import Expectation
from playproof.graphs.steps import Step
from playproof.graphs.verdict import Status, Verdict

__all__ = ["Expectation", "PlayproofError", "Status", "Step", "Verdict"]
