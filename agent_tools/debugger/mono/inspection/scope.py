"""What a name means in one frame: a variable, a member, a type or a namespace."""

from collections.abc import Callable
from typing import NamedTuple

from playproof.agent_tools.debugger.mono.inspection import syntax
from playproof.agent_tools.debugger.mono.inspection.errors import (
    EvaluationError,
    NoValueError,
    UnknownNameError,
)
from playproof.agent_tools.debugger.mono.inspection.frames import Variable
from playproof.agent_tools.debugger.mono.inspection.lookup import Types
from playproof.agent_tools.debugger.mono.inspection.members import Members
from playproof.agent_tools.debugger.mono.inspection.memory import Memory
from playproof.agent_tools.debugger.mono.inspection.syntax import Name, Node
from playproof.agent_tools.debugger.mono.inspection.values import Null, Value


class Type(NamedTuple):
    id: int


class Namespace(NamedTuple):
    """A name that is nothing else. It is an error unless a type follows."""

    name: str


Meaning = Value | Type | Namespace


class Scope:
    def __init__(
        self, memory: Memory, types: Types, members: Members, variables: Callable[[], dict[str, Variable]]
    ) -> None:
        self._memory = memory
        self._types = types
        self._members = members
        self._variables = variables

    def name(self, name: Name) -> Meaning:
        if not name.type_arguments:
            variables = self._variables()
            if name.name in variables:
                return self._memory.plain(*variables[name.name])
            if f"{name.name} (1)" in variables:
                raise EvaluationError(
                    f"Several locals are called {name.name}, and this runtime does not say which is "
                    "in scope. List the variables."
                )
            for at, owner in enumerate(self._types.enclosing):
                if (found := self._members.of_type(owner, name.name, None if at else self.this)) is not None:
                    return found
            if self.this is not None and (found := self._members.of_value(self.this, name.name)) is not None:
                return found
        return self._type_or_namespace("", name)

    def _type_or_namespace(self, namespace: str, name: Name) -> Type | Namespace:
        found = self._types.in_namespace(namespace, name)
        return Type(found) if found else Namespace(f"{namespace}.{name.name}".lstrip("."))

    def member(self, target: Meaning, node: syntax.Member) -> Meaning:
        name = node.name.name
        if isinstance(target, Namespace):
            return self._type_or_namespace(target.name, node.name)
        if isinstance(target, Type):
            if (found := self._members.of_type(target.id, name)) is not None:
                return found
            if nested := self._types.nested(target.id, node.name):
                return Type(nested)
            raise self.no_member(target.id, name)
        if namesake := self._namesake(node.target, target, name):
            return self._members.of_type(namesake, name) or Null()
        if (found := self._members.of_value(target, name)) is not None:
            return found
        raise self.no_member(self._types.of(self.not_null(target, node.target, name)), name)

    def _namesake(self, node: Node, value: Value, member: str) -> int:
        """`State.Idle` means the type where a null member is also called `State`."""
        if isinstance(node, Name) and isinstance(value, Null) and value.declared:
            statics = [
                field.name for field in self._memory.metadata.fields[value.declared] if field.is_static
            ]
            return (
                value.declared if self._types.name(value.declared) == node.name and member in statics else 0
            )
        return 0

    def holds(self, name: str) -> bool:
        """Whether it is a variable or a field, so that to call it is to call a delegate."""
        fields = self._memory.metadata.fields
        return name in self._variables() or any(
            field.name == name for owner in self._types.enclosing for field in fields[owner]
        )

    @property
    def this(self) -> Value | None:
        this = self._variables().get("this")
        return self._memory.plain(*this) if this else None

    def not_null(self, value: Value, node: Node, member: str) -> Value:
        if not isinstance(value, Null):
            return value
        name = node.name if isinstance(node, syntax.Member | syntax.Call) else node
        problem = f"{name.name if isinstance(name, Name) else 'The value'} is null. Use ?. to allow that."
        raise NoValueError(problem, self._members.type_of(value.declared, member))

    def no_member(self, type_id: int, name: str, kind: str = "field or property") -> EvaluationError:
        known = self._members.names(type_id)
        if kind != "method" and name in known:
            return EvaluationError(f"{name} is a method. Call it with ().")
        hint = " Extension methods, such as LINQ's, are not supported." if kind == "method" else ""
        return UnknownNameError(f"{self._types.name(type_id)} has no {kind} {name}.{hint}", name, known)

    def unknown(self, name: str) -> EvaluationError:
        known = [
            *self._variables(),
            *(each for owner in self._types.enclosing for each in self._members.names(owner)),
        ]
        if name in known:
            return EvaluationError(f"{name} is a method. Call it with ().")
        first = name.partition(".")[0]
        return UnknownNameError(f"There is no variable, member or type {name} here.", first, known)
