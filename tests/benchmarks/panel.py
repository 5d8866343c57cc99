"""How long an event takes to reach the panel's page. Exits 1 if the target is missed.

Run it with `python scripts/dev.py bench panel`, on a quiet machine.
"""

import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1]))

from playproof.agent_tools import connect
from support.programs import find_program

STEPS = 200
TARGET_MS = 100

# Both processes read the system's clock. A task that a frame's callback queues runs once that frame is drawn.
NOTE_ARRIVALS = """() => {
    window.arrivals = [];
    const onceDrawn = (then) => requestAnimationFrame(() => setTimeout(then));
    new MutationObserver((changes) => {
        for (const row of changes.flatMap((change) => [...change.addedNodes])) {
            if (row.matches(".verdict")) onceDrawn(() => arrivals.push(Date.now()));
        }
    }).observe(document.getElementById("timeline"), {childList: true});
}"""


def delays(game, page):
    """Milliseconds from the publishing of each verdict until its row is drawn, while frames are polled."""
    page.goto(game.panel_url)
    page.locator("#screen").wait_for()
    page.evaluate(NOTE_ARRIVALS)
    rng = random.Random(1)
    for label, text in [("Shop", "Sword"), ("Back", "Start Game")] * (STEPS // 2):
        time.sleep(rng.uniform(0, 0.1))
        verdict = game.verify({"click": label, "expect": {"text": text}})
        assert verdict.verified, verdict
    page.wait_for_function(f"() => arrivals.length === {STEPS}")
    published = [event.time * 1000 for event in game.events() if event.kind == "verdict"]
    # Date.now() rounds down, so the delays are rounded up.
    return [there + 1 - sent for sent, there in zip(published, page.evaluate("arrivals"), strict=True)]


def main():
    if not (chromium := find_program("chromium")):
        sys.exit("This benchmark needs Chromium. Install it with your system's package manager.")
    with (
        tempfile.TemporaryDirectory() as home,
        connect("sandbox", panel=True, home=home, keep_frames=False) as game,
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium) as browser,
    ):
        times = delays(game, browser.new_page(viewport={"width": 1440, "height": 900}))
    p95 = statistics.quantiles(times, n=20)[-1]
    print(f"A verdict is on the page, over {len(times)} steps: median {statistics.median(times):.1f} ms,")
    print(f"p95 {p95:.1f} ms, slowest {max(times):.1f} ms. Target: p95 within {TARGET_MS} ms.")
    return int(p95 > TARGET_MS)


if __name__ == "__main__":
    sys.exit(main())
