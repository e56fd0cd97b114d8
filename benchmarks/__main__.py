"""The command line of the benchmarks. Tables go to standard output, as Markdown."""

from __future__ import annotations

import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from benchmarks import edits, growth, monorepo, page, works
from benchmarks.measure import Bench, Run, median_run

app = typer.Typer(add_completion=False, help=sys.modules[__package__].__doc__)
_COLUMNS = ("Work", "buildgraph", "Peer", "Its time", "Ratio", "Our memory", "Checked")
_Workspace = Annotated[Path | None, typer.Argument(help="It is copied, not changed.")]
_Packages = Annotated[int, typer.Option(help="Without a workspace: the size to generate.")]


@contextmanager
def _bench(fill: Callable[[Path], object]) -> Iterator[Bench]:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch) / "workspace"
        fill(root)
        yield Bench(root, Path(scratch))


def _filling(workspace: Path | None, packages: int) -> Callable[[Path], object]:
    if workspace:
        return lambda root: shutil.copytree(workspace, root, True)
    return lambda root: monorepo.write(root, packages)


def _row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def _header(*cells: str) -> None:
    _row(*cells)
    _row(*["---"] * len(cells))


@app.command()
def peers(
    workspace: _Workspace = None,
    packages: _Packages = 10_000,
    target: Annotated[str, typer.Option(help="For rdeps; its BUILD file is edited.")] = "",
    swap: Annotated[tuple[str, str] | None, typer.Option(help="An old and a new label.")] = None,
    attributes: Annotated[bool, typer.Option(help="Also edit every cc_library.")] = False,
    move: Annotated[tuple[str, str] | None, typer.Option(help="An old and a new tree.")] = None,
    queries: Annotated[bool, typer.Option(help="Without them, Bazel is not needed.")] = True,
    runs: int = 3,
) -> None:
    """Run buildgraph and the `bazel` and `buildozer` on PATH in turn."""
    if workspace is None:
        target, swap = f"//{monorepo.folder(packages // 2)}:unit0", (monorepo.OLD, monorepo.NEW)
    for tool, is_needed in ("bazel", queries), ("buildozer", swap or attributes):
        if is_needed and not shutil.which(tool):
            sys.exit(f"{tool} is not on PATH")

    with _bench(_filling(workspace, packages)) as bench:
        _header(*_COLUMNS)
        if queries:
            try:
                _print(_queries(bench, target, runs))
            finally:
                bench.run(["bazel", "clean", "--expunge"])
        _print([edits.swap(bench, runs, *swap)] if swap else ())
        _print(edits.attributes(bench, runs) if attributes else ())
        _print([edits.move(bench, runs, *move)] if move else ())


def _print(results: Iterable[works.Result]) -> None:
    for work, peer, ours, theirs, megabytes, remark in results:
        beside = (peer, f"{theirs:.2f} s", f"{theirs / ours:.2f}") if peer else ("", "", "")
        _row(work, f"{ours:.2f} s", *beside, f"{megabytes:,.0f} MB", remark)


def _queries(bench: Bench, target: str, runs: int) -> Iterator[works.Result]:
    yield from works.listing_rules(bench, runs)
    if target:
        folder = Path(target.removeprefix("//").partition(":")[0])
        build_file = next(
            f for f in (folder / "BUILD.bazel", folder / "BUILD") if (bench.root / f).exists()
        )
        yield works.rdeps_after_an_edit(bench, runs, target, build_file.as_posix())
        yield works.checking_a_file(bench, runs, build_file.as_posix())


@app.command()
def gazelle(
    workspace: Annotated[Path, typer.Argument(help="One in Go. It is copied, not changed.")],
    runs: int = 5,
) -> None:
    """Run the checks of imports and the `gazelle` on PATH in turn."""
    if not shutil.which("gazelle"):
        sys.exit("gazelle is not on PATH")
    with _bench(_filling(workspace, 0)) as bench:
        _header(*_COLUMNS)
        _print(works.checking_imports(bench, runs))


@app.command()
def explore(
    workspace: _Workspace = None,
    packages: _Packages = 10_000,
    runs: int = 5,
) -> None:
    """Time the page of `explore` in the `chromium` on PATH."""
    with _bench(_filling(workspace, packages)) as bench:
        _header("Work", "Figure")
        for row in page.figures(bench, runs):
            _row(*row)


@app.command()
def hotspots(
    workspace: _Workspace = None,
    packages: _Packages = 1_000,
    since: str = "1y",
    runs: int = 3,
) -> None:
    """Time `hotspots` with a warm cache."""
    with _bench(_filling(workspace, packages)) as bench:
        _header(*_COLUMNS)
        _print([works.ranking_hotspots(bench, runs, since)])


@app.command("growth")
def ten_times(only: Annotated[str, typer.Argument(help="A part of a work's title.")] = "") -> None:
    """Compare the CPU time of some works on an input and on ten times that, with no cache."""
    _header("Work", "Sizes", "Smaller", "Larger", "Growth", "Memory")
    for work in (each for each in growth.WORKS if only in each.title):
        sizes = work.size, work.size * 10
        small, large = (_once(work, size) for size in sizes)
        times = [f"{run.cpu_seconds:.2f} s" for run in (small, large)]
        ratio, memory = f"{large.cpu_seconds / small.cpu_seconds:.1f}", f"{large.megabytes:,.0f} MB"
        _row(work.title, "{:,} and {:,}".format(*sizes), *times, ratio, memory)


def _once(work: growth.Work, size: int) -> Run:
    files = {"MODULE.bazel": "", **work.files(size)}
    with _bench(lambda root: monorepo.write_files(root, files)) as bench:
        run = bench.ours(*work.arguments, watch=True)
    if run.exit_code != work.exit_code:
        sys.exit(f"{work.title}: it exits with {run.exit_code}")
    return run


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

    files, swap = edits.Snapshot(bench), ("migrate", "--from", monorepo.OLD, "--to", monorepo.NEW)
    for work in (cold_query, query, check, lambda: files.ours(*swap, watch=True)):
        run = median_run(runs, work)
        yield f"{run.seconds:.2f} s, {run.megabytes:,.0f} MB"


app()
