"""Turns inputs into a page's mouse, touch and key events. No real pointer moves."""

import asyncio
import time
import unicodedata
from collections.abc import AsyncIterator, Awaitable, Iterable
from contextlib import suppress
from typing import TypeVar

from playwright.async_api import Error

from playproof.agent_tools.adapters.browser.chromium import cause
from playproof.agent_tools.adapters.browser.controls import Setter, scan
from playproof.agent_tools.adapters.browser.keyboard import modifier_bits, set_key, type_character
from playproof.agent_tools.adapters.browser.tabs import BlockedError, Tab, Tabs
from playproof.graphs.model.actions import Click, Drag, Key, Look, Move, Release, Scroll, Set, Type, Wait
from playproof.graphs.model.errors import TimedOutError
from playproof.graphs.model.geometry import Point
from playproof.graphs.model.holds import BUTTONS, leaves_down, pressed_by, released_by
from playproof.graphs.model.inputs import Aim, Input, Receipt, Running
from playproof.graphs.model.observations import Control

_T = TypeVar("_T")

INPUTS = frozenset({"click", "move", "drag", "scroll", "look", "key", "release", "type", "set", "sequence"})

_FINGER = "finger"
_FRAME = 1 / 60
_NOTCH = 100
_EVENT_SECONDS = 20.0
_SET_MILLISECONDS = 2000
_AFTER_A_FRAME = """() => new Promise(done => {
  requestAnimationFrame(() => setTimeout(done, 17));
  setTimeout(done, 1000);
})"""


class RefusedError(Exception):
    pass


