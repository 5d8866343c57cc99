"""Refusing JSON-like data that is too large or too deep, before anything recurses into it."""

from typing import Any

DEEPEST = 30
"""Less than `plain` keeps, so that nothing is accepted which that has cut short."""


def require_within(data: Any, most: int, what: str) -> None:
    """Raises `ValueError`. The size is the number of values, plus the characters of texts and keys."""
    size, level = 1, [data]
    for _ in range(DEEPEST):
        below: list[Any] = []
        for value in level:
            if isinstance(value, str):
                size += len(value)
            elif isinstance(value, dict):
                size += len(value) + sum(len(key) for key in value if isinstance(key, str))
                below += value.values()
            elif isinstance(value, list | tuple):
                size += len(value)
                below += value
            if size > most:
                raise ValueError(
                    f"{what} may have at most {most:,} characters and values. Send less at a time."
                )
        if not (level := below):
            return
    raise ValueError(f"{what} may be nested at most {DEEPEST} levels deep. Flatten it.")
