import io

import pytest
from PIL import Image

from playproof.agent_tools.vision import load_image
from playproof.agent_tools.vision.images import load_opaque
from playproof.graphs.errors import PlayproofError


def encoded(image, format="PNG"):
    buffer = io.BytesIO()
    image.save(buffer, format)
    return buffer.getvalue()


@pytest.mark.parametrize("format", ["PNG", "JPEG", "WEBP"])
def test_loads_bytes_and_paths_in_any_script(tmp_path, format):
    path = tmp_path / "画面 é"
    path.write_bytes(encoded(Image.new("RGB", (7, 5)), format))
    assert {load_image(source).size for source in (path, str(path), path.read_bytes())} == {(7, 5)}


@pytest.mark.parametrize("mode", Image.MODES)
def test_every_mode_becomes_rgb(mode):
    assert load_opaque(Image.new(mode, (4, 4))).mode == "RGB"


def test_sixteen_bit_grey_is_scaled_not_clipped():
    assert load_image(encoded(Image.new("I;16", (2, 2), 128 * 257))).getpixel((0, 0)) == (128, 128, 128)


def test_a_palette_keeps_its_transparency():
    image = Image.new("P", (2, 2))
    image.info["transparency"] = 0
    assert load_image(encoded(image)).getpixel((0, 0))[3] == 0


def test_transparent_pixels_are_hidden_unless_all_are():
    image = Image.new("RGBA", (2, 2), (255, 0, 0, 0))
    assert load_opaque(image).getpixel((0, 0)) == (255, 0, 0)
    image.putpixel((1, 1), (0, 0, 0, 255))
    assert load_opaque(image).getpixel((0, 0)) == (128, 128, 128)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(PlayproofError, match=r"no image file at .*gone\.png"):
        load_image(tmp_path / "gone.png")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"not an image", "not in a known format"),
        (lambda: encoded(Image.effect_noise((64, 64), 50))[:200], "cannot be read"),
        (lambda: encoded(Image.new("1", (8000, 6000))), "40 megapixels"),
        (lambda: Image.new("RGB", (0, 0)), "no pixels"),
    ],
)
def test_a_broken_or_huge_image_says_what_is_wrong(make, message):
    with pytest.raises(PlayproofError, match=message):
        load_image(make())
