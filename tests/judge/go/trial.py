"""Makes changes, and has `go vet`, gofmt and its own reader of BUILD files judge the result."""

import contextlib
import io
import os
import re
import shutil
import subprocess
from pathlib import Path
from random import Random
from typing import NamedTuple

from buildgraph.cli.main import run
from tests.judge.go.changes import KINDS, Change
from tests.judge.go.workspaces import EXTERNAL, EXTERNAL_FILES, MODULE, workspace
from tests.support.tree import read_tree, write_tree

FAULTS = ("false proof", "refused, though sound", "crashed", "wrote, though it refused")
_OFFLINE = {"GOPROXY": "off", "GOTOOLCHAIN": "local", "GOFLAGS": "-trimpath", "CGO_ENABLED": "0"}


class Verdict(NamedTuple):
    seed: int
    number: int
    kind: str
    change: Change
    result: str
    detail: str = ""

    def __str__(self):
        command = " ".join(self.change.arguments)
        head = f"seed {self.seed}, change {self.number}: {self.result}"
        return f"{head}\n{command}\n{self.change.migration}{self.detail}"


def _tool(root, *command):
    done = subprocess.run(
        command, cwd=root, env=os.environ | _OFFLINE, capture_output=True, text=True
    )
    return done.stdout + done.stderr


def _rules(root):
    found = {}
    for build in root.rglob("BUILD"):
        folder = build.parent.relative_to(root).as_posix()

        def declare(name, folder=folder, **attributes):
            found[f"//{folder}:{name}"] = {"folder": folder, **attributes}

        def glob(include, exclude=(), build=build, **_):
            paths = (path for pattern in include for path in build.parent.glob(pattern))
            return [path.name for path in paths if not any(map(path.match, exclude))]

        names = dict.fromkeys(["go_library", "go_test", "go_binary"], declare)
        names |= dict.fromkeys(["load", "exports_files"], lambda *_, **__: None)
        exec(build.read_text(), names | {"glob": glob})
    return found


def _labels(rule, attribute):
    for text in rule.get(attribute, ()):
        if not text.startswith(("//", "@")):
            yield f"//{rule['folder']}:{text.lstrip(':')}"
        else:
            yield text if ":" in text else f"{text}:{text.rpartition('/')[2]}"


def _undeclared(root):
    """What rules_go would refuse."""
    rules, listed = _rules(root), set()
    paths = {label: rule.get("importpath") for label, rule in rules.items()}
    paths["@com_github_acme_uuid//:uuid"] = EXTERNAL
    for label, rule in rules.items():
        parts = [rule, *(rules[x] for x in _labels(rule, "embed"))]
        given = {paths[x] for part in parts for x in _labels(part, "deps")}
        given.update(part.get("importpath") for part in parts[1:])
        data = {x[2:].replace(":", "/") for x in _labels(rule, "embedsrcs")}
        for source in (Path(x[2:].replace(":", "/")) for x in _labels(rule, "srcs")):
            text = (root / source).read_text()
            listed.add(root / source)
            if paths[label] not in (None, f"{MODULE}/{source.parent}"):
                yield f"{label} has {source}, and the importpath {paths[label]}"
            for path in set(re.findall(r'"(\w+\.com/.*?)"', text)) - given:
                yield f"{label} imports {path}"
            for name in re.findall(r"//go:embed (.*)", text):
                yield from [f"{label} embeds {name}"] * (f"{source.parent}/{name}" not in data)
    yield from (
        f"{path} is in no rule"
        for path in set(root.rglob("*.go")) - listed
        if "_test" not in path.name
    )


def problems(root):
    said = _tool(root, "go", "vet", "-atomic", "./...") + _tool(root, "gofmt", "-d", ".")
    if any(root.rglob("*on*.go")):
        said += _tool(root, "go", "vet", "-atomic", "-tags=fast", "./...")
    return said + "\n".join(_undeclared(root))


def _buildgraph(root, arguments):
    out = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)
    with contextlib.chdir(root), contextlib.redirect_stdout(out), contextlib.redirect_stderr(out):
        code = run(arguments)
    return code, out.buffer.getvalue().decode()


def _lay_out(root, files):
    shutil.rmtree(root, ignore_errors=True)
    write_tree(root, files)


def _result(root, change, output):
    start = read_tree(root)
    code, said = _buildgraph(root, change.arguments)
    if "Traceback" in said or code > 1:
        return "crashed", said
    if code and change.sound:
        return "refused, though sound", said
    if read_tree(root) == start and not change.spoilt:
        return "refused" if code else "nothing to do", said
    if code:
        return "wrote, though it refused", said
    wrong = problems(root)
    if (
        not wrong
        and change.keeps_output
        and (printed := _tool(root, "go", "run", "./cmd")) != output
    ):
        wrong = f"it prints {printed}, not {output}"
    return "false proof" if wrong else "held", said + wrong


def verdicts(scratch, seed, count, only=None):
    root = scratch / "workspace"
    files, packages = workspace(Random(seed))
    write_tree(scratch / "uuid", EXTERNAL_FILES)
    _lay_out(root, files)
    wrong = _tool(root, "gofmt", "-w", ".") + problems(root)
    assert not wrong, f"seed {seed} does not build: {wrong}"
    files, output = read_tree(root), _tool(root, "go", "run", "./cmd")
    for number in range(count) if only is None else [only]:
        random = Random(f"{seed} {number}")
        kind = KINDS[(seed + number) % len(KINDS)]
        change = kind(random, files, packages)
        _lay_out(root, files | change.spoilt)
        (scratch / "change.toml").write_text(change.migration)
        yield Verdict(seed, number, kind.__name__, change, *_result(root, change, output))
