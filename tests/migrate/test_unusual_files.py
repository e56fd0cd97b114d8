"""Sources that cannot be edited as ASCII, huge files, and odd names."""

import os
import tracemalloc

import pytest

from tests.support.tree import read_tree, write_tree

FILES = {
    "WORKSPACE": "",
    "lib/BUILD": 'cc_library(name = "lib", hdrs = ["lib.h"], visibility = ["//visibility:public"])',
    "lib/lib.h": "int old();\n",
    "app/BUILD": 'cc_library(name = "app", srcs = ["app.cc"], deps = ["//lib"])',
    "rename.toml": '[[step]]\nop = "rename_symbol"\nfrom = "old"\nto = "fresh"',
    "add.toml": '[[step]]\nop = "add_include"\nheader = "vector"',
}
# The second byte of this character is a backslash in Shift-JIS, and of the next in GBK and Big5.
USER = '// 表\n#include "lib/lib.h"\nauto s = "表"; int x = old();\n'
UNSAFE = [
    *(USER.encode(name) for name in ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "shift_jis")),
    USER.encode("iso2022_jp"),
    USER.replace("表", "功").encode("big5"),
]


@pytest.mark.parametrize("source", UNSAFE)
@pytest.mark.parametrize("command", ["migrate rename.toml", "migrate add.toml", "move lib core"])
def test_a_step_that_would_edit_such_a_source_refuses_by_name(cli, root, source, command):
    write_tree(root, FILES | {"app/app.cc": source})
    before = read_tree(root)
    result = cli(command)
    assert (result.exit, "app/app.cc: cannot be edited safely" in result.err) == (1, True)
    assert read_tree(root) == before


@pytest.mark.parametrize("encoding", ["utf-16", "shift_jis"])
def test_one_that_the_step_has_no_business_in_stops_nothing(cli, root, encoding):
    source = "// 表\nint x;\n".encode(encoding)
    assert cli("migrate rename.toml", FILES | {"app/app.cc": source}).exit == 0
    assert cli("move app program").exit == 0
    assert (root / "program/app.cc").read_bytes() == source


@pytest.mark.parametrize(
    "text", ['"é\\n"'.encode("latin-1"), '"表"'.encode("euc_jp"), '"表\\""'.encode()]
)
def test_other_encodings_are_edited_as_bytes(cli, root, text):
    source = b"auto s = " + text + b"; int x = old();\n"
    assert cli("migrate rename.toml", FILES | {"app/app.cc": source}).exit == 0
    assert (root / "app/app.cc").read_bytes() == source.replace(b"old", b"fresh")


@pytest.mark.parametrize("name", ["Icon\r", "a\\b", "new\nline", "a:b"])
def test_a_file_that_no_label_can_name_moves_like_any_other(cli, root, name):
    assert cli("move lib core", FILES | {"app/app.cc": "", f"lib/{name}": "x"}).exit == 0
    assert (root / "core" / name).read_text() == "x"


@pytest.mark.parametrize("start", [b"", b"text\n" * 2000])
def test_a_huge_file_moves_without_being_read(cli, root, start):
    build = FILES["lib/BUILD"].replace("hdrs", 'data = ["model.bin"], hdrs')
    write_tree(root, FILES | {"app/app.cc": USER, "lib/BUILD": build, "lib/model.bin": start})
    os.truncate(root / "lib/model.bin", 1 << 28)
    inode = (root / "lib/model.bin").stat().st_ino
    tracemalloc.start()
    try:
        for command in ("move lib core --dry-run", "move lib core", "undo", "move lib core"):
            assert cli(command).exit == 0
        assert tracemalloc.get_traced_memory()[1] < 1 << 27
    finally:
        tracemalloc.stop()
    assert (root / "core/model.bin").stat().st_ino == inode


def test_a_swap_reads_no_huge_data_file(cli, root):
    other = FILES["lib/BUILD"].replace('"lib"', '"other"')
    data = {"lib/BUILD": FILES["lib/BUILD"] + "\n" + other, "lib/mappings.csv": "a,b\n" * 4000}
    write_tree(root, FILES | data | {"app/app.cc": USER})
    os.truncate(root / "lib/mappings.csv", 1 << 28)
    tracemalloc.start()
    try:
        assert cli("migrate --from //lib --to //lib:other").exit == 0
        assert tracemalloc.get_traced_memory()[1] < 1 << 27
    finally:
        tracemalloc.stop()


def test_a_mention_in_a_file_that_was_renamed_has_its_line(cli):
    result = cli("move lib core", FILES | {"app/app.cc": "", "lib/README": "\nSee //lib:lib.\n"})
    assert "core/README:2:5" in result.out
