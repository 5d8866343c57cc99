"""YAML in the style of the manual: one line for each key of a step."""

import json
import re
import textwrap
from collections.abc import Mapping
from typing import Any

from playproof.evals.text import printable

_WIDTH = 110
_LONGEST_COMMENT = 500
_PLAIN = re.compile(r"[A-Za-z]([\w ./+-]*\w)?", re.ASCII)
_NOT_TEXT = frozenset({"true", "false", "null", "yes", "no", "on", "off", "y", "n"})
"""In YAML 1.1 too, which editors and other tools may read the file as."""


def comment(text: str, indent: str = "") -> list[str]:
    words = textwrap.shorten(printable(text), _LONGEST_COMMENT, placeholder=" …")
    return textwrap.wrap(words, _WIDTH, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}# ")


def keys(data: Mapping[str, Any]) -> list[str]:
    return [f"{_flow(key)}: {_flow(value)}" for key, value in data.items()]


def item(data: Mapping[str, Any]) -> list[str]:
    first, *rest = keys(data)
    return [f"  - {first}", *(f"    {line}" for line in rest)]


def _flow(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"{{{', '.join(keys(value))}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_flow, value))}]"
    if isinstance(value, str) and _PLAIN.fullmatch(value) and value.lower() not in _NOT_TEXT:
        return value
    # JSON is YAML, once the characters that YAML refuses or folds are escaped.
    text = json.dumps(value, ensure_ascii=False)
    return "".join(each if each.isprintable() else json.dumps(each)[1:-1] for each in text)
