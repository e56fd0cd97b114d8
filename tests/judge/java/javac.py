"""Builds a workspace's Java as Bazel would, target by target, in one JVM."""

import contextlib
import hashlib
import subprocess
from functools import cache
from pathlib import Path

from buildgraph.loading.workspace import Workspace


class BuildFailure(Exception):
    pass


@contextlib.contextmanager
def javac(scratch):
    source = Path(__file__).with_name("Compiler.java")
    command = ["java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xmx400m", source]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:
        yield Javac(process, scratch / "classes")


class Javac:
    def __init__(self, process, outputs):
        self._process, self._outputs, self._answers = process, outputs, {}

    def _ask(self, *fields):
        """An output's folder is named after all its inputs, so an answer holds for good."""
        line = "\t".join(x if isinstance(x, str) else ":".join(map(str, x)) for x in fields)
        if line not in self._answers:
            print(line, file=self._process.stdin, flush=True)
            self._answers[line] = self._process.stdout.readline() or "error: the JVM has ended"
        if self._answers[line].startswith("error"):
            raise BuildFailure(self._answers[line])
        return self._answers[line].strip()

    def results(self, root):
        """What each program gives, sorted. Raises `BuildFailure`."""
        packages = Workspace(root).packages()
        if errors := [error.message for package in packages for error in package.errors]:
            raise BuildFailure(errors[0])
        rules = {label: rule for package in packages for label, rule in package.rules.items()}

        def below(labels, *attributes):
            found = list(dict.fromkeys(labels))
            for label in found:
                if label not in rules:
                    raise BuildFailure(f"there is no {label}")
                given = (x for name in attributes for x in rules[label].attrs.get(name, ()))
                found += (x for x in dict.fromkeys(given) if x not in found)
            return found

        @cache
        def build(label):
            deps = rules[label].attrs.get("deps", ())
            if label in (every := below(deps, "deps", "exports")):
                raise BuildFailure(f"{label} depends on itself")
            classpath, direct = list(map(build, every)), list(map(build, below(deps, "exports")))
            sources = [root / _path(x) for x in rules[label].attrs.get("srcs", ())]
            inputs = [classpath, direct, [(x.name, x.exists() and x.read_bytes()) for x in sources]]
            output = self._outputs / hashlib.sha256(repr(inputs).encode()).hexdigest()[:20]
            output.mkdir(parents=True, exist_ok=True)
            if sources:
                self._ask("compile", [output], classpath, direct, sources)
            return output

        for label in rules:
            build(label)
        return sorted(
            self._ask("run", map(build, below([x], "deps", "exports", "runtime_deps")), _main(rule))
            for x, rule in rules.items()
            if rule.rule_class.executable
        )


def _path(label):
    return label[2:].replace(":", "/").lstrip("/")


def _main(rule):
    name = rule.label.partition(":")[2]
    named = (x for x in rule.attrs.get("srcs", ()) if _path(x).endswith(f"/{name}.java"))
    path = "/" + _path(next(named, rule.label)).removesuffix(".java")
    implied = path.replace("/javatests/", "/java/").partition("/java/")[2].replace("/", ".")
    return rule.attrs.get("main_class") or implied
