"""Unity editors and players, through the package's socket."""

from playproof.agent_tools.adapters.unity.adapter import UnityAdapter

__all__ = ["UnityAdapter"]
