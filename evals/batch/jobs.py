"""One run of one scenario."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from playproof.evals.masking import Mask
from playproof.evals.results import ScenarioResult
from playproof.evals.runner import mask_for
from playproof.evals.scenarios import Scenario

TIMED_OUT = "The scenario timed out"
CRASHED = "The scenario crashed"
"""How the errors begin that tell of the scenario, and not of its set-up."""


@dataclass(frozen=True)
class Job:
    number: int
    """Its place in the run's results, from 0."""
    scenario: Scenario
    trial: int
    folder: Path | None
    """For its frames and logs. None leaves them under the Playproof home."""

    @property
    def mask(self) -> Mask:
        # A secret that is not set here is for the run itself to report.
        known = [name for name in self.scenario.secrets if os.environ.get(name)]
        return mask_for(replace(self.scenario, secrets=known))

    def blank(self, error: str | None = None) -> ScenarioResult:
        """Its result before any step."""
        scenario, text = self.scenario, self.mask.text
        name, target, error = text(scenario.name), text(scenario.target), error and text(error)
        return ScenarioResult(name, scenario.file, target, len(scenario.steps), error=error, trial=self.trial)
