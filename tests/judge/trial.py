"""Makes a change to a generated workspace, and has Bazel judge what buildgraph left."""

import contextlib
import io
import json
import re
import shutil
import subprocess
from collections import Counter
from random import Random
from typing import NamedTuple

from buildgraph.cli.main import run
from tests.judge.changes import MIGRATION, WEIGHTS, Change, random_change
from tests.judge.cleanups import CLEANUPS
from tests.judge.mutation import spoiling
from tests.judge.reshapes import RESHAPES
from tests.judge.workspaces import generate
from tests.support.tree import read_tree, write_tree

FAULTS = ("false proof", "not restored", "refused, yet changed", "mutant proved")


class Verdict(NamedTuple):
    seed: int
    number: int
    change: Change
    result: str
    """One of `FAULTS`, or what happened instead, such as "held" or "refused"."""
    evidence: str = ""

    def __str__(self):
        return f"{self.seed}/{self.number}: {self.result}: {self.change}\n{self.evidence}"


def changes_of(seed, count, reshaping=False, cleaning=False):
    project = generate(seed, with_kit=reshaping, with_repositories=cleaning)
    weights = RESHAPES if reshaping else CLEANUPS if cleaning else WEIGHTS
    return project, [random_change(project, Random(f"{seed}/{n}"), weights) for n in range(count)]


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


def buildgraph(root, command, with_messages=True):
    said, unheard = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    err = said if with_messages else unheard
    with contextlib.chdir(root), contextlib.redirect_stdout(said), contextlib.redirect_stderr(err):
        code = run(command)
    return code, said.buffer.getvalue().decode()


class Judge:
    """One Bazel server for all workspaces, each laid out in its turn in the server's folder."""

    def __init__(self, bazel, scratch):
        self._bazel, self._root, self._scratch = bazel, bazel.root, scratch

    def verdicts(self, seed, count, only=None, mutants=0, reshaping=False, cleaning=False):
        """On each change or, with `mutants`, on that many spoilt copies of each right one."""
        project, changes = changes_of(seed, count, reshaping, cleaning)
        lay_out(self._root, project)
        self._before, failure = self._test()
        assert self._before["PASSED"], f"workspace {seed} is broken: {failure}"
        self._files, self._first_graph = read_tree(self._root), self._graph()
        for number, change in enumerate(changes):
            if only in (None, number):
                if mutants:
                    results = self._judge_mutants(change, mutants, Random(f"{seed}/{number}"))
                else:
                    results = [self._judge(change)]
                yield from (Verdict(seed, number, change, *each) for each in results)
                self._restore()

    def _restore(self):
        _git(self._root, "reset", "-q", "--hard")
        _git(self._root, "clean", "-qfdx")

    def _make(self, change):
        migration = self._scratch / MIGRATION
        steps = change.steps
        if change.proposer:
            code, steps = buildgraph(self._root, change.proposer, with_messages=False)
            if code or "[[step]]" not in steps:
                return code, steps
        migration.write_text(steps)
        command = [str(migration) if word == MIGRATION else word for word in change.command]
        return buildgraph(self._root, command)

    def _judge(self, change):
        code, said = self._make(change)
        if read_tree(self._root) == self._files:
            return "refused" if code else "nothing to do", said
        if code and change.command[0] != "check":  # A fix may leave other findings.
            return "refused, yet changed", said
        if damage := self._damage(change):
            return "false proof", said + damage
        if change.reverse:
            code, said = buildgraph(self._root, change.reverse)
            if code:
                return "refused", f"on the way back: {said}"
            if read_tree(self._root) != self._files and (
                difference := self._graph() ^ self._first_graph
            ):
                return "not restored", "\n".join(sorted(difference))
        return ("held",)

    def _judge_mutants(self, change, count, dice):
        """One that is proved must be harmless, as when a load that is left unused stays."""
        if not change.sound or not change.is_proved or self._make(change)[0]:
            return
        for _ in range(count):
            self._restore()
            with spoiling(dice) as made:
                code, said = self._make(change)
            if made and code:
                yield "mutant refused", said
            elif made:
                evidence = f"{made[0]}\n{said}"
                damage, targets = self._damage(change), self._targets()
                self._restore()
                self._make(change)
                difference = damage or "\n".join(sorted(targets ^ self._targets()))
                yield "mutant proved" if difference else "mutant harmless", evidence + difference

    def _damage(self, change):
        after, failure = self._test()
        if change.deleted_tests is None:
            return failure
        passed = self._before["PASSED"] - change.deleted_tests
        if after["PASSED"] != passed or after["SKIPPED"] > self._before["SKIPPED"]:
            return failure or f"before: {self._before}, after: {after}"
        return ""

    def _test(self):
        """How many tests passed and how many targets were skipped; and what failed, if any did."""
        events = self._scratch / "events.json"
        done = self._bazel.run(
            "test",
            "//...",
            f"--build_event_json_file={events}",
            f"--disk_cache={self._scratch / 'disk'}",
            "--dynamic_mode=off",
            "--spawn_strategy=processwrapper-sandbox",  # The quicker sandbox.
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

    def _targets(self):
        """The call of each rule, with all its values."""
        done = self._bazel.run(
            "query", "//... + @ext//... + @vendored//...", "-k", "--output=build"
        )
        text = re.sub(r"(?m)^(#|  generator_location).*\n", "", done.stdout)
        return set(text.split("\n\n"))
