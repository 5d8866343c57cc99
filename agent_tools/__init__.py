"""Everything that touches a game."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from playproof.agent_tools.connection import connect
    from playproof.agent_tools.core.actors import acting_as, under_ticket
    from playproof.agent_tools.game import Game
    from playproof.agent_tools.tools import GameToolkit

__all__ = ["Game", "GameToolkit", "acting_as", "connect", "under_ticket"]

_MODULES = {
    "Game": "game",
    "GameToolkit": "tools",
    "acting_as": "core.actors",
    "connect": "connection",
    "under_ticket": "core.actors",
}


def __getattr__(name: str) -> Any:
    # LangGraph takes a second to import, which code that only needs `vision` or `adapters` should not pay.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
