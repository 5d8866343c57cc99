"""What changed between two runs."""

from playproof.evals.compare.changes import Change, Comparison, compare

__all__ = ["Change", "Comparison", "compare"]
