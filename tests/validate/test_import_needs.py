"""The proof of imports that no file vouches for, and of sources that do not parse."""

import pytest

_FILES = {
    "BUILD": "# gazelle:resolve py yaml @far//:yaml\n",
    "lib/BUILD": 'py_library(name = "lib", srcs = ["text.py"], visibility = ["//app:__pkg__"])',
    "lib/text.py": "",
}
_REMOVE = 'op = "remove_dep"\nlabel = "@far//:yaml"'


@pytest.fixture
def migrate(cli):
    def run(step, source, deps='"@far//:yaml"', more=""):
        build = f'py_library(name = "app", srcs = ["a.py"], deps = [{deps}])\n{more}'
        files = {"app/BUILD": build, "app/a.py": source, "m.toml": f"[[step]]\n{step}"}
        result = cli("migrate m.toml", _FILES | files)
        return result.exit, result.out + result.err

    return run


def test_a_library_that_an_import_needs_stays(migrate):
    status, said = migrate(_REMOVE, "import os\nimport yaml\n")
    assert status == 1
    assert "app/a.py:2:8: //app:app imports yaml, and would not depend on @far//:yaml" in said


@pytest.mark.parametrize(
    "source", ["import os\n", "try:\n    import yaml\nexcept ImportError:\n    pass\n"]
)
def test_one_that_is_not_surely_imported_may_go(migrate, source):
    assert migrate(_REMOVE, source)[0] == 0


def test_it_may_come_through_another_dependency(migrate):
    more = 'py_library(name = "mid", deps = ["@far//:yaml"])'
    step = f'{_REMOVE}\nwhere = "//app"'
    assert migrate(step, "import yaml\n", '":mid", "@far//:yaml"', more)[0] == 0


def test_an_old_lack_is_no_new_fault(migrate):
    assert migrate('op = "remove_dep"\nlabel = "//lib"', "import yaml\n", '"//lib"')[0] == 0


def test_a_replacement_that_is_not_on_disk_is_named(migrate):
    step = 'op = "replace_dep"\nfrom = "@far//:yaml"\nto = "@other//:yaml"'
    status, said = migrate(step, "import yaml\n")
    assert status == 0
    assert "imports of yaml" in said.partition("Not proved:")[2]


@pytest.mark.parametrize(("first", "status"), [("from lib import text", 1), ("import os", 0)])
def test_a_source_that_does_not_parse_blocks_what_may_reach_it(migrate, first, status):
    step = 'op = "move"\nfrom = "//lib:text.py"\nto = "//lib:words.py"'
    got, said = migrate(step, f"{first}\ndef f(:\n", '"//lib"')
    assert (got, "app/a.py:2:" in said) == (status, bool(status))
