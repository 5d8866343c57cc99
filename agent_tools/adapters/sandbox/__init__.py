"""A small seeded game on virtual time, with faults to switch on and a ledger of what truly happened."""

from playproof.agent_tools.adapters.sandbox.adapter import Sandbox

__all__ = ["Sandbox"]
