"""How to start one test: its command, folder, environment and time limit, as Bazel sets them."""

from __future__ import annotations

import hashlib
import re
from pathlib import Path
from typing import NamedTuple

from buildgraph.build.actions import OUTPUT_FOLDER, Product
from buildgraph.build.context import file_of
from buildgraph.build.options import CommandFlags, variables
from buildgraph.build.request import BuildRequest
from buildgraph.diagnostics import UsageError, encode
from buildgraph.loading.model.targets import Rule
from buildgraph.query.regexes import compile_regex

_TIME_LIMITS = {"short": 60, "moderate": 300, "long": 900, "eternal": 3600}
_INHERITED = ("PATH", "LD_LIBRARY_PATH", "USER")
_FLAKY_ATTEMPTS = 3


class Launch(NamedTuple):
    label: str
    command: list[str]
    folder: Path
    env: dict[str, str]
    runfiles: list[Path]
    records: Path
    """The folder of its log, its report and its temporary files."""
    seconds: int
    attempts: int
    tags: list[str]

    def fingerprint(self) -> str:
        """Differs whenever anything that the test is given differs."""
        digest = hashlib.sha256(encode(repr(self)))
        for runfile in self.runfiles:
            for path in sorted(runfile.rglob("*")) if runfile.is_dir() else [runfile]:
                if path.is_file():
                    digest.update(encode(f"{path} {path.stat().st_mode}"))
                    with path.open("rb") as file:
                        digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()


def time_limits(flags: CommandFlags) -> dict[str, int]:
    """`--test_timeout` gives one limit for all, or one for each kind. -1 keeps a default."""
    given = flags.commas("test_timeout") or ["-1"]
    if len(given) not in (1, 4) or not all(text.isdecimal() or text == "-1" for text in given):
        raise flags.error("test_timeout", "one number of seconds, or four with commas")
    seconds = [int(text) for text in given] * (len(_TIME_LIMITS) // len(given))
    return {
        kind: limit if limit > 0 else default
        for (kind, default), limit in zip(_TIME_LIMITS.items(), seconds, strict=True)
    }


def attempts(flags: CommandFlags, label: str) -> int:
    """What the last `--flaky_test_attempts=[PATTERNS@]N` that fits says; 0 for the default."""
    found = 0
    for value in flags.all("flaky_test_attempts"):
        patterns, _, count = value.rpartition("@")
        try:
            if not re.fullmatch("default|[1-9]|10", count):
                raise re.error("expected 1 to 10 or 'default', perhaps after PATTERNS@")
            if _is_included(patterns, label):
                found = 0 if count == "default" else int(count)
        except re.error as error:
            raise UsageError(f"--flaky_test_attempts={value}: {error.msg}") from None
    return found


def _is_included(patterns: str, label: str) -> bool:
    """They are regular expressions between commas. One that starts with `-` excludes."""
    wanted, unwanted = list[bool](), list[bool]()
    for piece in filter(None, re.split(r"(?<!\\),", patterns)):
        regex = compile_regex(piece[1:] if piece[0] in "+-" else piece)
        (unwanted if piece[0] == "-" else wanted).append(bool(regex.search(label)))
    return (any(wanted) or not wanted) and not any(unwanted)


def shards(test: Rule) -> int:
    """Bazel gives each shard the whole time limit. Here the test runs whole, with their sum."""
    return max(int(test.value("shard_count") or 1), 1)


def launch_of(
    request: BuildRequest, rule: Rule, product: Product, limits: dict[str, int]
) -> Launch:
    """`rule` has its `select()`s resolved."""
    program, flags = product.program, request.flags
    assert program
    records = (
        request.root / file_of(request.workspace, rule.label, f"{OUTPUT_FOLDER}/testlogs").path
    )
    runfiles = request.root / program.runfiles_folder
    folder = runfiles / request.workspace_name
    seconds = limits.get(rule.value("timeout"), limits["moderate"]) * shards(rule)

    env = variables(_INHERITED)
    env |= {"TZ": "UTC", "HOME": str(records / "tmp"), "TMPDIR": str(records / "tmp")}
    env |= request.action_env
    env |= variables(flags.all("test_env"))
    env |= program.env
    env |= variables(rule.value("env_inherit") or ())
    env |= {
        "BAZEL_TEST": "1",
        "PWD": str(folder),
        "RUNFILES_DIR": str(runfiles),
        "TEST_BINARY": program.executable.short_path,
        "TEST_PREMATURE_EXIT_FILE": str(records / "exited_prematurely"),
        "TEST_SIZE": rule.value("size"),
        "TEST_SRCDIR": str(runfiles),
        "TEST_TARGET": rule.label,
        "TEST_TIMEOUT": str(seconds),
        "TEST_TMPDIR": str(records / "tmp"),
        "TEST_UNDECLARED_OUTPUTS_DIR": str(records / "outputs"),
        "TEST_WORKSPACE": request.workspace_name,
        "XML_OUTPUT_FILE": str(records / "test.xml"),
    }
    if test_filter := flags.text("test_filter"):
        env["TESTBRIDGE_TEST_ONLY"] = test_filter
    executable = str(folder / program.executable.short_path)
    return Launch(
        rule.label,
        [*flags.launcher(), executable, *program.args, *flags.all("test_arg")],
        folder,
        env,
        [request.root / file.path for file in product.runfiles],
        records,
        seconds,
        attempts(flags, rule.label) or (_FLAKY_ATTEMPTS if rule.value("flaky") else 1),
        list(rule.value("tags") or ()),
    )
