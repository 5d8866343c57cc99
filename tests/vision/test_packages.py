"""The locator on `rapidocr-onnxruntime` and `opencv-python`, in an environment without the default two."""

import asyncio
import hashlib
import json
import os
import re
import subprocess
import sys
import tomllib
from ctypes.util import find_library
from pathlib import Path

import pytest
import rattler
from PIL import Image, ImageDraw

import playproof
from playproof.graphs.geometry import inside
from support.screens import screen
from unity.rig.toolchain import PATIENCE, cached

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]
DEFAULTS = "rapidocr|opencv-python-headless"
REQUIREMENTS = [
    "rapidocr-onnxruntime==1.4.4",
    "opencv-python",
    *(each for each in PROJECT["dependencies"] if not re.match(DEFAULTS, each)),
]
# Only our own source is lent to that environment, and none of this one's packages.
COMMAND = f"""
import sys, types
sys.modules["playproof"] = types.ModuleType("playproof")
sys.modules["playproof"].__path__ = {list(playproof.__path__)!r}
from playproof.cli import main
sys.exit(main())
"""

pytestmark = pytest.mark.skipif(
    sys.platform == "linux" and not find_library("GL"), reason="opencv-python needs libgl1"
)


def old_enough_python():
    """`rapidocr-onnxruntime` stops at Python 3.12, so a later one fetches that from conda-forge."""
    if sys.version_info < (3, 13):
        return Path(sys.executable)

    async def install(prefix):
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], ["python=3.12"], virtual_packages=machine)
        await rattler.install(records, prefix, show_progress=False)

    prefix = cached("python-3.12", lambda prefix: asyncio.run(asyncio.wait_for(install(prefix), PATIENCE)))
    return prefix / ("python.exe" if os.name == "nt" else "bin/python")


@pytest.fixture(scope="module")
def python():
    base, program = old_enough_python().resolve(), "Scripts/python.exe" if os.name == "nt" else "bin/python"

    def install(folder):
        subprocess.run([base, "-m", "venv", folder], check=True, timeout=PATIENCE)
        pip = [folder / program, "-m", "pip", "install", "--quiet", "--no-compile"]
        subprocess.run([*pip, *REQUIREMENTS], check=True, timeout=PATIENCE)

    key = hashlib.sha256(repr([str(base), REQUIREMENTS]).encode()).hexdigest()[:12]
    return cached(f"older-packages-{key}", install) / program


@pytest.fixture
def locate(python, tmp_path):
    icon = Image.new("RGB", (40, 40), "gold")
    ImageDraw.Draw(icon).polygon([(5, 5), (35, 15), (12, 35)], "darkred")
    icon.save(tmp_path / "icon.png")
    frame = screen(("Save Game", 200, 60), ("Level 1", 200, 160))
    frame.paste(icon.resize((60, 60), Image.Resampling.BILINEAR), (400, 250))
    frame.save(tmp_path / "menu.png")

    def run(*arguments):
        command = [python, "-I", "-c", COMMAND, "locate", "menu.png", *arguments, "--json"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    return run


def test_the_environment_holds_neither_default_package(python):
    listed = subprocess.check_output([python, "-I", "-m", "pip", "list", "--format=json"], timeout=120)
    names = {each["name"].replace("_", "-") for each in json.loads(listed)}
    ocr_and_opencv = {name for name in names if name.startswith(("rapidocr", "opencv"))}
    assert ocr_and_opencv == {"rapidocr-onnxruntime", "opencv-python"}


def test_text_is_found(locate):
    assert inside(locate("save game")["best"]["center"], (180, 50, 220, 70))


def test_a_near_miss_is_not_found(locate):
    result = locate("Level 2")
    assert result["candidates"] == []
    assert "Level1" in [each.replace(" ", "") for each in result["seen"]]


def test_an_icon_is_found_at_another_scale(locate):
    assert locate("--image", "icon.png")["best"]["center"] == pytest.approx([430, 280], abs=3)
