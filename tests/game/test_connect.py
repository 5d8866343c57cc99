"""From a target and its settings to a session."""

import os
import re
import sys
import time

import pytest

from playproof.agent_tools import connect
from playproof.graphs import PlayproofError
from support.toy import Toy

ADAPTER = """
from support.toy import Toy

def make(level: str = "none", *, lives: int = 3):
    return Toy(scene=lambda _: f"{level} {lives!r}")
"""


@pytest.fixture
def own_module(tmp_path, monkeypatch):
    (tmp_path / "my_game.py").write_text(ADAPTER)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield tmp_path
    sys.modules.pop("my_game", None)


def scene_of(*target, **settings):
    with connect(*target, **settings) as game:
        return game.probe().scene


def test_arguments_beat_variables_which_beat_defaults(own_module, monkeypatch):
    assert scene_of() == "Menu"
    monkeypatch.setenv("PLAYPROOF_TARGET", "my_game:make")
    assert scene_of() == "none 3"
    monkeypatch.setenv("PLAYPROOF_LIVES", "5")
    assert scene_of() == "none 5"
    assert scene_of(lives=7) == "none 7"
    assert scene_of("sandbox") == "Menu"


def test_an_installed_adapter_is_a_target_and_takes_the_text_after_its_colon(own_module, monkeypatch):
    (info := own_module / "my_game-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: my-game\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[playproof.adapters]\nmine = my_game:make\n")
    monkeypatch.syspath_prepend(own_module)
    assert scene_of(r"mine:C:\cave") == r"C:\cave 3"


def test_a_list_may_come_as_json_in_a_variable(monkeypatch):
    monkeypatch.setenv("PLAYPROOF_FAULTS", '["silent_pause"]')
    with connect("sandbox") as game:
        assert game.status().state == "stalled"


@pytest.mark.parametrize(
    ("target", "settings", "words"),
    [
        ("sandbx", {}, "There is no target 'sandbx'. Did you mean 'sandbox'?"),
        ("games/lamp.py:Lamp", {}, "Name its module, as lamp:Lamp"),
        ("lanch:game", {}, "Did you mean 'launch'?"),
        ("launch", {}, "The target launch needs its command. Give it as launch:COMMAND."),
        ("sandbox:Shop", {}, "takes nothing after a colon"),
        ("sandbox", {"ui_lst": False}, "has no setting 'ui_lst'. Did you mean 'ui_list'?"),
        ("sandbox", {"seed": "many"}, "The setting seed is not valid: Input should be a valid integer"),
        ("sandbox", {"keep_frames": "maybe"}, "keep_frames: Input should be a valid boolean"),
        ("sandbox", {"faults": ["dead_buton"]}, "The setting faults is not valid: 0: "),
        ("sandbox", {"scene": "Shpo"}, "The setting scene is not valid: The sandbox has no scene 'Shpo'"),
        ("os:getcwd", {}, "returned str, which is not an Adapter"),
        ("os:sep", {}, "is not a class or function"),
        (Toy({"inputs": {"clik"}}), {}, "unknown input 'clik'. Did you mean 'click'?"),
        (Toy, {}, "A target is text or an Adapter instance"),
    ],
)
def test_a_mistake_names_its_cause_and_fix(target, settings, words):
    with pytest.raises(PlayproofError, match=re.escape(words)):
        connect(target, **settings)


def test_an_adapter_is_closed_if_the_session_cannot_open(tmp_path):
    class Closing(Toy):
        closed = False

        def close(self):
            self.closed = True

    (tmp_path / "file").touch()
    with pytest.raises(PlayproofError, match="set PLAYPROOF_HOME"):
        connect(toy := Closing(), home=tmp_path / "file")
    assert toy.closed


def test_only_our_own_old_session_folders_are_cleared_out(playproof_home):
    names = ["20200101-000000-old", "20200101-000000-in-use", "mine"]
    for name, days in zip(names, (8, 6, 8), strict=True):
        (path := playproof_home / "sessions" / name).mkdir(parents=True)
        os.utime(path, (time.time() - days * 86400,) * 2)
    connect("sandbox").close()
    assert {path.name for path in (playproof_home / "sessions").iterdir()} == set(names[1:])
