"""The replay page in Chromium, on a book."""

import shutil
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from benchmarks.tables import Row
from benchmarks.workload import Workload
from clustercoref.agents import StringMatch, record
from clustercoref.experiments import view

_MILLISECONDS, _MEGABYTES = 50, 5  # a step that feels instant, and a page that can be mailed
_TABS = ("costliest", "entities", "tree")
_STEP_AND_PAINT = """async () => {
  document.getElementById("forward").click();
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
}"""


def measure(workload: Workload) -> Iterator[Row]:
    """String match plays. The steps timed are the last, where clusters are largest."""
    played = record(StringMatch(), workload.book(workload.book_tokens))
    times: list[float] = []
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        view(played).save(path := Path(folder, "book.html"))
        megabytes = path.stat().st_size / 1e6
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto(f"{path.as_uri()}#step={len(played.steps) - workload.steps}&gold=true")
        page.wait_for_selector("body[aria-busy=false]")
        for tab in _TABS:
            page.click(f"#tabs [value={tab}]")
            times += _step_times(page, workload.steps // len(_TABS))
    percentiles = quantiles(times, n=100)
    yield Row("a step, at the median", percentiles[49], "ms", "limit", _MILLISECONDS)
    yield Row("a step, at the 95th percentile", percentiles[94], "ms", "limit", _MILLISECONDS)
    yield Row("the page's size", megabytes, "MB", "limit", _MEGABYTES)


def _step_times(page: Page, steps: int) -> list[float]:
    """Milliseconds from a click to the painted frame, in CPU time of the page's main thread."""
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable")

    def clock_after_a_step() -> float:
        page.evaluate(_STEP_AND_PAINT)
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return next(1000 * float(m["value"]) for m in metrics if m["name"] == "ThreadTime")

    clocks = [clock_after_a_step() for _ in range(steps)]
    return [after - before for before, after in pairwise(clocks)]
