"""A game in one caller's coordinates, so that nobody's `see` moves another's clicks."""

from copy import copy
from typing import Any, cast

from playproof.agent_tools.core.driver import Driver
from playproof.agent_tools.game import Game


def at_scale(game: Game, scale: float) -> Game:
    """It shares everything with `game` but the scale, which stays as given."""
    view = copy(game)
    for name in vars(game).keys() & vars(Game).keys():
        if callable(vars(game)[name]):  # A recorder's wrapper, which would call `game` itself.
            delattr(view, name)
    view._driver = cast("Driver", _Scaled(game._driver, scale))
    view._graph = view.graph()
    return view


class _Scaled:
    def __init__(self, driver: Driver, scale: float) -> None:
        vars(self).update(_driver=driver, scale=scale)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._driver, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name != "scale":
            setattr(self._driver, name, value)
