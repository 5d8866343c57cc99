import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from playproof.agent_tools.vision import locate_text, ocr, rapid, read_text, strips
from playproof.agent_tools.vision.page import Page, TextRun
from playproof.agent_tools.vision.rapid import Detector, Recogniser
from playproof.agent_tools.vision.strips import Strip
from playproof.agent_tools.vision.text import locate_new_text
from playproof.agent_tools.vision.transcript import Transcript
from playproof.graphs.model.errors import PlayproofError
from playproof.graphs.model.geometry import center
from support.screens import screen

MENU = screen(("Quick Play", 320, 60), ("Play Again", 320, 140), ("Play", 320, 220), ("Gold: 100", 320, 300))
SMALL = (256, 160)  # Reading costs by the pixel.


def near(point):
    return pytest.approx(point, abs=10)


@pytest.fixture
def sizes_read(monkeypatch):
    ocr.forget()
    sizes, heat = [], Detector.heat
    monkeypatch.setattr(
        Detector, "heat", lambda self, image: sizes.append(image.shape[1::-1]) or heat(self, image)
    )
    return sizes


def run_python(source):
    return subprocess.run([sys.executable, "-c", source], capture_output=True, text=True, timeout=120)


def test_exact_ranks_before_prefix_and_contains():
    found = locate_text(MENU, "play")
    assert [each.match for each in found.candidates] == ["exact", "prefix", "contains"]
    assert found.best.center == near((320, 220))


def test_a_wide_gap_separates_labels_but_a_space_or_a_wrapped_line_does_not():
    image = screen(
        ("Load", 100, 50), ("Save", 210, 50), ("Don't Save", 150, 150), ("Could not\nsave", 150, 270),
        ("play\nsave", 480, 180),
    )  # fmt: skip
    found = locate_text(image, "Save").candidates
    assert [each.fit for each in found] == ["exact", "exact", "part", "part"]
    assert [each.center for each in found[:2]] == [near((210, 50)), near((480, 195))]


def test_a_part_of_a_wrapped_label_shows_all_of_it():
    (found,) = locate_text(screen(("Could not be\nsaved", 128, 80), size=SMALL), "Saved").candidates
    assert (found.fit, found.text) == ("part", "Could not be saved")


@pytest.mark.parametrize(
    ("behind", "fit"),
    [((0, 0, 0, 0), "part"), ((128, 62, 256, 98), "part"), ((128, 0, 256, 160), "exact")],
    ids=["one background", "a highlight", "another window"],
)
def test_words_side_by_side_are_one_label_in_any_colour_unless_on_two_panels(monkeypatch, behind, fit):
    image, font = screen(size=SMALL), ImageFont.load_default(28)
    image.paste("sienna", behind)
    ImageDraw.Draw(image).text((124, 80), "Don't", "gold", font, "rm")
    ImageDraw.Draw(image).text((132, 80), "Save", "white", font, "lm")
    monkeypatch.setattr(strips, "find_strips", lambda *_: [Strip(88, 80, 80, 34), Strip(166, 80, 76, 34)])
    assert [each.fit for each in locate_text(image, "Save").candidates] == [fit]


@pytest.mark.parametrize(
    ("lines", "capital", "fit"),
    [
        (["Options", "Level Editor", "credits", "Quit"], 0.1, "exact"),
        (["Start", "Options", "Level Editor", "credits"], 0.1, "exact"),
        (["Options", "Not enough", "credits", "Quit"], 0.002, "part"),
        (["Error", "Not enough", "credits"], 0.1, "part"),
        (["Story Mode", "credits"], 0.1, "exact"),
        (["Story Mode", "credits"], 0.002, "part"),
        (["Not", "credits"], 0.1, "part"),
    ],
)
def test_a_letter_of_doubtful_case_is_a_capital_only_in_a_menu(lines, capital, fit):
    def run(row, text):
        slices = [{"c": 1 - capital, "C": capital} if char == "c" else {char: 1.0} for char in text]
        return TextRun(Strip(320, 50 + 25 * row, 12 * len(text), 26), Transcript(slices))

    page = Page([run(*each) for each in enumerate(lines)], np.asarray(MENU))
    assert [each.fit for each in page.find("Credits")] == [fit]


