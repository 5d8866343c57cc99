"""Many runs at once: repeats, worker processes, a cluster, and carrying on after a kill."""

from playproof.evals.batch.running import BatchListener, run_batch
from playproof.evals.batch.store import Results

__all__ = ["BatchListener", "Results", "run_batch"]
