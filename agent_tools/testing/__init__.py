"""The conformance suite: subclass `AdapterConformance` to test an adapter with pytest."""

from importlib.util import find_spec

if find_spec("pytest") is None:
    raise ImportError('The conformance suite runs on pytest. Run: pip install "playproof[testing]"')

from playproof.agent_tools.testing.example import Example
from playproof.agent_tools.testing.suite import AdapterConformance

__all__ = ["AdapterConformance", "Example"]
