"""A full screen of a gigapixel enlargement at 100%, in Chromium, against the time of the whole render."""

import argparse
import random
import shutil
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from harness import IMPASTO, Pictures, measure
from playwright.sync_api import Page, sync_playwright

QUIET = ["--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update"]
TRIALS = 12
TIMED = """async (act) => {
    const [stage, canvas] = ["stage", "canvas"].map((id) => document.getElementById(id));
    const began = performance.now();
    const done = new Promise((resolve) => new MutationObserver(
        () => stage.ariaBusy === "false" && canvas.ariaBusy === "false" && resolve(),
    ).observe(canvas, {attributes: true}));
    if (act.strength) {
        const slider = document.querySelector("[name=texture]");
        slider.value = act.strength;
        slider.dispatchEvent(new Event("input", {bubbles: true}));
    }
    for (const key of act.keys ?? []) canvas.dispatchEvent(new KeyboardEvent("keydown", {key}));
    await done;
    return (performance.now() - began) / 1000;
}"""


def time_screens(page: Page) -> dict[str, list[float]]:
    page.get_by_label("Factor", exact=True).fill("16")
    page.get_by_text("32,000 × 32,000").wait_for()
    page.get_by_role("button", name="Before and after").click()
    page.evaluate(TIMED, {"keys": ["1", *["ArrowLeft"] * 120, *["ArrowUp"] * 120]})
    chance, times = random.Random(0), dict[str, list[float]]({"pan": [], "strength": []})
    for trial in range(TRIALS):
        # Far enough that every tile is new.
        keys = [key for key in ("ArrowRight", "ArrowDown") for _ in range(chance.randint(16, 22))]
        times["pan"].append(page.evaluate(TIMED, {"keys": keys}))
        times["strength"].append(page.evaluate(TIMED, {"strength": 0.3 + trial / 20}))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--painting", type=Path, help="a scan to use in place of the simulated painting")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        pictures = Pictures(Path(folder), options.painting)
        job = [str(pictures.source(2000, 2000)), "--ref", str(pictures.reference)]
        with subprocess.Popen(
            [*IMPASTO, "view", *job, "--no-browser"], stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
                page = browser.new_page(viewport={"width": 1920, "height": 1080})
                page.goto(next(server.stdout or iter([])).split()[1])
                times = time_screens(page)
                browser.close()
            finally:
                server.terminate()
        whole = measure([*IMPASTO, "upscale", *job, "--scale=16", "-o", Path(folder, "out.jpg")]).seconds
    print(f"{whole:6.2f} s  the whole, as a JPEG")
    for name, seconds in times.items():
        usual, worst = median(seconds), max(seconds)
        print(f"{usual:6.2f} s  {name}: {usual / whole:.2%}, at worst {worst / whole:.2%}")


if __name__ == "__main__":
    main()
