"""The Windows desktop, in physical pixels."""
# ruff: noqa: E402

import ctypes
import sys
from contextlib import suppress
from ctypes import wintypes

assert sys.platform == "win32"

import pywintypes
import win32api
import win32con
import win32gui
import win32process

from playproof.agent_tools.adapters.window.desktop import Rect, Window
from playproof.agent_tools.adapters.window.portable import PortableDesktop

_PER_MONITOR_DPI_AWARE = 2
_DWMWA_EXTENDED_FRAME_BOUNDS = 9
_DWMWA_CLOAKED = 14
_CLICK_THROUGH = win32con.WS_EX_LAYERED | win32con.WS_EX_TRANSPARENT


class Win32Desktop(PortableDesktop):
    def __init__(self) -> None:
        # Otherwise a scaled screen gives window positions and captures in different units.
        ctypes.windll.shcore.SetProcessDpiAwareness(_PER_MONITOR_DPI_AWARE)
        super().__init__()

    def windows(self) -> list[Window]:
        handles: list[int] = []

        def collect(handle: int, _: None) -> bool:
            handles.append(handle)
            return True

        win32gui.EnumWindows(collect, None)
        windows = []
        for handle in handles:
            with suppress(pywintypes.error):  # Any window may close while it is being read.
                if win32gui.IsWindowVisible(handle) and not _is_overlay(handle):
                    windows.append(_read(handle))
        return windows

    def focused(self) -> int | None:
        return win32gui.GetForegroundWindow() or None

    def ask_focus(self, window: Window) -> None:
        with suppress(pywintypes.error):  # Windows declines while a person works in another program.
            win32gui.SetForegroundWindow(window.id)

    def move_by(self, right: int, down: int) -> None:
        # pynput sets the cursor's position instead, which raw input does not report.
        win32api.mouse_event(win32con.MOUSEEVENTF_MOVE, right, down, 0, 0)


def _is_overlay(handle: int) -> bool:
    """Graphics drivers and chat programs keep invisible windows over the whole screen."""
    return bool(win32gui.GetWindowLong(handle, win32con.GWL_EXSTYLE) & _CLICK_THROUGH == _CLICK_THROUGH)


def _read(handle: int) -> Window:
    left, top = win32gui.ClientToScreen(handle, (0, 0))
    _, _, width, height = win32gui.GetClientRect(handle)
    cloaked = wintypes.DWORD()  # On another virtual desktop, or a suspended store app.
    _ask_compositor(handle, _DWMWA_CLOAKED, cloaked)
    return Window(
        id=handle,
        title=win32gui.GetWindowText(handle),
        pid=win32process.GetWindowThreadProcessId(handle)[1],
        area=(left, top, left + width, top + height),
        outline=_outline(handle),
        shown=bool(width and height) and not (win32gui.IsIconic(handle) or cloaked.value),
    )


def _outline(handle: int) -> Rect:
    """`GetWindowRect` includes invisible borders, so neighbours would seem to overlap."""
    rect = wintypes.RECT(*win32gui.GetWindowRect(handle))
    _ask_compositor(handle, _DWMWA_EXTENDED_FRAME_BOUNDS, rect)
    return rect.left, rect.top, rect.right, rect.bottom


def _ask_compositor(handle: int, attribute: int, answer: wintypes.DWORD | wintypes.RECT) -> None:
    ctypes.windll.dwmapi.DwmGetWindowAttribute(
        wintypes.HWND(handle), attribute, ctypes.byref(answer), ctypes.sizeof(answer)
    )