class Hands:
    def __init__(self, tabs: Tabs) -> None:
        self._tabs = tabs
        self.held: set[str] = set()
        """What steps have asked to leave down."""
        self._down: dict[str, Tab] = {}
        """All that is down, and where. A dialog may open before a key can come up."""
        self._running = Running()
        self._has_scrolled = False

    async def perform(self, input: Input) -> Receipt:
        self._running, self._has_scrolled = input.running, False
        parts = list(input.parts())
        for part in parts:
            if isinstance(part.action, Type) and not all(map(_can_be_typed, _text(part.action))):
                return Receipt("refused", "the text holds a control character; press such keys with `key`")
        held = set(self.held)
        try:
            for part in parts:
                await self._perform_part(part)
        except RefusedError as refusal:  # Only for a listed control, which a sequence never aims at.
            return Receipt("refused", str(refusal))
        except BaseException:
            self.held &= held
            await self._lift()
            raise
        return Receipt(extra={"scrolled_into_view": True} if self._has_scrolled else {})

    async def let_go(self) -> None:
        self.held.clear()
        await self._lift()

    async def _perform_part(self, part: Input) -> None:
        tab, action = self._tabs.front, part.action
        self._running.stop_if_cancelled()
        await self._lift()
        if isinstance(action, Wait):
            await self._pause(action.seconds)
        elif isinstance(action, Release):
            self.held.difference_update(released_by(action, self.held))
        elif dialog := tab.dialog:
            answer = dialog.take(action, part.aims[0].point if part.aims else None, tab.size)
            if await asyncio.wait_for(answer, _EVENT_SECONDS) and tab.dialog is dialog:
                tab.show_dialog(None)  # Now, so that the key that opened it can come up.
        else:
            with suppress(BlockedError):  # The gesture opened a dialog or closed its tab, and ends there.
                await self._gesture(tab, part)
            if leaves_down(action):
                self.held.update(name for name in pressed_by(action) if name in self._down)
        await self._lift()

    async def _gesture(self, tab: Tab, part: Input) -> None:
        action = part.action
        if isinstance(action, Set):
            await self._set(tab, action, part.aims[0])
            return
        points = await self._approach(tab, part)
        await self._press(tab, getattr(action, "keys", ()))
        match action:
            case Click():
                await self._click(tab, action, points[0])
            case Drag():
                await self._drag(tab, action, *points)
            case Scroll():
                await self._scroll(tab, action)
            case Look():
                x, y = await self._pointer(tab)
                await self._glide(tab, (x, y), (x + action.by[0], y + action.by[1]), action.seconds)
            case Key():
                await self._pause(action.hold)
            case Type():
                await self._type(tab, action, points)

    async def _approach(self, tab: Tab, part: Input) -> list[Point]:
        """Finds a gesture's points, and brings the mouse to the first."""
        action = part.action
        if isinstance(action, Drag) and any(aim.control and aim.control.out_of_view for aim in part.aims):
            raise RefusedError("an end of the drag is out of view; scroll until both show")
        points = [await self._reach(tab, aim) for aim in part.aims]
        if points and not getattr(action, "touch", False):
            await self._point_at(tab, points[0])
            if not isinstance(action, Move):
                await self._let_it_see(tab)
        return points

    async def _click(self, tab: Tab, click: Click, point: Point) -> None:
        for number in range(1, click.count + 1):
            name = await self._press_pointer(tab, click, point, number)
            await self._pause(click.hold)
            if click.release:
                await self._release(name, number)

    async def _drag(self, tab: Tab, drag: Drag, start: Point, end: Point) -> None:
        await self._press_pointer(tab, drag, start)
        await self._glide(tab, start, end, drag.seconds)
        await self._pause(drag.hold)

    async def _scroll(self, tab: Tab, scroll: Scroll) -> None:
        await self._pointer(tab)
        notches = [(0, _NOTCH if scroll.down > 0 else -_NOTCH)] * abs(scroll.down)
        notches += [(_NOTCH if scroll.right > 0 else -_NOTCH, 0)] * abs(scroll.right)
        for right, down in notches:
            self._running.stop_if_cancelled()
            await self._event(tab, tab.page.mouse.wheel(right, down))
        await self._let_it_see(tab)

    async def _type(self, tab: Tab, typing: Type, points: list[Point]) -> None:
        for point in points:
            await self._click(tab, Click(at=point), point)
        for character in _text(typing):
            self._running.stop_if_cancelled()
            await self._event(tab, type_character(tab, character))
        await self._let_it_see(tab)
        await self._press(tab, ["enter"] if typing.submit else [])

    async def _set(self, tab: Tab, action: Set, aim: Aim) -> None:
        setter = aim.control and await self._find_setter(tab, aim.control)
        if not setter or setter.kind not in ("toggle", "slider", "dropdown", "field"):
            raise RefusedError(
                "only a page's own toggle, slider, dropdown or field can be set; click or type"
            )
        if setter.kind == "toggle":
            if not isinstance(action.to, bool):
                raise RefusedError("a toggle is set to true or false")
            if setter.value != action.to:
                point = await self._reach(tab, aim)
                await self._point_at(tab, point)
                await self._click(tab, Click(at=point), point)
            return
        await self._reach(tab, aim)
        try:
            await self._event(tab, _give_value(setter, action.written or str(action.to)))
        except Error as error:
            raise RefusedError(f"the {setter.kind} does not take that value ({cause(error)})") from error

    async def _reach(self, tab: Tab, aim: Aim) -> Point:
        """The aim's point, after scrolling to it if need be."""
        point, control = aim.point, aim.control
        if control and control.out_of_view:
            setter = await self._find_setter(tab, control)
            if setter and (element := await self._event(tab, setter.element())):
                scroll = "it => it.scrollIntoView({block: 'center', inline: 'center', behavior: 'instant'})"
                await self._event(tab, element.evaluate(scroll))
                self._has_scrolled = True
                await self._let_it_see(tab)
            control = await self._find_scrolled(tab, setter)
            if control is None or control.out_of_view or control.covered_by:
                raise RefusedError("scrolling does not bring it into view, or something covers it there")
            point = control.aim_point
        if point is None:
            raise RefusedError("a page needs a point for each target")
        return point

    async def _find_setter(self, tab: Tab, control: Control) -> Setter | None:
        found = await self._event(tab, scan(tab.page.main_frame, ui=True))
        caption = control.text or control.hidden_text
        for each in found.controls:
            if each.path == control.path and caption in (each.text, each.hidden_text):
                return found.setters.get(each.path)
        raise RefusedError("it has changed or gone since it was found")

    async def _find_scrolled(self, tab: Tab, setter: Setter | None) -> Control | None:
        """By its element, since the numbers in paths change with what is on screen."""
        found = await self._event(tab, scan(tab.page.main_frame, ui=True))
        same = (it for it in found.controls if it.kind != "label" and found.setters.get(it.path) == setter)
        return next(same, None) if setter else None

    async def _pointer(self, tab: Tab) -> Point:
        if tab.pointer is None:
            await self._move(tab, (tab.size[0] / 2, tab.size[1] / 2))
        assert tab.pointer is not None
        return tab.pointer

    async def _point_at(self, tab: Tab, point: Point) -> None:
        # A locked pointer has no place, and moving it would turn the camera.
        with suppress(Error):  # The page is being replaced.
            if await self._event(tab, tab.page.evaluate("document.pointerLockElement !== null")):
                return
        await self._move(tab, point)

    async def _glide(self, tab: Tab, start: Point, end: Point, seconds: float) -> None:
        async for share in self._paced(seconds):
            point = start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share
            await (self._touch(tab, "touchMove", point) if _FINGER in self._down else self._move(tab, point))
        await self._let_it_see(tab)

    async def _move(self, tab: Tab, point: Point) -> None:
        tab.pointer = point
        await self._event(tab, tab.page.mouse.move(*point))

    async def _touch(self, tab: Tab, kind: str, *points: Point) -> None:
        fingers = [{"x": x, "y": y} for x, y in points]
        event = {"type": kind, "touchPoints": fingers, "modifiers": modifier_bits(self._down)}
        await self._event(tab, tab.command("Input.dispatchTouchEvent", event))

    async def _press_pointer(self, tab: Tab, action: Click | Drag, point: Point, count: int = 1) -> str:
        name = _FINGER if action.touch else f"{action.button} button"
        self._down[name] = tab
        if action.touch:
            await self._touch(tab, "touchStart", point)
        else:
            await self._event(tab, tab.page.mouse.down(button=action.button, click_count=count))
        await self._let_it_see(tab)
        return name

    async def _press(self, tab: Tab, keys: Iterable[str]) -> None:
        for key in keys:
            self._down[key] = tab
            await self._event(tab, set_key(tab, key, True, self._down))
            await self._let_it_see(tab)

    async def _release(self, name: str, count: int = 1) -> None:
        tab = self._down.pop(name)
        if name == _FINGER:
            await self._touch(tab, "touchEnd")
        elif name in BUTTONS:
            await self._event(tab, tab.page.mouse.up(button=BUTTONS[name], click_count=count))
        else:
            await self._event(tab, set_key(tab, name, False, self._down))
        await self._let_it_see(tab)

    async def _lift(self) -> None:
        """Release all that is not to stay down. The last goes first, so a drop still has its modifiers."""
        for name, tab in reversed(list(self._down.items())):
            if name not in self.held and not tab.dialog:
                with suppress(BlockedError):
                    await self._release(name)

    async def _let_it_see(self, tab: Tab) -> None:
        """A game that polls once a frame misses a press that comes with the move, or that ends at once."""
        with suppress(Error):  # The page is being replaced.
            await self._event(tab, tab.page.evaluate(_AFTER_A_FRAME))

    async def _pause(self, seconds: float) -> None:
        async for _ in self._paced(seconds):
            pass

    async def _paced(self, seconds: float) -> AsyncIterator[float]:
        """Shares of `seconds` up to 1, at most one a frame."""
        start, share = time.monotonic(), 0.0
        while share < 1:
            self._running.stop_if_cancelled()
            await asyncio.sleep(min(seconds, _FRAME))
            share = min(1, (time.monotonic() - start) / seconds) if seconds else 1
            yield share

    async def _event(self, tab: Tab, work: Awaitable[_T]) -> _T:
        try:
            async with asyncio.timeout(_EVENT_SECONDS):
                return await tab.unless_blocked(work)
        except TimeoutError:
            raise TimedOutError(
                f"The page has not taken an input for {_EVENT_SECONDS:g} s. It may hang."
            ) from None
        except Error:
            if tab.page.is_closed() or tab.crashed:
                raise BlockedError from None
            raise


async def _give_value(setter: Setter, text: str) -> None:
    if not (element := await setter.element()):
        raise RefusedError("it has gone since it was found")
    if setter.kind != "dropdown":
        await element.fill(text, timeout=_SET_MILLISECONDS)
    elif text in (labels := await element.evaluate("it => [...it.options].map(each => each.label)")):
        await element.select_option(label=text, timeout=_SET_MILLISECONDS)
    elif text.isdecimal() and int(text) < len(labels):
        await element.select_option(index=int(text), timeout=_SET_MILLISECONDS)
    else:
        raise RefusedError(f"it has no option {text!r}, only {', '.join(map(repr, labels[:20]))}")


def _text(typing: Type) -> str:
    return (typing.text or "").replace("\r\n", "\n")


def _can_be_typed(character: str) -> bool:
    return character in "\n\t" or unicodedata.category(character) not in ("Cc", "Cs")
