"""The command line of the benchmarks. Tables go to standard output, as Markdown."""

from __future__ import annotations

import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from benchmarks import monorepo, works
from benchmarks.measure import Bench, Run, median_run

app = typer.Typer(add_completion=False, help=sys.modules[__package__].__doc__)


@contextmanager
def _bench(fill: Callable[[Path], object]) -> Iterator[Bench]:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch) / "workspace"
        fill(root)
        yield Bench(root, Path(scratch))


def _row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def _header(*cells: str) -> None:
    _row(*cells)
    _row(*["---"] * len(cells))


@app.command()
def peers(
    workspace: Annotated[Path | None, typer.Argument(help="It is copied, not changed.")] = None,
    packages: Annotated[
        int, typer.Option(help="Without a workspace: the size to generate.")
    ] = 10_000,
    target: Annotated[str, typer.Option(help="For rdeps; its BUILD file is edited.")] = "",
    swap: Annotated[tuple[str, str] | None, typer.Option(help="An old and a new label.")] = None,
    runs: int = 5,
) -> None:
    """Run buildgraph and the `bazel` and `buildozer` on PATH in turn."""
    if workspace is None:
        target, swap = f"//{monorepo.folder(packages // 2)}:unit0", (monorepo.OLD, monorepo.NEW)
    for tool in ("bazel", "buildozer")[: 2 if swap else 1]:
        if not shutil.which(tool):
            sys.exit(f"{tool} is not on PATH")

    def fill(root: Path) -> object:
        return (
            shutil.copytree(workspace, root, True) if workspace else monorepo.write(root, packages)
        )

    with _bench(fill) as bench:
        _header("Work", "buildgraph", "Peer", "Its time", "Ratio", "Our memory", "Checked")
        try:
            for work, peer, ours, theirs, megabytes, remark in _results(bench, target, swap, runs):
                times = f"{ours:.2f} s", peer, f"{theirs:.2f} s", f"{theirs / ours:.1f}"
                _row(work, *times, f"{megabytes:,.0f} MB", remark)
        finally:
            bench.run(["bazel", "clean", "--expunge"])


def _results(
    bench: Bench, target: str, swap: tuple[str, str] | None, runs: int
) -> Iterator[works.Result]:
    yield from works.listing_rules(bench, runs)
    if target:
        folder = Path(target.removeprefix("//").partition(":")[0])
        build_file = next(
            f for f in (folder / "BUILD.bazel", folder / "BUILD") if (bench.root / f).exists()
        )
        yield works.rdeps_after_an_edit(bench, runs, target, build_file.as_posix())
        yield works.checking_a_file(bench, runs, build_file.as_posix())
    if swap:
        bench.run(["bazel", "shutdown"])
        yield works.Swap(bench, *swap).compared(runs)


@app.command()
def scaling(sizes: list[int], runs: int = 3) -> None:
    """Time buildgraph alone on generated workspaces with these numbers of packages."""
    _header("Packages", "`query`, empty cache", "`query`, again", "`check`", "`migrate`")
    for size in sizes:
        with _bench(lambda root, size=size: monorepo.write(root, size)) as bench:
            monorepo.write_sources(bench.root, size)
            _row(f"{size:,}", *_costs(bench, runs))


def _costs(bench: Bench, runs: int) -> Iterator[str]:
    def query() -> Run:
        return bench.ours("query", works.ALL_RULES, watch=True)

    def cold_query() -> Run:
        bench.empty_cache()
        return query()

    def check() -> Run:
        return bench.ours("check", watch=True)

    swap = works.Swap(bench, monorepo.OLD, monorepo.NEW)
    for work in (cold_query, query, check, lambda: swap.ours(watch=True)):
        run = median_run(runs, work)
        yield f"{run.seconds:.2f} s, {run.megabytes:,.0f} MB"


app()
