"""Scenes, settings and the shop: what each control does in a healthy game."""

from functools import partial
from typing import TYPE_CHECKING

from playproof.agent_tools.adapters.sandbox.items import ITEMS, ROWS_SHOWN
from playproof.agent_tools.adapters.sandbox.state import Effect

if TYPE_CHECKING:
    from playproof.agent_tools.adapters.sandbox.world import World

_TOAST, _LOAD = "toast", "load"
# Off both axes, so that a straight walk from the spawn changes nothing but the position.
_COIN_SPOTS = [(x, y) for x in (-12, -9, -6, -3, 3, 9, 12) for y in (2, 5, 8, 11)]


def load(world: "World", scene: str) -> None:
    state = world.state
    world.cancel(_LOAD)
    state.scene = scene
    state.toast = state.details = ""
    state.typing = state.hint = False
    state.motions = ()
    world.log(f"Loaded scene {scene}")
    if scene == "Castle":
        _spawn(world)


def _spawn(world: "World") -> None:
    state = world.state
    state.x = state.y = state.yaw = 0.0
    state.score, state.door_open = 0, False
    state.inventory = tuple(item for item in state.inventory if item != "Key")
    state.coins = tuple(world.random().sample(_COIN_SPOTS, 6))
    for fault in world.faults:
        fault.spawned(world)


def start_game(world: "World") -> None:
    if seconds := world.state.trickery.load_seconds:
        load(world, "Loading")
        world.after(seconds, partial(load, scene="Castle"), _LOAD)
    else:
        load(world, "Castle")


def go_back(world: "World") -> None:
    if world.state.scene not in ("Menu", "Loading"):
        load(world, "Menu")


def toast(world: "World", text: str) -> None:
    world.state.toast = text
    world.cancel(_TOAST)
    world.after(world.state.trickery.toast_seconds, _hide_toast, _TOAST, "expiry")


def announce(world: "World", text: str) -> None:
    world.log(text)
    toast(world, text)


def assign(world: "World", field: str, value: object) -> None:
    setattr(world.state, field, value)


def toggle(world: "World", field: str) -> None:
    assign(world, field, not getattr(world.state, field))


def write(world: "World", text: str) -> None:
    if world.state.typing:
        world.state.name += text


def erase(world: "World") -> None:
    if world.state.typing:
        world.state.name = world.state.name[:-1]


def submit(world: "World") -> None:
    if world.state.typing:
        world.state.typing = False
        world.log(f"Name set to {world.state.name}")


def select(world: "World", item: str) -> None:
    if item != world.state.selected:
        world.state.selected, world.state.details = item, ""


def show_details(world: "World", item: str = "") -> None:
    world.state.selected = world.state.details = item or world.state.selected


def scroll(world: "World", rows: int) -> None:
    world.state.scroll = min(max(world.state.scroll + rows, 0), len(ITEMS) - ROWS_SHOWN)


def buy(world: "World") -> None:
    state = world.state
    price = ITEMS[state.selected].price
    if price > state.gold:
        announce(world, "Not enough gold")
        return
    state.gold -= price
    state.inventory += (state.selected,)
    world.log(f"Bought {state.selected}")
    toast(world, "Purchased")


def _claim(world: "World") -> None:
    world.rig(prompt=False)
    world.state.gold += 25
    world.log("Claimed 25 gold")


def _hide_toast(world: "World") -> None:
    world.state.toast = ""


HANDLERS: dict[str, Effect] = {
    "Start Game": start_game,
    "Shop": partial(load, scene="Shop"),
    "Settings": partial(load, scene="Settings"),
    "Hint": partial(toggle, field="hint"),
    "Back": go_back,
    "Main Menu": go_back,
    "Music": partial(toggle, field="music"),
    "Volume": partial(assign, field="volume", value=1.0),
    "Hero name": partial(assign, field="typing", value=True),
    **{item: partial(select, item=item) for item in ITEMS},
    "Details": show_details,
    "Buy": buy,
    "Claim": _claim,
    "Dismiss": lambda world: world.rig(popup=False),
}
"""By label. A click on the slider or on a "Details" button also says where, which overrides these."""
