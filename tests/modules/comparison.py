"""Holds buildgraph's view of generated module graphs against that of one Bazel server."""

import io
import json
import shutil
from contextlib import chdir, redirect_stdout
from difflib import unified_diff

from buildgraph.cli.main import run
from tests.modules.graphs import module_graph
from tests.support.tree import write_tree

QUERY = ["query", "deps(//:t0)", "--noimplicit_deps"]
DETAILS = [*QUERY, "--consistent_labels", "--output=streamed_jsonproto"]


def differences(bazel, seed):
    """Lines of a diff, from Bazel's answers to ours. It empties the server's workspace."""
    files, base = module_graph(seed), bazel.root.parent / "fetched"
    for entry in bazel.root.iterdir():
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    write_tree(bazel.root, files | {".bazelversion": f"{bazel.release}.0.0"})
    labels, details = bazel.lines(*QUERY), _facts(bazel.lines(*DETAILS))
    # The server's output base also holds what earlier workspaces fetched.
    shutil.rmtree(base, ignore_errors=True)
    for name in {line[2:].partition("//")[0] for line in details if seed % 2} - {""}:
        shutil.copytree(bazel.output_base / "external" / name, base / "external" / name)
    write_tree(bazel.root, {"buildgraph.toml": f'loading.output_base = "{base}"'})
    ours = _answer(bazel.root, QUERY) + _facts(_answer(bazel.root, DETAILS))
    return list(unified_diff(labels + details, ours, "Bazel", "buildgraph", n=0, lineterm=""))


def _answer(root, arguments):
    output = io.TextIOWrapper(io.BytesIO(), write_through=True)
    with chdir(root), redirect_stdout(output):
        code = run(arguments)
    assert code == 0
    return output.buffer.getvalue().decode().splitlines()


def _facts(lines):
    facts = []
    for target in map(json.loads, lines):
        rule = target.get("rule") or {"name": str(target)}
        tags = (
            a.get("stringListValue", []) for a in rule.get("attribute", []) if a["name"] == "tags"
        )
        each = ["", *rule.get("ruleInput", []), *next(tags, [])]
        facts += (f"{rule['name']} {fact}" for fact in each)
    return sorted(facts)
