"""Opening a session."""

from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic import ValidationError

from playproof.agent_tools.adapters import Adapter
from playproof.agent_tools.adapters.registry import find_factory
from playproof.agent_tools.core.folder import Folder
from playproof.agent_tools.core.settings import ENV_PREFIX, Settings
from playproof.agent_tools.game import Game
from playproof.graphs.errors import PlayproofError, suggest
from playproof.graphs.schema import explain


def connect(target: str | Adapter | None = None, **settings: Any) -> Game:
    """Open a session with a target, or with an adapter that you made. Closing it closes the adapter.

    `settings` are those of `Settings` and the keyword arguments of the target's factory. What is left out
    comes from `PLAYPROOF_*` variables. With no target anywhere, it is the sandbox.
    """
    return prepare(target, **settings)()


def prepare(target: str | Adapter | None = None, **settings: Any) -> Callable[[], Game]:
    """Check a target and its settings without starting anything, and give what connects to it."""
    own = {name: settings.pop(name) for name in Settings.model_fields.keys() & settings.keys()}
    if target is not None:
        own["target"] = target if isinstance(target, str) else type(target).__name__
    try:
        session = Settings(**own)
    except ValidationError as error:
        raise PlayproofError(f"A setting or {ENV_PREFIX}* variable is not valid: {explain(error)}") from error
    folder = Folder(session)

    if isinstance(target, Adapter):
        for name in settings:
            raise PlayproofError(f"There is no setting {name!r}. {suggest(name, Settings.model_fields)}")
        return partial(_open, lambda: target, session, folder)
    if target is not None and not isinstance(target, str):
        raise PlayproofError(f"A target is text or an Adapter instance, not {target!r}.")
    factory = find_factory(session.target)
    if "folder" in factory.parameters:
        settings["folder"] = folder.path
    return partial(_open, factory.prepare(settings, ENV_PREFIX), session, folder)


def _open(make_adapter: Callable[[], Adapter], settings: Settings, folder: Folder) -> Game:
    adapter = make_adapter()
    try:
        return Game(adapter, settings, folder)
    except BaseException:
        adapter.close()
        raise
