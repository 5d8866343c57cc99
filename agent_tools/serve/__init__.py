"""One process owns a game. Agents, MCP clients and a browser join it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from playproof.agent_tools.serve.directory import SessionInfo, find_sessions
    from playproof.agent_tools.serve.server import SharedSession, share

__all__ = ["SessionInfo", "SharedSession", "find_sessions", "share"]

_MODULES = {
    "SessionInfo": "directory",
    "SharedSession": "server",
    "find_sessions": "directory",
    "share": "server",
}


def __getattr__(name: str) -> Any:
    # Only the owner needs the extra `mcp`.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
