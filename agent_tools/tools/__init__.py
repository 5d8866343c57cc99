"""LangChain tools for a game."""

from playproof.agent_tools.tools.toolkit import GameToolkit

__all__ = ["GameToolkit"]
