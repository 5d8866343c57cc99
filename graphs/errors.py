"""The one exception that Playproof raises on purpose, and the wording of validation errors."""

from collections.abc import Iterable
from difflib import get_close_matches


class PlayproofError(Exception):
    """Something that the user can put right. The message names the cause and the fix."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or all of them when none is near."""
    by_lower_case = {name.lower(): name for name in known}
    if near := get_close_matches(word.lower(), by_lower_case, n=1):
        return f"Did you mean {by_lower_case[near[0]]!r}?"
    names = sorted(by_lower_case.values())
    return f"Use one of: {', '.join(names)}." if names else "None is known."
