"""Runs jobs on a Dask cluster that shares no disk with this machine."""

from playproof.evals.batch.cluster.dispatch import run_on_cluster

__all__ = ["run_on_cluster"]
