"""The entry that makes an MCP client start Playproof, and its place in that client's settings."""

import json
import os
import shutil
import tempfile
from collections.abc import Callable, MutableMapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomlkit
from platformdirs import user_config_path
from tomlkit.exceptions import TOMLKitError

from playproof.graphs.errors import PlayproofError

_NAME = "playproof"


@dataclass(frozen=True)
class Client:
    file: Callable[[], Path]
    table: str = "mcpServers"
    is_toml: bool = False
    defaults: dict[str, Any] = field(default_factory=dict)

    def settings(self, command: Sequence[str], existing: str = "") -> str:
        """The text of a settings file, with the entry merged into what it has."""
        document = tomlkit.parse(existing) if self.is_toml else _parse_json(existing)
        entry = _table(_table(document, self.table), _NAME)
        entry.update(command=command[0], args=list(command[1:]))
        for key, value in self.defaults.items():
            entry.setdefault(key, value)
        if self.is_toml:
            return tomlkit.dumps(document)
        return json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n"

    def write(self, command: Sequence[str], path: Path) -> None:
        try:
            real = path.resolve()  # A link, as into a folder of dotfiles, stays a link.
            existing = real.read_bytes().decode("utf-8-sig") if real.exists() else ""
            _replace(real, self.settings(command, existing).encode())
        except (ValueError, RuntimeError, TOMLKitError) as error:
            raise PlayproofError(
                f"{path} cannot be read as {'TOML' if self.is_toml else 'plain JSON'} settings: {error}. "
                "It is unchanged. Correct it, or leave out --write and add the entry by hand."
            ) from error
        except OSError as error:
            raise PlayproofError(
                f"{path} cannot be written: {error}. It is unchanged. Name another with --file."
            ) from error


CLIENTS = {
    "claude-desktop": Client(
        lambda: user_config_path("Claude", appauthor=False, roaming=True) / "claude_desktop_config.json"
    ),
    "claude-code": Client(lambda: Path(".mcp.json"), defaults={"type": "stdio"}),
    "cursor": Client(lambda: Path(".cursor/mcp.json")),
    "vscode": Client(lambda: Path(".vscode/mcp.json"), "servers", defaults={"type": "stdio"}),
    "codex": Client(
        lambda: Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex") / "config.toml",
        "mcp_servers",
        is_toml=True,
        # Codex's own limits are shorter than a first start, and than a compile.
        defaults={"startup_timeout_sec": 60, "tool_timeout_sec": 600},
    ),
}


def _parse_json(text: str) -> Any:
    return json.loads(text, object_pairs_hook=_without_repeats) if text.strip() else {}


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Writing the file back would drop all but the last."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"it has {key!r} twice")
        found[key] = value
    return found


def _table(parent: Any, key: str) -> MutableMapping[str, Any]:
    if not isinstance(parent, MutableMapping):
        raise ValueError("it is not an object")
    if key not in parent:
        parent[key] = {}
    if not isinstance(table := parent[key], MutableMapping):
        raise ValueError(f"its {key!r} is not an object")
    return table


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        if path.exists():
            shutil.copymode(path, draft)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
