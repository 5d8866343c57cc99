"""Who is calling: an agent, or a person who shares its game."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import Context, ContextVar
from typing import Literal, get_args

from playproof.graphs.errors import PlayproofError

Actor = Literal["agent", "person"]
ACTORS: tuple[Actor, ...] = get_args(Actor)

_actor: ContextVar[Actor] = ContextVar("playproof_actor", default="agent")


@contextmanager
def acting_as(actor: Actor) -> Iterator[None]:
    if actor not in ACTORS:
        raise PlayproofError(f"A caller is an agent or a person, not {actor!r}.")
    token = _actor.set(actor)
    try:
        yield
    finally:
        _actor.reset(token)


def current_actor() -> Actor:
    return _actor.get()


def bare_context() -> Context:
    """Knows only who acts, which keeps a step out of its caller's checkpoints and streams."""
    context = Context()
    context.run(_actor.set, current_actor())
    return context
