"""Opening a session."""

import sys
from collections.abc import Callable, Iterable
from functools import partial
from typing import Annotated, Any, cast

from pydantic import Field, StrictBool, TypeAdapter, ValidationError

from playproof.agent_tools.adapters import Adapter
from playproof.agent_tools.adapters.registry import find_factory
from playproof.agent_tools.core.folder import Folder
from playproof.agent_tools.core.settings import ENV_PREFIX, Settings
from playproof.agent_tools.game import Game
from playproof.agent_tools.serve.extra import require_extra
from playproof.graphs.errors import PlayproofError, suggest
from playproof.graphs.schema import explain

SESSION = "session"

_Panel = Annotated[
    StrictBool | Annotated[int, Field(ge=0, le=65535)] | bool, Field(union_mode="left_to_right")
]
_GUESTS_SETTINGS = {"target", "home", "folder", "secrets", "keep_frames"}


def connect(target: str | Adapter | None = None, **settings: Any) -> Game:
    """Open a session with a target, or with an adapter that you made. Closing it closes the adapter.

    `settings` are those of `Settings` and the keyword arguments of the target's factory. What is left out
    comes from `PLAYPROOF_*` variables. With no target anywhere, it is the sandbox.

    `panel=True`, or a port, shares the session with a browser and with the target `session`.
    """
    return prepare(target, **settings)()


def prepare(target: str | Adapter | None = None, **settings: Any) -> Callable[[], Game]:
    """Check a target and its settings without starting anything, and give what connects to it."""
    port = _panel_port(settings.pop("panel", False))
    own = {name: settings.pop(name) for name in Settings.model_fields.keys() & settings.keys()}
    if target is not None:
        own["target"] = target if isinstance(target, str) else type(target).__name__
    try:
        session = Settings(**own)
    except ValidationError as error:
        raise PlayproofError(f"A setting or {ENV_PREFIX}* variable is not valid: {explain(error)}") from error
    if session.target.partition(":")[0] == SESSION and not isinstance(target, Adapter):
        _check_guests_settings([*own, *settings])
        return partial(_join, session_owner(session.target), session, port)
    if port is not None:
        require_extra()
    folder = Folder(session)

    if isinstance(target, Adapter):
        for name in settings:
            raise PlayproofError(f"There is no setting {name!r}. {suggest(name, Settings.model_fields)}")
        return partial(_open, lambda: target, session, folder, port)
    if target is not None and not isinstance(target, str):
        raise PlayproofError(f"A target is text or an Adapter instance, not {target!r}.")
    factory = find_factory(session.target)
    if "folder" in factory.parameters:
        settings["folder"] = folder.path
    return partial(_open, factory.prepare(settings, ENV_PREFIX), session, folder, port)


def session_owner(target: str) -> int | None:
    """The process that `session:PID` names."""
    if not (pid := target.partition(":")[2]):
        return None
    if not pid.isdecimal():
        raise PlayproofError(f"{target!r} names no process. Give the target as session, or session:PID.")
    return int(pid)


def _panel_port(panel: Any) -> int | None:
    if panel is False or panel is None:
        return None
    try:
        panel = TypeAdapter(_Panel).validate_python(panel)
    except ValidationError:
        raise PlayproofError(f"`panel` is true, false or a port up to 65535, not {panel!r}.") from None
    return None if panel is False else 0 if panel is True else panel


def _check_guests_settings(names: Iterable[str]) -> None:
    for name in set(names) - _GUESTS_SETTINGS:
        raise PlayproofError(f"The target session takes no setting {name!r}. Give it to the game's owner.")


def _open(make_adapter: Callable[[], Adapter], settings: Settings, folder: Folder, port: int | None) -> Game:
    adapter = make_adapter()
    try:
        if port is None:
            return Game(adapter, settings, folder)
        from playproof.agent_tools.serve.server import SharedGame

        game = SharedGame(adapter, settings, folder)
    except BaseException:
        adapter.close()
        raise
    game.open_panel(port, settings.home)
    return _announced(game)


def _join(owner: int | None, settings: Settings, port: int | None) -> Game:
    from playproof.agent_tools.serve.directory import pick_session
    from playproof.agent_tools.serve.remote import RemoteGame

    info = pick_session(owner, settings.home)
    if port and port != info.port:
        raise PlayproofError(f"The session's panel is on port {info.port}. Give `panel=True` to see it.")
    guest = cast("Game", RemoteGame(info, settings))
    return guest if port is None else _announced(guest)


def _announced(game: Game) -> Game:
    print(f"Playproof's panel: {game.panel_url}", file=sys.stderr, flush=True)
    return game
