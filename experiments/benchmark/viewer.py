"""The replay page in Chromium, on a text as long as a novel."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from clustercoref.agents import StringMatch, record
from clustercoref.corpora import load_corpus
from clustercoref.errors import InputError
from clustercoref.experiments.benchmark.measuring import Row
from clustercoref.experiments.benchmark.scaling import joined
from clustercoref.experiments.inspection.viewer.page import view

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Page

_DOCUMENTS = 50  # of LitBank; together they have about 100,000 tokens
_MILLISECONDS, _MEGABYTES = 50, 5  # the limits that the figures are held against
_STEPS = 100  # in each view
_STEP_AND_PAINT = """async () => {
  document.getElementById("forward").click();
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
}"""


def book_page() -> Iterator[Row]:
    """String match plays the gold mentions. The steps timed are late ones, where clusters are
    largest, with the gold shown."""
    played = record(StringMatch(), joined(load_corpus("litbank", "train")[:_DOCUMENTS]))
    times: list[float] = []
    with TemporaryDirectory() as folder, chromium() as browser:
        view(played).save(path := Path(folder, "book.html"))
        megabytes = path.stat().st_size / 1e6
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto(f"{path.as_uri()}#step={len(played.steps) - 3 * _STEPS}&gold=true")
        page.wait_for_selector("body[aria-busy=false]")
        for name in ("costliest", "entities", "tree"):
            page.click(f"#tabs [value={name}]")
            times += _step_times(page)
    book = f"viewer, {len(played.document.tokens):,} tokens and {len(played.mentions):,} mentions"
    percentiles = quantiles(times, n=100)
    yield Row(f"{book}: median step / limit", percentiles[49], _MILLISECONDS, "ms", 1)
    yield Row(f"{book}: 95th percentile / limit", percentiles[94], _MILLISECONDS, "ms", 1)
    yield Row(f"{book}: page / limit", megabytes, _MEGABYTES, "MB", 1)


@contextmanager
def chromium() -> Iterator["Browser"]:
    """The system's, or else Playwright's own."""
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        raise InputError("the benchmark needs playwright: pip install playwright") from None
    with sync_playwright() as playwright:
        own = playwright.chromium.executable_path
        programs = map(shutil.which, ("chromium", "chromium-browser", "google-chrome", own))
        if not (program := next(filter(None, programs), None)):
            raise InputError("there is no Chromium; `playwright install chromium` gets one")
        yield playwright.chromium.launch(executable_path=program)


def _step_times(page: "Page") -> list[float]:
    """Milliseconds from a click to the painted frame, in CPU time of the page's main thread."""
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable")

    def clock_after_a_step() -> float:
        page.evaluate(_STEP_AND_PAINT)
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return next(1000 * float(m["value"]) for m in metrics if m["name"] == "ThreadTime")

    clocks = [clock_after_a_step() for _ in range(_STEPS)]
    return [after - before for before, after in pairwise(clocks)]