@pytest.mark.parametrize(
    ("height", "odds", "fit"), [(40, 0.7, "exact"), (26, 0.7, "part"), (40, 1.0, "part")]
)
def test_scenery_that_looks_like_text_is_no_part_of_the_label_beside_it(height, odds, fit):
    def run(x, height, text, odds):
        slices = [{char: odds, "": 1 - odds} for char in text]
        return TextRun(Strip(x, 100, 12 * len(text), height), Transcript(slices))

    page = Page([run(100, 26, "Save", 1.0), run(160, height, "never", odds)], np.asarray(MENU))
    assert [each.fit for each in page.find("Save")] == [fit]


def test_equal_labels_are_ambiguous_and_in_reading_order_despite_jitter():
    points = [(100, 104), (300, 100), (500, 102), (100, 200)]
    found = locate_text(screen(*(("Buy", *point) for point in points)), "Buy")
    assert [each.center for each in found.candidates] == [near(point) for point in points]
    assert found.best is None


def test_a_word_in_a_longer_line_gets_its_own_box():
    best = locate_text(MENU, "Again").best
    assert best.text == "Play Again"
    assert 305 < best.box[0] < best.center[0] < best.box[2]


def test_a_label_twice_in_one_line_is_ambiguous():
    found = locate_text(screen(("Buy or Buy", 128, 80), size=SMALL), "Buy")
    assert [each.center[0] < 128 for each in found.equals] == [True, False]


def test_a_region_narrows_the_search_and_keeps_image_coordinates():
    found = locate_text(MENU, "Play", (200, 115, 9999, 165))
    assert [each.text for each in found.candidates] == ["Play Again"]
    assert found.best.center == near((283, 140))


@pytest.mark.parametrize("right", range(330, 390, 6))
def test_a_region_that_cuts_a_number_never_reads_a_shorter_one(right):
    image, region = screen(("Gold: 1000000", 350, 100)), (240, 80, right, 120)
    assert [line.text.replace(" ", "") for line in read_text(image, region)] == ["Gold:1000000"]
    assert not any(locate_text(image, f"Gold: {10**zeros}", region).candidates for zeros in range(6))


def test_a_large_frame_gives_coordinates_at_its_own_size():
    image = screen(("Continue", 2000, 1200), size=(2560, 1440), font_size=48)
    assert locate_text(image, "Continue").best.center == near((2000, 1200))


@pytest.mark.parametrize("label", ["Return to\nmain menu", "Buy More\nInventory\nSpace"])
def test_a_wrapped_label_is_joined_and_aimed_at_on_its_text(label):
    image = screen((label, 128, 80), size=SMALL)
    best = locate_text(image, label.replace("\n", " ")).best
    left, top, right, bottom = best.box
    assert (best.match, (left + right) / 2, (top + bottom) / 2) == ("exact", near(128), near(80))
    assert best.center in [near(center(line.box)) for line in read_text(image)]


def test_a_phrase_runs_on_in_a_sentence_but_not_from_one_menu_item_to_the_next():
    image = screen(("Do you want\nto quit now?", 160, 64), ("New Game\nOptions", 480, 64), size=(640, 128))
    assert locate_text(image, "want to quit").best.match == "contains"
    assert not locate_text(image, "Game Options").candidates


def test_a_caption_joins_its_value_but_two_numbers_stay_two():
    image = screen(("Gold:", 100, 60), ("250", 210, 60), ("12", 100, 260), ("34", 180, 260), size=(288, 320))
    assert locate_text(image, "Gold: 250").best
    assert [bool(locate_text(image, query).best) for query in ("12", "34", "1234")] == [True, True, False]


@pytest.mark.parametrize("counter", [*"0123456789", "-5"])
def test_a_lone_digit_is_read(counter):
    lines = read_text(screen((counter, 320, 180), font_size=16), (300, 165, 340, 195))
    assert [line.text for line in lines] == [counter]
    assert 0.5 < lines[0].certainty <= lines[0].score


def test_labels_far_apart_in_one_strip_are_each_exact():
    slices = [{char.strip("_"): 1.0} for char in "_B_u_y" + "_" * 14 + "S_e_l_l_"]
    line = TextRun(Strip(x=112, y=24, length=8 * len(slices), height=48), Transcript(slices))
    (found,) = Page(list(line.labels()), np.asarray(MENU)).find("Sell")
    assert (found.match, found.center) == ("exact", near((188, 24)))


