"""Saves what an agent did as a scenario that replays with no model."""

from playproof.evals.recording.recorder import Recorder

__all__ = ["Recorder"]
