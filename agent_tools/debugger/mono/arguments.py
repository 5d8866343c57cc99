"""A request's arguments, checked as they are read."""

from typing import Any, TypeVar

from playproof.agent_tools.debugger.mono.errors import RequestError

T = TypeVar("T")
_KINDS: dict[type, str] = {str: "a string", int: "a whole number", bool: "true or false", list: "a list"}
MAX_TEXT, MAX_ITEMS = 4096, 1000


class Arguments:
    def __init__(self, values: object) -> None:
        if values is not None and not isinstance(values, dict):
            raise RequestError(f"Expected a JSON object, not {values!r:.80}.")
        self._values: dict[str, Any] = {key: each for key, each in (values or {}).items() if each is not None}

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def get(self, name: str, kind: type[T], default: T | None = None) -> T:
        """Without a default, the argument is required."""
        value = self._values.get(name, default)
        if not isinstance(value, kind) or (isinstance(value, bool) and kind is not bool):
            given = "it is missing" if value is None else f"it is {value!r:.80}"
            raise RequestError(f"`{name}` must be {_KINDS[kind]}, but {given}.")
        if isinstance(value, str) and len(value) > MAX_TEXT:
            raise RequestError(f"`{name}` is too long. The limit is {MAX_TEXT} characters.")
        if isinstance(value, list) and len(value) > MAX_ITEMS:
            raise RequestError(f"`{name}` is too long. The limit is {MAX_ITEMS} items.")
        if isinstance(value, int) and abs(value) > 2**53:
            raise RequestError(f"`{name}` is too large a number.")
        return value

    def count(self, name: str) -> int:
        if (value := self.get(name, int, 0)) < 0:
            raise RequestError(f"`{name}` must not be negative.")
        return value

    def seconds(self, name: str, default: float) -> float:
        value = self._values.get(name, default)
        if type(value) not in (int, float) or not 0 < value <= 3600:
            raise RequestError(f"`{name}` must be a number of seconds above 0 and up to 3600.")
        return float(value)

    def child(self, name: str) -> "Arguments":
        return Arguments(self._values.get(name))

    def children(self, name: str) -> list["Arguments"]:
        return [Arguments(each) for each in self.get(name, list, [])]
