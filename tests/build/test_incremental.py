import json
import os
import re
import subprocess

import pytest

FILES = {
    "BUILD": """
cc_library(name = "a", srcs = glob(["a*.c"]), hdrs = ["a.h", "unused.h"])
cc_library(name = "b", srcs = ["b.c"], deps = [":a"])
cc_binary(name = "app", srcs = ["main.c"], deps = [":a", ":b"])""",
    "a.h": "#define A 1\nint more(void);",
    "unused.h": "",
    "a.c": '#include "a.h"\nint a = A;',
    "a_more.c": "int more(void) { return 0; }",
    "b.c": "int b;",
    "main.c": '#include "a.h"\nint main(void) { return A + more(); }',
}


@pytest.fixture
def compiled(cli):
    def build(flags=""):
        result = cli(f"build //... {flags}")
        assert result.exit == 0, result.err
        return sorted(re.findall(r"Compiling (\S+)", result.err))

    assert cli("build //...", files=FILES).exit == 0
    return build


def test_a_second_build_does_nothing(cli, compiled):
    assert "nothing to do" in cli("build //...").err


def test_a_header_rebuilds_only_the_sources_that_include_it(compiled, root):
    (root / "a.h").touch()
    assert compiled() == ["a.c", "main.c"]
    (root / "unused.h").touch()
    assert compiled() == []


def test_an_edit_is_noticed_even_if_the_file_looks_older(cli, compiled, root):
    (root / "a.h").write_text(FILES["a.h"].replace("1", "7"))
    os.utime(root / "a.h", (1, 1))
    assert cli("run :app").exit == 7


def test_a_removed_source_leaves_its_archive(cli, compiled, root):
    (root / "a_more.c").unlink()
    result = cli("build :app")
    assert result.exit == 1
    assert "//:app: Linking app failed" in result.err
    assert "more" in result.err


def test_each_configuration_keeps_its_own_outputs(compiled):
    assert len(compiled("--copt=-DOTHER")) == 4
    assert compiled() == []
    assert compiled("--copt=-DOTHER") == []


def test_compile_commands_work_and_name_no_standard(cli, compiled, root):
    assert cli("build :app --compile_commands").exit == 0
    entries = json.loads((root / "compile_commands.json").read_text())
    assert {entry["file"] for entry in entries} == {str(path) for path in root.glob("*.c")}
    for entry in entries:
        assert not any(word.startswith("-std") for word in entry["arguments"])
    subprocess.run(entries[0]["arguments"], cwd=entries[0]["directory"], check=True)


def test_the_builds_of_a_workspace_that_is_gone_are_removed(cli, compiled, root):
    builds = os.path.join(os.environ["XDG_CACHE_HOME"], "buildgraph", "builds")
    before = os.listdir(builds)
    moved = root.rename(root.with_name("moved"))
    assert cli("build :b", cwd=moved).exit == 0
    assert set(before).isdisjoint(os.listdir(builds))


def test_a_program_and_a_package_may_take_each_others_name(cli, compiled):
    package = {"app/BUILD": 'cc_library(name = "x", srcs = ["x.c"])', "app/x.c": "int x;"}
    assert cli("build //app:x", files=package).exit == 0
    assert cli("build :app").exit == 0
