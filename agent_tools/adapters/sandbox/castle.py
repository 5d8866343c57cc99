"""The level: a hall with coins, a key and a door. X is east, y is north, and yaw turns clockwise."""

import math
from functools import partial
from typing import TYPE_CHECKING

from playproof.agent_tools.adapters.sandbox import rules
from playproof.agent_tools.adapters.sandbox.state import FPS, Motion

if TYPE_CHECKING:
    from playproof.agent_tools.adapters.sandbox.world import World

WEST, EAST, SOUTH, NORTH = -14.0, 14.0, -1.0, 12.5
KEY = (6.0, 6.0)
DOOR = (0.0, NORTH)
SPEED = 3.0
_PICK_UP_REACH = 0.8
_DOOR_REACH = 2.0


def steer(world: "World", frames: int, right: float = 0, forward: float = 0, turn: float = 0) -> None:
    """Hold a direction, as a share of full speed, and turn by some degrees in each frame."""
    if world.state.scene == "Castle":
        stride = SPEED / FPS
        world.state.motions += (Motion(frames, world.cause, right * stride, forward * stride, turn),)


def move(world: "World") -> None:
    """One frame of whatever is held."""
    state = world.state
    motions = state.motions
    state.motions = tuple(m._replace(frames_left=m.frames_left - 1) for m in motions if m.frames_left > 1)
    for motion in motions:
        world.run(partial(_stride, motion=motion), motion.cause, continuous=True)


def place(world: "World", x: float, y: float) -> None:
    """Put the player as near to a spot as the walls allow, and take what lies there."""
    state = world.state
    state.x, state.y = here = min(max(x, WEST), EAST), min(max(y, SOUTH), NORTH)
    for coin in state.coins:
        if math.dist(here, coin) < _PICK_UP_REACH:
            state.coins = tuple(other for other in state.coins if other != coin)
            state.score += 10
            world.log("Picked up a coin")
    if math.dist(here, KEY) < _PICK_UP_REACH and "Key" not in state.inventory:
        state.inventory += ("Key",)
        rules.announce(world, "Found the key")
    if state.door_open and state.y == NORTH and abs(state.x - DOOR[0]) < _DOOR_REACH:
        state.score += 100
        rules.load(world, "Results")


def jump(world: "World") -> None:
    if world.state.scene == "Castle":
        world.state.jumps += 1


def open_door(world: "World") -> None:
    state = world.state
    if state.scene != "Castle" or state.door_open or math.dist((state.x, state.y), DOOR) > _DOOR_REACH:
        return
    state.door_open = "Key" in state.inventory
    rules.announce(world, "The door opens" if state.door_open else "The door is locked")


def _stride(world: "World", motion: Motion) -> None:
    state, scale = world.state, world.time_scale
    if state.scene != "Castle":
        return
    state.yaw += motion.turn * scale
    sin, cos = math.sin(math.radians(state.yaw)), math.cos(math.radians(state.yaw))
    east, north = motion.right * cos + motion.forward * sin, motion.forward * cos - motion.right * sin
    if east or north:
        place(world, state.x + east * scale, state.y + north * scale)
