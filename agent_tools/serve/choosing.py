"""Which running session, if any, has the game that a target names."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from playproof.agent_tools.connection import SESSION, connect, session_owner
from playproof.agent_tools.game import Game
from playproof.agent_tools.serve.directory import SessionInfo, find_sessions, pick_session
from playproof.agent_tools.unity_local.discovery import bridges_folder, find
from playproof.graphs.errors import PlayproofError

_UNITY = ("unity", "unity-cli", "debug")
_OTHER_START_WITHIN = 90


@contextmanager
def starting(home: Path) -> Iterator[None]:
    """Held from looking for a session until one is shared, so that a game and its debugger get one owner."""
    lock = FileLock(home / "mcp.lock")
    try:
        home.mkdir(parents=True, exist_ok=True)
        lock.acquire(_OTHER_START_WITHIN)
    except Timeout:
        raise PlayproofError(
            "Another `playproof mcp` or `playproof panel` is still connecting. Wait, or end it."
        ) from None
    except OSError as error:
        raise PlayproofError(
            f"{home} cannot be used: {error}. Set PLAYPROOF_HOME to a folder of yours."
        ) from None
    try:
        yield
    finally:
        lock.release()


def session_for(target: str | None, home: Path) -> SessionInfo | None:
    """None means that nobody has the game. With several to choose from, it lists them and picks none."""
    if target and target.partition(":")[0] == SESSION:
        return pick_session(session_owner(target), home)
    live = find_sessions(home)
    matching = _having(target, live, home) if target and live else live
    if len(matching) > 1:
        listed = ", ".join(f"{SESSION}:{each.pid} ({each.target})" for each in matching)
        raise PlayproofError(
            f"Several sessions are running. Start this command with one as --target: {listed}."
        )
    return matching[0] if matching else None


def join(session: SessionInfo, home: Path) -> Game:
    return connect(f"{SESSION}:{session.pid}", home=home)


def _having(target: str, live: Sequence[SessionInfo], home: Path) -> list[SessionInfo]:
    kind, _, name = target.partition(":")
    if kind in _UNITY:
        # One game goes by many names, and a bare `unity` may have meant another game earlier.
        with suppress(PlayproofError):
            pid = find(name or None, None, bridges_folder()).pid
            return [each for each in live if _game_pid(each, home) == pid]
    return [each for each in live if each.target == target and _means_the_same_here(each)]


def _game_pid(session: SessionInfo, home: Path) -> object:
    with suppress(PlayproofError), join(session, home) as game:
        facts = game.describe()
        return facts.get("pid") or _bridge_pid(facts.get("debug_target"))
    return None


def _bridge_pid(name: object) -> int | None:
    return find(name, None, bridges_folder()).pid if isinstance(name, str) else None


def _means_the_same_here(session: SessionInfo) -> bool:
    """`launch:./game` in another folder is another game."""
    try:
        theirs = Path(psutil.Process(session.pid).cwd())
    except psutil.Error:
        return False
    kind, _, rest = session.target.partition(":")
    names = [f"{kind.replace('.', '/')}.py", rest, *(word.strip("\"'") for word in rest.split())]
    return all(_found(name, theirs) == _found(name, Path.cwd()) for name in names if name)


def _found(name: str, folder: Path) -> str | None:
    with suppress(OSError, ValueError):
        return os.path.realpath(folder / name, strict=True)
    return None
