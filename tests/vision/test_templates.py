import pytest
from PIL import Image, ImageDraw

from playproof.agent_tools.vision import locate_image
from playproof.graphs.errors import PlayproofError
from support.screens import screen


def coin():
    icon = Image.new("RGBA", (40, 40))
    ImageDraw.Draw(icon).ellipse((4, 4, 35, 35), "gold")
    ImageDraw.Draw(icon).polygon([(20, 9), (29, 27), (11, 27)], "brown")
    return icon


def with_coins(*corners):
    image = screen(("Treasure", 320, 320))
    for corner in corners:
        image.paste(coin(), corner, coin())
    return image


CROPPED_COIN = with_coins((0, 0)).crop((0, 0, 40, 40))
either_template = pytest.mark.parametrize("template", [CROPPED_COIN, coin()], ids=["opaque", "transparent"])


@either_template
def test_each_occurrence_is_found_once_in_reading_order(template):
    found = locate_image(with_coins((140, 48), (100, 52), (20, 200)), template)
    assert [each.center for each in found.candidates] == [(120, 72), (160, 68), (40, 220)]
    assert {each.match for each in found.candidates} == {"template"}
    assert (found.best, found.best_score) == (None, 1)


@either_template
def test_a_miss_gives_its_best_score_and_a_hint(template):
    found = locate_image(with_coins(), template)
    assert found.candidates == []
    assert 0 <= found.best_score < 0.8
    assert "below the threshold 0.8" in found.hint


def test_a_transparent_template_matches_on_any_background():
    image = Image.effect_noise((300, 200), 120).convert("RGB")
    image.paste(coin(), (100, 50), coin())
    assert locate_image(image, coin(), threshold=0.99).best.box == (100, 50, 140, 90)


def test_a_region_narrows_the_search_and_keeps_image_coordinates():
    found = locate_image(with_coins((20, 20), (300, 200)), coin(), (250, 150, 400, 300))
    assert found.best.center == (320, 220)


def test_the_threshold_decides_about_a_damaged_icon():
    image = with_coins((100, 100))
    ImageDraw.Draw(image).rectangle((118, 100, 119, 140), "gold")
    assert locate_image(image, CROPPED_COIN).best
    assert "close" in locate_image(image, CROPPED_COIN, threshold=1).hint


@pytest.mark.parametrize(
    ("template", "options", "message"),
    [
        (Image.new("RGB", (20, 20), "red"), {}, "flat"),
        (Image.new("RGBA", (20, 20)), {}, "flat"),
        (Image.effect_noise((700, 20), 50), {}, r"\(700x20\) is larger than the image \(640x360\)"),
        (coin(), {"region": (0, 0, 30, 100)}, "larger than the region"),
        (coin(), {"threshold": 0}, "above 0"),
    ],
)
def test_a_search_that_means_nothing_is_an_error(template, options, message):
    with pytest.raises(PlayproofError, match=message):
        locate_image(with_coins(), template, **options)


def test_a_repeating_pattern_that_also_fits_when_shifted_counts_once():
    image = screen()
    for x in range(100, 160, 6):
        ImageDraw.Draw(image).rectangle((x, 100, x + 2, 120), "white")
    box = (98, 98, 160, 123)
    assert [each.box for each in locate_image(image, image.crop(box)).candidates] == [box]
