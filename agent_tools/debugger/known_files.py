"""Tells a mistyped file from one whose code has yet to run. The runtime knows of neither."""

from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from playproof.agent_tools.debugger.assemblies import scripts_matching
from playproof.agent_tools.debugger.endpoint import Endpoint
from playproof.agent_tools.debugger.paths import file_name
from playproof.agent_tools.debugger.sources import Sources

_SYMBOLS = ("*_Data/Managed/*.pdb", "Contents/Resources/Data/Managed/*.pdb")


def why_unknown(file: str, source_roots: Sequence[Path], endpoint: Endpoint) -> str | None:
    """None if the sources or a player's symbols have the file, and also if there are neither to look in."""
    roots = [*source_roots, *endpoint.source_roots]
    names, name = Sources(roots).names(), file_name(file)
    symbols = [path for each in _SYMBOLS if endpoint.project for path in Path(endpoint.project).glob(each)]
    if (
        not (roots or symbols)
        or name.lower() in map(str.lower, names)
        or any(scripts_matching(root, name) for root in roots)  # Those of packages too.
        or any(_mentions(each, name) for each in symbols)
    ):
        return None
    nearest = "".join(f" Did you mean {each}?" for each in get_close_matches(name, names, n=1))
    return (
        f"The game has no source file {name}.{nearest} "
        "If it is kept outside the project, add its folder to `source_roots`."
    )


def _mentions(symbols: Path, name: str) -> bool:
    """A portable PDB holds each part of each path as it is."""
    with suppress(OSError):
        return name.lower() in symbols.read_bytes().decode(errors="replace").lower()
    return True
