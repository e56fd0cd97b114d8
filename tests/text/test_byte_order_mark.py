import codecs

import pytest

FILES = {
    "BUILD": 'cc_library(name = "a", srcs = ["a.cc"])\n',
    "a.cc": "int a;\n",
}


@pytest.mark.parametrize(
    ("step", "path", "start"),
    [
        ('op = "add_include"\nheader = "<new>"', "a.cc", b"#include <new>"),
        ('op = "set_attr"\nattr = "linkstatic"\nvalue = true', "BUILD", b"cc_library("),
    ],
)
def test_the_mark_stays_first_in_an_edited_file(cli, root, step, path, start):
    files = {**FILES, "step.toml": f"[[step]]\n{step}\n"}
    done = cli("migrate step.toml", {name: "\ufeff" + text for name, text in files.items()})
    assert done.exit == 0, done.err
    content = (root / path).read_bytes()
    assert content.startswith(codecs.BOM_UTF8 + start)
    assert content[3:] != FILES[path].encode()
    assert content.count(codecs.BOM_UTF8) == 1
