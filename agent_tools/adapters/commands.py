"""A game's own tools, declared as methods of its adapter."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, get_type_hints

from pydantic import BaseModel, ValidationError, create_model
from pydantic_core import to_jsonable_python

from playproof.graphs.actions import Command
from playproof.graphs.errors import PlayproofError, suggest
from playproof.graphs.inputs import Receipt
from playproof.graphs.schema import Schema, explain

_Method = TypeVar("_Method", bound=Callable[..., Any])
_MARK = "__playproof_command__"


@dataclass(frozen=True)
class GameCommand:
    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON Schema object."""


def command(method: _Method) -> _Method:
    """Offer an adapter's method as a tool. Its signature gives the schema; its docstring, the description."""
    setattr(method, _MARK, True)
    return method


def declared_commands(adapter: object) -> list[GameCommand]:
    return [
        GameCommand(name, inspect.getdoc(method) or name, _parameters(method).model_json_schema())
        for name, method in _marked(adapter).items()
    ]


def run_command(adapter: object, call: Command) -> Receipt:
    """Call a marked method, for an adapter's `send`. It refuses by raising `PlayproofError`."""
    methods = _marked(adapter)
    if (method := methods.get(call.name)) is None:
        return Receipt("refused", f"The game has no command {call.name!r}. {suggest(call.name, methods)}")
    try:
        arguments = _parameters(method).model_validate(call.args)
    except ValidationError as error:
        return Receipt("refused", explain(error))
    try:
        return Receipt("delivered", result=to_jsonable_python(method(**dict(arguments))))
    except PlayproofError as error:
        return Receipt("refused", str(error))


def _marked(adapter: object) -> dict[str, Callable[..., Any]]:
    members = inspect.getmembers(type(adapter), lambda member: hasattr(member, _MARK))
    return {name: getattr(adapter, name) for name, _ in members}


def _parameters(method: Callable[..., Any]) -> type[BaseModel]:
    hints = get_type_hints(method, include_extras=True)
    fields: dict[str, Any] = {
        name: (hints.get(name, str), ... if parameter.default is parameter.empty else parameter.default)
        for name, parameter in inspect.signature(method).parameters.items()
    }
    return create_model(method.__name__, __base__=Schema, **fields)
