import pytest

LOG = {"log/v1.py": "def emit(): pass\ndef stay(): pass\n", "log/v2.py": "def write(): pass\n"}
SWAP = "edit rename_symbol language=python from=log.v1.emit to=log.v2.write"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("from log.v1 import emit\nemit()", "from log.v2 import write\nwrite()"),
        ("from log.v1 import emit as e\ne()", "from log.v2 import write as e\ne()"),
        ("from log.v1 import emit, stay", "from log.v1 import stay\nfrom log.v2 import write"),
        ("import log.v1\nlog.v1.emit()", "import log.v2\nlog.v2.write()"),
        ("import log.v1 as x\nx.emit()", "import log.v2 as x\nx.write()"),
        (
            "from log import v1\nv1.emit(v1.stay)",
            "from log import v1, v2\nv2.write(v1.stay)",
        ),
        ("from log import v1, v2\nv1.emit()", "from log import v2\nv2.write()"),
        (
            "from log.v1 import emit\nfrom log.v2 import write\nemit()",
            "from log.v2 import write\nwrite()",
        ),
        (
            "from log.v1 import emit\ndef write(): emit()",
            "from log.v2 import write as emit\ndef write(): emit()",
        ),
        (
            "from log import v2\ndef f():\n from log import v1\n v1.emit()\ndef g(v1): v1.emit()",
            "from log import v2\ndef f():\n v2.write()\ndef g(v1): v1.emit()",
        ),
        ("patch('log.v1.emit')", "patch('log.v2.write')"),
    ],
)
def test_uses_move_to_another_module(change, before, after):
    files = change(SWAP, {**LOG, "app/main.py": before})
    assert (files["app/main.py"], files["log/v1.py"]) == (after, LOG["log/v1.py"])


@pytest.mark.parametrize(
    ("names", "before", "after"),
    [
        ("from=mock to=unittest.mock", "from mock import patch", "from unittest.mock import patch"),
        ("from=simplejson to=json", "import simplejson\nsimplejson.load", "import json\njson.load"),
        ("from=log.v1 to=log.v2", "from log import v1\nv1.write", "from log import v2\nv2.write"),
        (
            "from=datetime.datetime.utcnow to=datetime.datetime.now",
            "from datetime import datetime\ndatetime.utcnow()",
            "from datetime import datetime\ndatetime.now()",
        ),
        (
            "from=collections.Mapping to=collections.abc.Mapping",
            "import collections\ncollections.Mapping",
            "import collections.abc\ncollections.abc.Mapping",
        ),
    ],
)
def test_modules_and_names_from_elsewhere(change, names, before, after):
    command = f"edit rename_symbol language=python {names}"
    assert change(command, {**LOG, "app/main.py": before})["app/main.py"] == after


def test_a_definition_is_renamed_with_its_uses(change):
    files = {
        "log/v1.py": "__all__ = ['emit']\ndef emit():\n global emit\n emit = emit\n"
        "def f(emit): emit",
        "log/user.py": "from .v1 import emit\nemit()",
    }
    after = change("edit rename_symbol language=python from=log.v1.emit to=log.v1.say", files)
    assert (
        after["log/v1.py"]
        == "__all__ = ['say']\ndef say():\n global say\n say = say\ndef f(emit): emit"
    )
    assert after["log/user.py"] == "from .v1 import say\nsay()"


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("from log.v1 import *\nemit()", "through `import *`"),
        ("from log import v1\nv1 = f()\nv1.emit()", "bound in several ways"),
        ("from log import v1\ngetattr(v1, 'emit')", "looked up by a string"),
        ("from log import v1\nx = v1\nx.emit()", "passed on as a value"),
        ("import_module('log.v1').emit()", "loaded by a string"),
        ("# See v1.emit.", "in a comment"),
    ],
)
def test_a_doubtful_use_is_listed(change, source, reason):
    assert change(SWAP, {**LOG, "app/main.py": source}, says=reason)["app/main.py"] == source


@pytest.mark.parametrize(
    ("keys", "source", "refused"),
    [
        ("to=log.v2.typo", "from log import v1\nv1.emit()", "log/v2 defines no 'typo'"),
        ("to=log.v3.write", "from log import v1\nv1.emit()", "app/main.py:"),
        ("to=log.v2.write", "emit(\n", "app/main.py:1:5: this Python source does not parse"),
        ("to=log.v1.say where=//log/...", "from log.v1 import emit", "does not cover it"),
    ],
)
def test_refusals(change, keys, source, refused):
    command = f"edit rename_symbol language=python from=log.v1.emit {keys}"
    change(command, {**LOG, "app/main.py": source}, refused)


def test_a_name_must_be_qualified_as_in_python(cli):
    result = cli("edit rename_symbol language=python from=a::b to=a.class", {})
    assert (result.exit, "no qualified name of Python" in result.err) == (2, True)


@pytest.mark.parametrize(
    ("new", "before", "after"),
    [
        ("v1.send", "patch('views.old.emit')", "patch('views.old.send')"),
        ("v1.send", "from views import old\nold.emit()", "from views import old\nold.send()"),
        ("v1.send", "import views\nviews.old.emit.x", "import views\nviews.old.send.x"),
        ("v1.send", "patch('views.other.emit')", "patch('views.other.emit')"),
        ("v2.write", "patch('views.old.emit')", "patch('log.v2.write')"),
    ],
)
def test_a_use_through_another_modules_import_follows(change, new, before, after):
    files = {**LOG, "views.py": "from log import v1 as old, v2 as other\n", "app/main.py": before}
    command = f"edit rename_symbol language=python from=log.v1.emit to=log.{new}"
    assert change(command, files)["app/main.py"] == after
