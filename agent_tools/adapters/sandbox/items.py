"""What the shop sells."""

from typing import NamedTuple


class Item(NamedTuple):
    price: int
    details: str
    """Never holds an item's name, so that each name is on screen once."""


ITEMS = {
    "Sword": Item(50, "Forged in dragon fire"),
    "Shield": Item(30, "Oak with an iron rim"),
    "Potion": Item(10, "Heals every wound"),
    "Lantern": Item(20, "Burns all night long"),
    "Amulet": Item(80, "Wards off bad luck"),
    "Crown": Item(500, "Fit for a monarch"),
}
ROWS_SHOWN = 4
