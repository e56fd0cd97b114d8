"""How soon the page of `explore` can be used, and how fast it answers, in headless Chromium."""

from __future__ import annotations

import shutil
import statistics
import time
from collections.abc import Iterator

from benchmarks.measure import Bench

# From the action to the frame that shows its result.
_TIMED = """async ([selector, typed]) => {
  const element = document.querySelector(selector);
  const start = performance.now();
  if (typed) {
    element.value = typed;
    element.dispatchEvent(new Event("input"));
  } else {
    element.click();
    await new Promise((done) => addEventListener("hashchange", done, {once: true}));
  }
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}"""
_ACTIONS = {
    "Open a folder": ("th[scope=row] a", ""),
    "Back to the overview": ("#tab-Overview", ""),
    "List a cell's edges": (".matrix td a", ""),
    "Type a letter": ("#search", "e"),
    "Focus on the most used match": ("[role=option]", ""),
}


def figures(bench: Bench, runs: int) -> Iterator[tuple[str, str]]:
    from playwright.sync_api import sync_playwright

    path = bench.root.parent / "graph.html"
    rules = len(bench.ours("query", "kind(rule, //...)", "--keep_going").lines)
    yield "Rules", f"{rules:,}"
    yield "Write the page", f"{bench.ours('explore', '--out', str(path)).seconds:.1f} s"
    yield "Its size", f"{path.stat().st_size / 1e6:.2f} MB"
    times: dict[str, list[float]] = {title: [] for title in ("Open the page", *_ACTIONS)}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(runs):
            page, start = browser.new_page(), time.perf_counter()
            page.goto(path.as_uri())
            page.wait_for_selector(".matrix")
            times["Open the page"].append(1000 * (time.perf_counter() - start))
            for title, action in _ACTIONS.items():
                times[title].append(page.evaluate(_TIMED, list(action)))
            page.close()
    yield from ((title, f"{statistics.median(each):.0f} ms") for title, each in times.items())
