import os
import select
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.support.manual import Terminal
from tests.support.tree import write_tree

FILES = {
    "app/BUILD": 'filegroup(name = "app")\nfilegroup(name = "main")\nfilegroup(name = "math")',
    "app/ui/BUILD": 'filegroup(name = "ui")',
    "apt/deep/BUILD": "",
    "apt/docs/no_package.txt": "",
    "odd/BUILD": 'filegroup(name = "\'a")',
    "broken/BUILD": "(",
}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("mig", "migrate"),
        ("-C app help quer", "query"),
        ("migrate --dr", "--dry-run"),
        ("build //ap", "//app/ //app: //apt/"),
        ("build //apt/", "//apt/... //apt/deep:"),
        ("build //app:ma", "//app:main //app:math"),
        ("-C app build -c opt :a", ":all :app"),
        ("migrate --from //app:mai", "//app:main"),
        ("migrate --to=//app/ui:u", "--to=//app/ui:ui"),
        ("query 'deps(//app:mai", "deps(//app:main"),
        ("completion z", "zsh"),
        ("build //nowhere:", ""),
        ("build //broken:x", ""),
        ("build //a:b:", ""),
        ("-C .. build //", ""),
        ("nonsense ", ""),
        ("sample ", ""),
    ],
)
def test_what_is_offered(cli, line, expected):
    result = cli(["completion", "zsh", f"--line=buildgraph {line}"], files=FILES)
    assert (result.exit, result.out.split(), result.err) == (0, expected.split(), "")


@pytest.mark.parametrize(
    ("line", "word", "expected"),
    [
        ("build //app:mai", "mai", "main "),
        ("build //app/ui:", "", "all |ui "),
        ("build //app/u", "//app/u", "//app/ui:"),
        ("migrate --from=//app/u", "//app/u", "//app/ui:"),
        ("build //odd:'", "", "''\\''a|all"),
        ("query 'deps(//app:mai", "deps(//app:mai", "deps(//app:main|deps(//app:main "),
    ],
)
def test_bash_gets_only_the_part_that_it_replaces(
    make_workspace, root, tmp_path, line, word, expected
):
    make_workspace(FILES)
    script = f"""eval "$(buildgraph completion bash)"
COMP_LINE={shlex.quote(f"buildgraph {line}")}; COMP_POINT=${{#COMP_LINE}}
_buildgraph buildgraph {shlex.quote(word)}; IFS='|'; printf %s "${{COMPREPLY[*]}}"
"""
    assert Terminal(root, tmp_path).run(script).stdout == expected


SHELLS = {
    "bash": (["--norc"], 'eval "$(buildgraph completion bash)"'),
    "fish": (["--no-config"], "buildgraph completion fish | source"),
    "zsh": (["-f"], 'autoload compinit; compinit -Du; eval "$(buildgraph completion zsh)"'),
}
NAMES = ["x$(>ran)", "b`>ran`;>ran", "c '\" !! *{x,y}~#&", "e$f1", "e$g"]
KEYS = {
    "//:x\t": NAMES[0],
    "//:b\t": NAMES[1],
    "//:c\t": NAMES[2],
    "'//:c\t": NAMES[2],
    '"//:x\t': NAMES[0],
    '"//:c\t': NAMES[2],
    "//:e\\$f\t": NAMES[3],
}


@pytest.mark.parametrize("shell", SHELLS)
def test_a_completed_name_reaches_the_command_as_it_is(make_workspace, root, tmp_path, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    pty = pytest.importorskip("pty")
    make_workspace({"BUILD": "".join(f"filegroup(name = {name!r})\n" for name in NAMES)})
    launcher = f"""#!/bin/sh
[ "$1" = completion ] && exec {shlex.quote(sys.executable)} -P -m buildgraph "$@"
echo "$#$2" >> received; echo "done $(wc -l < received | tr -d ' ')."
"""
    write_tree(tmp_path, {"bin/buildgraph": launcher})
    flags, set_up = SHELLS[shell]
    ours, theirs = pty.openpty()
    environment = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "HOME": str(tmp_path)}
    process = subprocess.Popen(
        [shell, *flags, "-i"],
        cwd=root,
        env={**environment, "TERM": "dumb", "LC_ALL": "C.UTF-8"},
        **dict.fromkeys(["stdin", "stdout", "stderr"], theirs),
        preexec_fn=lambda: os.login_tty(0),
    )

    def enter(line, number):
        os.write(ours, f"{line}\n".encode())
        shown = b""
        while f"done {number}.".encode() not in shown:
            assert select.select([ours], [], [], 60)[0], shown
            shown += os.read(ours, 4096)

    try:
        enter(f"{set_up}; buildgraph query ready", 1)
        for number, keys in enumerate(KEYS, 2):
            closing = keys[0] if keys[0] in "'\"" and shell != "fish" else ""
            enter(f"buildgraph query {keys}{closing}", number)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)
    received = (root / "received").read_text().splitlines()
    assert received[1:] == [f"2//:{name}" for name in KEYS.values()]
    assert not (root / "ran").exists()
