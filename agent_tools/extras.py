"""How to add an optional extra to this very installation."""

import json
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, distribution


def how_to_install(extra: str) -> str:
    """The command names the source that Playproof came from, since the bare name could fetch a stranger's."""
    origin = {}
    with suppress(PackageNotFoundError, ValueError):
        origin = json.loads(distribution("playproof").read_text("direct_url.json") or "{}")
    if vcs := origin.get("vcs_info"):
        return f'Run: pip install "playproof[{extra}] @ {vcs["vcs"]}+{origin["url"]}@{vcs["commit_id"]}"'
    if "archive_info" in origin:
        return f'Run: pip install "playproof[{extra}] @ {origin["url"]}"'
    return f'In your clone of Playproof, run: pip install ".[{extra}]"'
