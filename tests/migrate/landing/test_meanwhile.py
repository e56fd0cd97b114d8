"""What others merge while a move is under way."""

import pytest

from tests.support.git import commit
from tests.support.landing import Lander, logging_workspace, rule
from tests.support.tree import read_tree

MOVE, TREE = "move //log:log //base:log", "move //log/... //base/log/..."


def begun(cli, root, command):
    lander = Lander(cli, root, logging_workspace())
    whole = lander.whole(command)
    lander.apply(lander.split(command)[0], command="am")
    return lander, whole


def test_a_forwarder_may_get_a_licence_and_a_format(cli, root):
    lander, whole = begun(cli, root, MOVE)
    text = (root / "log/log.h").read_text().replace("#include ", "\n#  include  ")
    commit(root, {"log/log.h": "// Copyright The Authors.\n/* All rights\n reserved. */\n" + text})
    lander.apply(*lander.split(MOVE))
    assert read_tree(root) == whole


def test_code_in_a_forwarder_is_not_deleted_with_it(cli, root):
    begun(cli, root, MOVE)
    commit(root, {"log/log.h": (root / "log/log.h").read_text() + "int verbosity();\n"})
    result = cli(MOVE)
    assert (result.exit, "log/log.h:3:" in result.err) == (1, True), result.out + result.err
    assert "move it to base/log.h" in result.err


def test_an_alias_that_was_pointed_elsewhere_is_no_forwarder(cli, root):
    begun(cli, root, MOVE)
    text = (root / "log/BUILD").read_text().replace('"//base:log"', '"//c"')
    commit(root, {"log/BUILD": text, "c/BUILD": rule("cc_library", "c", deps=["//base:log"])})
    assert (result := cli(MOVE)).exit == 0, result.err
    assert "//base" not in (root / "a/BUILD").read_text()
    assert '"//c"' in (root / "log/BUILD").read_text()


@pytest.mark.parametrize("package", ["log", "log/more"])
def test_what_came_into_the_old_tree_is_named(cli, root, package):
    begun(cli, root, TREE)
    path = f"{package}/BUILD"
    commit(root, {path: read_tree(root).get(path, "") + rule("cc_library", "late")})
    result = cli(TREE)
    assert f"came to //log/... since, and can follow with --merge: //{package}:late" in result.out
    assert (result := cli(f"{TREE} --merge")).exit == 0, result.err
    assert not (root / "log").exists()
