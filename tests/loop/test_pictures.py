"""Steps by pixels with no region, on scenery that moves."""

from dataclasses import replace
from itertools import cycle
from threading import Event, Semaphore

import pytest
from PIL import ImageDraw

from playproof.agent_tools import connect, vision
from playproof.agent_tools.adapters import Adapter, Capabilities, Control, Observation
from playproof.agent_tools.game.screen import Screen
from playproof.graphs.model.observations import Located
from support.screens import screen

SIZE = (480, 240)


class Pixels(Adapter):
    """Shows `labels(now, since the click)`, on virtual time."""

    capabilities = Capabilities(inputs={"click"}, capture=True)

    def __init__(self, labels, size=SIZE):
        self.labels, self.size, self.now, self.clicks = labels, size, 0.0, []

    def wait(self, seconds):
        self.now += seconds

    def send(self, input):
        self.clicks.append((self.now, input.aims[0].point))

    def observe(self, request):
        labels = self.labels(self.now, self.now - self.clicks[0][0] if self.clicks else -1)
        image = screen(*filter(None, labels), size=self.size, font_size=self.size[1] // 12)
        ImageDraw.Draw(image).circle((self.now * 90 % self.size[0], self.size[1] - 8), 5, "green")
        return Observation(time=self.now, size=self.size, image=image if request.image else None)


class Page(Pixels):
    """Its labels are listed, or else are on a canvas."""

    capabilities = Capabilities(inputs={"click"}, capture=True, ui=True, canvas=True)

    def __init__(self, shows, on_canvas):
        super().__init__(lambda now, since: [("Open", 100, 60), shows(now, since)])
        self.on_canvas = on_canvas

    def observe(self, request):
        seen = super().observe(request)
        labels = filter(None, self.labels(self.now, self.now - self.clicks[0][0] if self.clicks else -1))
        listed = [Control(text=it, kind="label", box=(x - 45, y - 12, x + 45, y + 12)) for it, x, y in labels]
        canvas = [Control(name="view", kind="canvas", box=(0, 0, *self.size))]
        seen.controls = (canvas if self.on_canvas else listed) if request.ui else None
        return seen


def with_button(shows):
    return Pixels(lambda now, since: [("Open", 100, 60), shows(now, since)])


def test_a_large_label_stands_still_although_its_reads_differ_by_some_pixels(monkeypatch):
    locate, shifts = vision.locate_text, cycle((0, 6))

    def unsteady(*args, **options):
        found, shift = locate(*args, **options), next(shifts)
        moved = [replace(it, center=(it.center[0] + shift, it.center[1])) for it in found.candidates]
        return replace(found, candidates=moved)

    monkeypatch.setattr(vision, "locate_text", unsteady)
    with connect(Pixels(lambda *_: [("Open", 150, 100)], (480, 400)), keep_frames=False) as game:
        assert game.verify({"click": "Open", "timeout": 0.5}).status == "sent-unverified"


@pytest.fixture
def whole_reads(monkeypatch):
    """The pictures that were searched all over."""
    pictures, locate = set(), vision.locate_text

    def counting(image, query, region=None, **options):
        pictures.update([image.tobytes()] if region is None else [])
        return locate(image, query, region, **options)

    monkeypatch.setattr(vision, "locate_text", counting)
    return pictures


@pytest.mark.parametrize("delay", [0.02, 0.22])
def test_an_effect_is_timed_by_stored_pictures_with_few_whole_reads(verify_on, whole_reads, delay):
    game = with_button(lambda _, since: since > delay and ("Treasure", 300, 150))
    verdict = verify_on(game, {"click": "Open", "expect": {"text": "Treasure"}})
    assert verdict.status == "verified"
    assert delay < verdict.took <= delay + 0.051
    assert len(whole_reads) == 1
    for (left, top, right, bottom), (x, y) in ((verdict.box, (100, 60)), (verdict.effect_box, (300, 150))):
        assert left < x < right < left + 130
        assert top < y < bottom < top + 40


@pytest.mark.parametrize("on_canvas", [False, True])
@pytest.mark.parametrize(
    ("expect", "blinks", "status"),
    [
        ({"text": "Treasure"}, False, "verified"),
        ({"changes": True}, False, "verified"),
        ({"text": "Treasure"}, True, "control-failed"),
    ],
)
def test_a_page_is_judged_alike_by_its_list_and_its_canvas(verify_on, on_canvas, expect, blinks, status):
    def shows(now, since):
        return ((blinks and 0.25 < now < 0.45) or since > 0.1) and ("Treasure", 300, 150)

    verdict = verify_on(Page(shows, on_canvas), {"click": "Open", "expect": expect})
    assert verdict.status == status, verdict.message


def test_a_toast_that_has_gone_before_the_first_read_is_still_seen(verify_on):
    game = with_button(lambda _, since: 0 < since < 0.22 and ("Treasure", 300, 150))
    assert verify_on(game, {"click": "Open", "expect": {"text": "Treasure"}}).status == "verified"


def test_a_text_that_blinked_between_the_reads_of_the_control_does_not_pass(verify_on):
    game = with_button(lambda now, since: (0.25 < now < 0.45 or since > 0.1) and ("Treasure", 300, 150))
    assert verify_on(game, {"click": "Open", "expect": {"text": "Treasure"}}).status == "control-failed"


class Faint(Pixels):
    def observe(self, request):
        seen = super().observe(request)
        return replace(seen, image=seen.image and seen.image.point(lambda level: 30 + level // 5))


@pytest.mark.parametrize(
    ("kind", "labels"),
    [
        (Pixels, lambda now: [now > 0.3 and ("saved", 300, 150)]),
        (Faint, lambda now: [now > 0.3 and ("saved", 300, 150)]),
        (Pixels, lambda now: [now < 0.3 and ("Not", 300, 128), ("saved", 300, 150)]),
    ],
)
def test_nothing_is_sent_if_the_text_comes_true_by_itself_in_the_control(verify_on, kind, labels):
    game = kind(lambda now, _: [("Open", 100, 60), *labels(now)])
    assert verify_on(game, {"click": "Open", "expect": {"text": "saved"}}).status == "control-failed"
    assert not game.clicks


def test_a_floating_text_that_only_a_full_search_finds_is_sought_in_the_control_too(verify_on, monkeypatch):
    monkeypatch.setattr(Screen, "find_new_text", lambda *_: Located())
    game = with_button(lambda now, _: now > 0.3 and ("Treasure", 300, 230 - 150 * min(now, 0.9)))
    assert verify_on(game, {"click": "Open", "expect": {"text": "Treasure"}}).status == "control-failed"


def test_a_late_effect_of_the_last_action_is_no_change_in_the_next_control():
    def gold(_, since):
        return f"Gold {10 + 5 * (since > 0.6) + 7 * (len(game.clicks) > 1)}", 300, 150

    with connect(game := with_button(gold), keep_frames=False) as session:
        session.verify({"click": "Open"})
        assert session.verify({"click": "Open", "expect": {"changes": True}}).verified


@pytest.mark.parametrize("slow", ["Open", "Treasure"])
def test_what_shows_while_the_first_picture_is_read_counts_for_the_control(verify_on, monkeypatch, slow):
    locate, is_reading, pictures = vision.locate_text, Event(), Semaphore(0)

    def labels(_, since):
        if blinks := is_reading.is_set():
            game.wait(0.05)
            pictures.release()
        return (blinks or since > 0.1) and ("Treasure", 300, 150)

    def slowly(image, query, *args, **options):
        if query == slow:
            monkeypatch.setattr(vision, "locate_text", locate)
            is_reading.set()
            assert all(pictures.acquire(timeout=20) for _ in range(3))
            is_reading.clear()
        return locate(image, query, *args, **options)

    monkeypatch.setattr(vision, "locate_text", slowly)
    game = with_button(labels)
    assert verify_on(game, {"click": "Open", "expect": {"text": "Treasure"}}).status == "control-failed"


@pytest.mark.parametrize(("goes", "status"), [(True, "verified"), (False, "assertion-failed")])
def test_a_text_that_only_leaves_its_place_has_not_gone(verify_on, goes, status):
    game = with_button(
        lambda _, since: not (goes and since > 0) and ("Locked", 300, 190 if since > 0 else 100)
    )
    assert (
        verify_on(game, {"click": "Open", "expect": {"no_text": "Locked"}, "timeout": 0.5}).status == status
    )


def shop(scale):
    def labels(_, since):
        rows = [
            ("Sword", 60, 30), ("Buy", 400, 30), ("Shield", 60, 75), ("Buy", 400, 75), ("Crown", 60, 120),
            ("Level 7", 50, 170), (f"Loan: {300 if since > 0 else 100}", 190, 170), ("Cash", 380, 170),
            ("20" if since > 0 else "70", 380, 205),
        ]  # fmt: skip
        return [(text, x * scale, y * scale) for text, x, y in rows]

    return Pixels(labels, (int(SIZE[0] * scale), int(SIZE[1] * scale)))


@pytest.mark.parametrize(
    ("scale", "target", "number"),
    [
        (1, {"right_of": "Shield"}, {"right_of": "Loan", "changes_by": 200}),
        (1.5, {"near": "Shield"}, {"below": "Cash", "changes_by": -50}),
    ],
)
def test_another_text_gives_the_place_at_any_resolution(verify_on, scale, target, number):
    game = shop(scale)
    verdict = verify_on(game, {"click": {"text": "Buy", **target}, "expect": {"value": "money", **number}})
    assert verdict.status == "verified", verdict
    assert game.clicks[0][1] == pytest.approx((400 * scale, 75 * scale), abs=8)


@pytest.mark.parametrize(
    ("step", "status"),
    [
        ({"click": {"text": "Buy", "right_of": "Crown"}}, "unresolved-coords"),
        ({"click": {"text": "Buy", "right_of": "Helmet"}}, "unresolved-coords"),
        ({"click": {"text": "Cash", "below": "Buy"}}, "ambiguous"),
        ({"expect": {"value": "price", "right_of": "Sword", "above": 0}}, "probe-failed"),
        ({"expect": {"no_text": "Sold", "right_of": "Helmet"}}, "probe-failed"),
        ({"expect": {"text": "Buy", "right_of": "Crown"}}, "assertion-failed"),
        ({"expect": {"text": "Buy", "right_of": "Sword"}}, "observed"),
        ({"expect": {"value": "cash", "under": "Cash", "below": 80}}, "observed"),
        ({"click": {"text": "Buy", "near": "Sword", "below": "Sword"}}, "invalid-args"),
    ],
)
def test_what_is_not_on_that_side_of_just_one_text_is_not_taken(verify_on, step, status):
    game = shop(1)
    assert verify_on(game, step, timeout=0.1).status == status
    assert not game.clicks


@pytest.mark.parametrize(
    ("target", "point"),
    [
        ({"text": "Details", "right_of": "Potion"}, (654, 426)),
        ({"text": "Details", "near": "30 coins"}, (654, 298)),
        ({"text": "Details", "below": "Potion"}, (654, 554)),
    ],
)
def test_a_listed_control_is_picked_by_another_label(target, point):
    with connect("sandbox", scene="Shop", keep_frames=False) as game:
        verdict = game.verify({"click": target})
    assert (verdict.via, verdict.point) == ("ui", point), verdict


def test_a_text_that_starts_to_blink_just_after_a_dead_click_is_unproven(verify_on):
    game = with_button(lambda _, since: since > 0 and since % 1.1 < 0.25 and ("Treasure", 300, 150))
    assert verify_on(game, {"click": "Open", "expect": {"text": "Treasure"}}).status == "observed"


class Cards(Pixels):
    """Two cards side by side and one under the first, in a UI list. The sword's is sold out."""

    capabilities = Capabilities(inputs={"click"}, ui=True)

    def __init__(self, parent):
        super().__init__(None)
        self.parent = parent

    def observe(self, request):
        cards = [("Sword", "Sold out", 0, 0), ("Shield", "Buy", 200, 0), ("Crown", "Buy", 0, 30)]
        controls = [
            Control(
                text=text, path=f"{self.parent.format(at)}/{name}", box=(x + left, y, x + left + 80, y + 20)
            )
            for at, (caption, button, x, y) in enumerate(cards)
            for name, text, left in (("Name", caption, 0), ("Button", button, 90))
        ]
        return Observation(time=self.now, size=self.size, controls=controls)


@pytest.mark.parametrize(
    ("parent", "step", "status"),
    [
        ("Shop/Card[{}]", {"click": {"text": "Buy", "right_of": "Sword"}}, "unresolved-coords"),
        ("Shop/Card ({})", {"click": {"text": "Buy", "near": "Sword"}}, "unresolved-coords"),
        ("Shop/Card[{}]", {"expect": {"text": "Buy", "right_of": "Sword"}}, "assertion-failed"),
        ("Shop/Card[{}]", {"expect": {"text": "Crown", "below": "Sword"}}, "observed"),
        ("Shop/Card[{}]", {"click": {"text": "Buy", "right_of": "Shield"}}, "sent-unverified"),
        ("Shop", {"expect": {"text": "Sold out", "near": "Crown"}}, "assertion-failed"),
    ],
)
def test_what_belongs_to_the_next_item_is_not_taken(verify_on, parent, step, status):
    assert verify_on(Cards(parent), step, timeout=0.1).status == status
