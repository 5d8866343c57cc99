"""Runs a job in this process, and turns whatever it raises into its result."""

import time
import traceback

from playproof.evals.batch.jobs import CRASHED, Job
from playproof.evals.results import Entry, ScenarioResult
from playproof.evals.runner import STOPPED, Listener, run_scenario
from playproof.graphs.errors import PlayproofError


def run_guarded(job: Job, listener: Listener) -> ScenarioResult:
    """The listener hears only of steps. The start and the end are for the caller to tell."""
    result, started = job.blank(), time.monotonic()

    class Steps(Listener):
        def step_started(self, index: int, description: str) -> None:
            listener.step_started(index, description)

        def recorded(self, entry: Entry) -> None:
            result.entries.append(entry)
            listener.recorded(entry)

    try:
        result = run_scenario(job.scenario, job.folder, Steps())
    except BaseException as error:  # Anyone's adapter or agent may raise anything, or call sys.exit.
        result.error, result.seconds = job.mask.text(_explain(error)), time.monotonic() - started
    result.trial = job.trial
    return result


def _explain(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return STOPPED
    if isinstance(error, PlayproofError):
        return str(error)
    where = traceback.extract_tb(error.__traceback__)[-1]
    return f"{CRASHED}: {type(error).__name__}: {error} (raised at {where.filename}:{where.lineno})"
