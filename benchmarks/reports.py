"""How large reports are, how fast they answer a keystroke, and how many sheets they print on.

python benchmarks/reports.py shop.html board.html

It needs Playwright and Chromium. A keystroke's time runs until the page is laid out again.
"""

import os
import re
import shutil
import statistics
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

TYPE = """(input) => ["e", "ea", "a", "an", "", "m", "mi", "s", "", "o"].map((text) => {
    const start = performance.now();
    input.value = text;
    input.dispatchEvent(new Event("input"));
    document.body.getBoundingClientRect();
    return performance.now() - start;
})"""


def main(paths: list[Path]) -> None:
    with sync_playwright() as playwright:
        program = os.environ.get("CHROMIUM") or shutil.which("chromium")
        page = playwright.chromium.launch(executable_path=program).new_page()
        for path in paths:
            page.goto(path.resolve().as_uri())
            sheets = len(
                re.findall(rb"/Type\s*/Page\b", page.pdf(format="A4", prefer_css_page_size=True))
            )
            times = [ms for box in page.locator("input").all() for ms in box.evaluate(TYPE)] or [0]
            print(
                f"{path.name}: {path.stat().st_size / 1e6:.2f} MB, {sheets} sheets, a keystroke in "
                f"{statistics.median(times):.0f} ms (at most {max(times):.0f})"
            )


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))
