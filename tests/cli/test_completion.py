import shlex
import shutil
import subprocess

import pytest

from tests.support.manual import Terminal

FILES = {
    "app/BUILD": 'filegroup(name = "app")\nfilegroup(name = "main")\nfilegroup(name = "math")',
    "app/ui/BUILD": 'filegroup(name = "ui")',
    "apt/deep/BUILD": "",
    "apt/docs/no_package.txt": "",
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


@pytest.mark.skipif(not shutil.which("fish"), reason="fish is not installed")
def test_fish(make_workspace, root, tmp_path):
    make_workspace(FILES)
    script = "buildgraph completion fish | source; complete -C 'buildgraph build //app:mai'"
    done = Terminal(root, tmp_path).run(f"fish --no-config -c {shlex.quote(script)}")
    assert done.stdout == "//app:main\n"


@pytest.mark.skipif(not shutil.which("zsh"), reason="zsh is not installed")
def test_the_script_for_zsh_parses(cli):
    subprocess.run(["zsh", "-n"], input=cli("completion zsh").out, text=True, check=True)
