"""Makes a change to a generated workspace, and has Bazel judge what buildgraph left."""

import contextlib
import io
import json
import shutil
import subprocess
from collections import Counter
from random import Random
from typing import NamedTuple

from buildgraph.cli.main import run
from tests.judge.changes import MIGRATION, Change, random_change
from tests.judge.workspaces import generate
from tests.support.tree import read_tree, write_tree

FAULTS = ("false proof", "not restored", "refused, yet changed")


class Verdict(NamedTuple):
    seed: int
    number: int
    change: Change
    result: str
    """One of `FAULTS`, or "held", "refused" or "nothing to do"."""
    evidence: str = ""

    def __str__(self):
        return f"{self.seed}/{self.number}: {self.result}: {self.change}\n{self.evidence}"


def changes_of(seed, count):
    project = generate(seed)
    return project, [random_change(project, Random(f"{seed}/{n}")) for n in range(count)]


def lay_out(root, project):
    """In place of what was there, and committed."""
    for entry in root.iterdir():
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    write_tree(root, project.tree())
    _git(root, "init", "-q")
    _git(root, "add", "-A")
    _git(root, "-c", "user.name=judge", "-c", "user.email=judge@example.com", "commit", "-qm.")


def _git(root, *arguments):
    subprocess.run(["git", *arguments], cwd=root, check=True)


def buildgraph(root, command):
    said = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)
    with contextlib.chdir(root), contextlib.redirect_stdout(said), contextlib.redirect_stderr(said):
        code = run(command)
    return code, said.buffer.getvalue().decode()


class Judge:
    """One Bazel server for all workspaces, each laid out in its turn in the server's folder."""

    def __init__(self, bazel, scratch):
        self._bazel, self._root, self._scratch = bazel, bazel.root, scratch

    def verdicts(self, seed, count, only=None):
        project, changes = changes_of(seed, count)
        lay_out(self._root, project)
        before, failure = self._test()
        assert before["PASSED"], f"workspace {seed} is broken: {failure}"
        graph, files = self._graph(), read_tree(self._root)
        for number, change in enumerate(changes):
            if only in (None, number):
                yield Verdict(seed, number, change, *self._judge(change, before, graph, files))
                _git(self._root, "reset", "-q", "--hard")
                _git(self._root, "clean", "-qfdx")

    def _judge(self, change, before, graph, files):
        migration = self._scratch / MIGRATION
        migration.write_text(change.steps)
        command = [str(migration) if word == MIGRATION else word for word in change.command]
        code, said = buildgraph(self._root, command)
        if read_tree(self._root) == files:
            return "refused" if code else "nothing to do", said
        if code and command[0] != "check":  # A fix may leave other findings.
            return "refused, yet changed", said
        after, failure = self._test()
        if failure:
            return "false proof", said + failure
        passed = before["PASSED"] - change.deleted_tests
        if after["PASSED"] != passed or after["SKIPPED"] > before["SKIPPED"]:
            return "false proof", f"{said}before: {before}, after: {after}"
        if change.reverse:
            code, said = buildgraph(self._root, change.reverse)
            if code:
                return "refused", f"on the way back: {said}"
            if read_tree(self._root) != files and (difference := self._graph() ^ graph):
                return "not restored", "\n".join(sorted(difference))
        return ("held",)

    def _test(self):
        """How many tests passed and how many targets were skipped; and what failed, if any did."""
        events = self._scratch / "events.json"
        done = self._bazel.run(
            "test",
            "//...",
            f"--build_event_json_file={events}",
            f"--disk_cache={self._scratch / 'disk'}",
            "--dynamic_mode=off",
            "--spawn_strategy=processwrapper-sandbox",  # The Linux one hides /tmp.
            "--noexperimental_split_xml_generation",
            "--noshow_progress",
        )
        if done.returncode:
            lines = (done.stderr + done.stdout).splitlines()
            errors = [line[:300] for line in lines if "error" in line.lower() or "FAIL" in line]
            return Counter(), "\n".join(errors[:4] or lines)
        results = Counter()
        for event in map(json.loads, events.read_text().splitlines()):
            results[event.get("testSummary", {}).get("overallStatus")] += 1
            results[event.get("aborted", {}).get("reason")] += 1
        return results, ""

    def _graph(self):
        """Its nodes and edges, apart from visibility: a move widens that, and never narrows it."""
        flags = ["--output=graph", "--nograph:factored", "--noimplicit_deps", "--nonodep_deps"]
        done = self._bazel.run("query", "deps(//...) - kind(package, deps(//...))", *flags)
        return {line.strip() for line in done.stdout.splitlines()} or {done.stderr}