def test_outlined_and_tilted_text_is_found():
    image = screen()
    font = ImageFont.load_default(30)
    ImageDraw.Draw(image).text(
        (320, 180), "Bonus Round", "black", font, "mm", stroke_width=2, stroke_fill="gold"
    )
    assert locate_text(image.rotate(20, Image.Resampling.BICUBIC), "Bonus Round").best.center == near(
        (320, 180)
    )


@pytest.mark.parametrize(
    ("first", "second", "found"), [("Cahcel", "Cancel", True), ("Level 101", "Level 107", False)]
)
def test_a_near_miss_is_read_again_unless_a_number_differs(monkeypatch, request, first, second, found):
    readings = iter([first, second])
    monkeypatch.setattr(Recogniser, "read", lambda *_: [{char: 1.0} for char in next(readings)])
    monkeypatch.setattr(strips, "find_strips", lambda *_: [Strip(320, 220, 100, 30)])
    ocr.forget()
    request.addfinalizer(ocr.forget)
    assert bool(locate_text(MENU, second).candidates) == found


def test_a_partial_match_does_not_hide_a_misread_exact_one(monkeypatch, request):
    readings = {384: "Cancel order", 192: "Cahcel", 200: "Cancel"}  # By the width of the cut.
    loosened = Strip(320, 220, 125, 30)
    monkeypatch.setattr(Recogniser, "read", lambda _, cut: [{c: 1.0} for c in readings[len(cut) // 48 // 3]])
    monkeypatch.setattr(strips, "find_strips", lambda *_: [Strip(320, 60, 240, 30), Strip(320, 220, 120, 30)])
    monkeypatch.setattr(Strip, "loosened", lambda _: loosened)
    ocr.forget()
    request.addfinalizer(ocr.forget)
    found = locate_text(MENU, "Cancel")
    assert [each.match for each in found.candidates] == ["exact", "prefix"]
    assert found.best.center == near((320, 220))


@pytest.mark.parametrize("degrees", [-90, -55, 55, 90])
def test_steep_and_sideways_text_is_found(degrees):
    image = screen(("Quest log", 320, 180)).rotate(degrees, Image.Resampling.BICUBIC)
    assert locate_text(image, "Quest log").best.center == near((320, 180))


def test_a_speck_is_not_taken_for_a_line(monkeypatch):
    def heat(_, pixels):
        return pixels[..., 0] > 200

    monkeypatch.setattr(Detector, "heat", heat)
    image = screen()
    image.paste("white", (100, 100, 102, 102))
    image.paste("white", (300, 100, 303, 105))
    assert [round(each.x, -2) for each in strips.find_strips(rapid.detector(), np.asarray(image), 1)] == [300]


def test_a_word_broken_over_two_lines_is_found_with_or_without_its_hyphen():
    image = screen(("Inven-\ntory", 160, 180), ("Add-\nons", 480, 180))
    assert [locate_text(image, query).best.match for query in ("Inventory", "Add-ons")] == ["exact", "exact"]


def test_every_line_of_a_tilted_menu_is_read():
    labels = ["Continue the campaign", "Options and controls", "Return to the desktop"]
    image = screen(*((label, 320, 135 + 45 * row) for row, label in enumerate(labels)))
    lines = read_text(image.rotate(25, Image.Resampling.BICUBIC))
    assert sorted(line.text for line in lines) == labels


@pytest.mark.parametrize(
    ("read", "query", "found"),
    [
        ("Gold: 1_0_O", "Gold: 10", False),
        ("l_2_5 coins", "25 coins", False),
        ("Gold: 1_0 of 20", "Gold: 10", True),
        ("Gold: 1_0oz", "Gold: 10", True),
        ("Level25", "25", True),
        ("Gold: 1 250", "Gold: 1", False),
        ("Gold: 1, 250", "250", False),
        ("HP-5", "5", False),
        ("HP-5", "HP -5", True),
        ("World 1-2", "2", True),
        ("Gold: 1 250", "Gold: 1250", True),
        ("Level 1 25 XP", "Level 1", True),
    ],
)
def test_a_misread_digit_or_separator_does_not_shorten_a_number(read, query, found):
    assert bool(Transcript([{char.strip("_"): 1.0} for char in read]).find(query)) == found


def test_a_faint_digit_is_found():
    faint = Image.blend(screen(), screen(("4", 320, 180), font_size=12), 0.1)
    assert locate_text(faint, "4", (300, 165, 340, 195)).best


def test_a_partial_match_does_not_hide_an_exact_one_whatever_was_asked_before(monkeypatch):
    image, find = screen(("Play Again", 200, 100), ("Play", 900, 600), size=(1280, 720)), strips.find_strips

    def glance_misses_the_bottom(detector, pixels, scale):
        return [strip for strip in find(detector, pixels, scale) if scale >= 1 or strip.y < 360]

    monkeypatch.setattr(strips, "find_strips", glance_misses_the_bottom)
    ocr.forget()
    first = locate_text(image, "Play Again")
    assert locate_text(image, "Play").best.center == near((900, 600))
    assert locate_text(image, "Play Again") == first


def test_a_large_caption_and_the_small_print_under_it_are_both_read(monkeypatch):
    image = screen(("GO", 128, 70), size=SMALL, font_size=56)
    ImageDraw.Draw(image).text((128, 102), "press start", "white", ImageFont.load_default(12), "mm")
    monkeypatch.setattr(strips, "find_strips", lambda *_: [Strip(128, 72, 120, 70), Strip(128, 102, 70, 16)])
    assert all(locate_text(image, query).best for query in ("GO", "press start"))


def test_lines_come_in_reading_order():
    assert [line.text for line in read_text(MENU)] == ["Quick Play", "Play Again", "Play", "Gold: 100"]


def test_a_miss_offers_the_nearest_text_first():
    found = locate_text(MENU, "Gold: 10")
    assert (found.candidates, found.seen[0]) == ([], "Gold: 100")
    assert "'Gold: 100'" in found.hint


def test_the_sample_of_a_miss_is_bounded():
    image = screen(*((f"Item {n}", 110 + n % 3 * 200, 20 + n // 3 * 35) for n in range(30)), font_size=18)
    assert len(locate_text(image, "Sword").seen) == 20


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (2, 3000), (640, 360)])
def test_a_blank_image_of_any_shape_has_no_text(size):
    assert "No text was read" in locate_text(screen(size=size), "Play").hint


def test_a_line_that_the_detector_imagines_on_a_plain_background_is_not_read(monkeypatch):
    def heat(_, pixels):
        lines = np.zeros(pixels.shape[:2])
        lines[20:30, 100:150] = lines[120:130, 100:150] = 1
        return lines

    monkeypatch.setattr(Detector, "heat", heat)
    image = np.asarray(screen(("Play", 125, 125), size=SMALL))
    assert [each.y for each in strips.find_strips(rapid.detector(), image, 1)] == [125]


@pytest.mark.parametrize(
    ("query", "region", "message"),
    [
        (" ", None, "empty"),
        ("<b></b>", None, "empty"),
        ("Играть", None, "cannot read 'Играть'.*PLAYPROOF_OCR_MODEL"),
        ("Play", (640, 0, 700, 50), "outside the 640x360 image"),
        ("Play", (50, 50, 10, 10), "left < right"),
        ("Play", (0, 0, math.inf, 10), "left < right"),
    ],
)
def test_a_search_that_cannot_succeed_is_an_error_not_a_miss(query, region, message):
    with pytest.raises(PlayproofError, match=message):
        locate_text(MENU, query, region)


def test_one_frame_is_read_once_for_many_queries_and_threads(sizes_read):
    image = screen(("Only once", 128, 80), size=SMALL)
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(lambda query: locate_text(image.copy(), query), ["Only", "once", "Only once"]))
    assert all(each.best for each in found)
    assert len(sizes_read) == 2  # A glance and a close look.


def test_a_region_reads_only_its_surroundings(sizes_read):
    assert locate_text(screen(("Small", 200, 100)), "Small", (140, 80, 260, 120)).best
    assert sizes_read == [(192, 128)]


def test_only_the_line_that_changed_is_read_again(monkeypatch):
    before, after = (screen(("Inventory", 120, 40), (gold, 500, 320)) for gold in ("Gold: 70", "Gold: 20"))
    ocr.forget()
    locate_text(before, "Inventory")
    cuts, read = [], Recogniser.read
    monkeypatch.setattr(Recogniser, "read", lambda self, strip: cuts.append(strip) or read(self, strip))
    assert locate_text(after, "Gold: 20").best
    assert len(cuts) == 1


def test_lines_are_sought_only_where_a_frame_changed_and_none_is_stale(sizes_read):
    def frame(*labels):
        return screen(("Inventory", 120, 40), *labels, size=(960, 540), font_size=20)

    locate_text(frame(("Gold: 70", 700, 400)), "Inventory")
    for labels in ([("Gold: 78", 700, 400)], [], [("Saved", 400, 250)], [("Not Saved", 380, 250)]):
        sizes_read.clear()
        image = frame(*labels)
        page = ocr.reading_of(image, (0, 0, *image.size), ocr.recogniser(None)).glance
        assert [run.transcript.text for run in page.runs] == ["Inventory", *(each[0] for each in labels)]
        assert sum(map(math.prod, sizes_read)) < 960 * 540 / 3


def test_an_unchanged_line_is_not_read_again_when_scenery_moves_its_outline(monkeypatch):
    ocr.forget()
    cuts, read = [], Recogniser.read
    monkeypatch.setattr(Recogniser, "read", lambda self, strip: cuts.append(strip) or read(self, strip))
    for shift, text in enumerate(["Gold: 70", "Gold: 70", "Gold: 78"]):
        image = screen((text, 128, 80), size=SMALL)
        image.putpixel((shift, 0), (255, 0, 0))
        monkeypatch.setattr(strips, "find_strips", lambda *_, x=128 + shift: [Strip(x, 80, 130, 34)])
        assert locate_text(image, text).best
    assert len(cuts) == 2


def test_old_frames_are_let_go(sizes_read):
    frames = [screen(("Wait", 40 + shift, 30), size=(128, 64)) for shift in range(25)]
    for frame in (*frames, frames[-1], frames[0]):
        locate_text(frame, "Wait")
    assert len(sizes_read) == 26


def test_changed_pixels_are_read_again(tmp_path):
    image, path = screen(size=SMALL), tmp_path / "frame.png"
    for text in ("Gold: 100", "Gold: 50"):
        image.paste(screen((text, 128, 80), size=SMALL))
        image.save(path)
        assert [line.text for source in (image, path) for line in read_text(source)] == [text, text]


def test_importing_loads_nothing_heavy():
    result = run_python(
        "import sys, playproof.agent_tools.vision\n"
        "print({'cv2', 'onnxruntime', 'rapidocr', 'numpy'} & set(sys.modules))"
    )
    assert result.stdout.strip() == "set()"


def test_the_first_read_is_silent_and_offline_and_leaves_the_callers_arithmetic_alone():
    result = run_python(
        "import os, sys\n"
        "network = {'socket.connect', 'socket.getaddrinfo'}\n"
        "sys.addaudithook(lambda event, _: event in network and os._exit(3))\n"
        "from PIL import Image\n"
        "from playproof.agent_tools.vision import read_text\n"
        "read_text(Image.radial_gradient('L').resize((64, 64)))\n"
        "assert sys.float_info.min / 2 > 0, 'subnormal numbers are flushed'"
    )
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_a_search_of_new_lines_reads_only_those(monkeypatch):
    old = [("Quick Play", 320, 40), ("Options", 320, 120), ("Credits", 320, 200)]
    before, after = screen(*old), screen(*old, ("Play", 320, 300)).point(lambda level: level + 9)
    ocr.forget()
    lines, read = [], Recogniser.read
    monkeypatch.setattr(Recogniser, "read", lambda self, strip: lines.append(strip) or read(self, strip))
    assert [each.center for each in locate_new_text(after, "Play", before).candidates] == [near((320, 300))]
    assert not locate_new_text(after, "Options", before).candidates
    assert len(lines) == 1


@pytest.mark.parametrize("above", [["Not"], ["Your game could", "for some reason", "of its own not be"]])
def test_a_new_line_is_judged_with_the_old_lines_of_its_label(above):
    old = [(line, 320, 60 + 32 * at) for at, line in enumerate(above)]
    after = screen(*old, ("saved", 320, 60 + 32 * len(old)))
    [found] = locate_new_text(after, "saved", screen(*old)).candidates
    assert found.fit == locate_text(after, "saved").candidates[0].fit != "exact"
