"""One run of one scenario."""

from dataclasses import dataclass
from pathlib import Path

from playproof.evals.scenarios import Scenario


@dataclass(frozen=True)
class Job:
    number: int
    """Its place in the run's results, from 0."""
    scenario: Scenario
    trial: int
    folder: Path | None
    """For its frames and logs. None leaves them under the Playproof home."""
