import pytest

KIT = {"kit/case.py": "X = 1\n", "kit/slug.py": "X = 2\n"}
TREE, FILE, TARGET = "//kit/... //base/kit/...", "kit/slug.py kit/link.py", "//kit:slug //web:slug"
PUBLIC = 'visibility = ["//visibility:public"]'


@pytest.mark.parametrize(
    ("move", "before", "after"),
    [
        (TREE, "import kit.slug as s, os", "import base.kit.slug as s, os"),
        (TREE, "from kit.slug import *", "from base.kit.slug import *"),
        (TREE, "import kit\nkit.__path__", "import base.kit\nbase.kit.__path__"),
        (TREE, "import kit.slug\nx: 'kit.slug.X'", "import base.kit.slug\nx: 'base.kit.slug.X'"),
        (TREE, "import kit.slug\n(kit\n .slug).X", "import base.kit.slug\n(base.kit\n .slug).X"),
        (
            TREE,
            "import kit.slug\ndef f(base): kit.slug.X",
            "import base.kit.slug as slug\ndef f(base): slug.X",
        ),
        (TREE, "patch('kit.slug'\n '.X')", "patch('base.kit.slug'\n '.X')"),
        (TREE, "M = 'kit.slug'\npatch(f'{M}.X')", "M = 'base.kit.slug'\npatch(f'{M}.X')"),
        (TREE, "resources.files('kit')", "resources.files('base.kit')"),
        (TREE, "import os\nimport kit.slug", "import os\nimport base.kit.slug"),
        (
            TREE,
            "import os\n\nimport jinja2\n# Why.\nimport kit.slug  # noqa\n",
            "import os\n\n# Why.\nimport base.kit.slug  # noqa\nimport jinja2\n",
        ),
        (FILE, "from kit import slug\nslug.X\ndel slug", "from kit import link\nlink.X\ndel link"),
        (FILE, "from kit import slug as link", "from kit import link"),
        (
            FILE,
            "from kit import slug\ndef f(link): slug.X",
            "from kit import link as slug\ndef f(link): slug.X",
        ),
        (FILE, "from kit import slug\nlink()", "from kit import link as slug\nlink()"),
        (
            FILE,
            "from kit import slug\n__all__ = ['slug']",
            "from kit import link as slug\n__all__ = ['slug']",
        ),
        (
            FILE,
            "try: from kit import slug\nexcept ImportError: slug = None\nslug.X",
            "try: from kit import link as slug\nexcept ImportError: slug = None\nslug.X",
        ),
        (
            "kit/slug.py kit/a.py",
            "from kit import (\n  case,  # One.\n  slug,  # Two.\n)",
            "from kit import (\n  a,  # Two.\n  case,  # One.\n)",
        ),
        (
            TARGET,
            "from kit import case, slug\r\n",
            "from kit import case\r\nfrom web import slug\r\n",
        ),
        (
            TARGET,
            "from kit import (\n  case,\n  slug,  # Caf\udce9.\n)\n",
            "from kit import (\n  case,\n)\nfrom web import slug  # Caf\udce9.\n",
        ),
        (
            TARGET,
            "if x: from kit import case, slug",
            "if x: from kit import case; from web import slug",
        ),
        (
            TARGET,
            "import kit.slug\nkit.slug.X + kit.case.X",
            "import kit.case\nimport web.slug\nweb.slug.X + kit.case.X",
        ),
        (TARGET, "import kit\nkit.slug.X", "import web.slug\nweb.slug.X"),
        ("//kit:slug //:slug", "from kit import slug\nslug.X", "import slug\nslug.X"),
        (TARGET, "\ufefffrom kit import slug", "\ufefffrom web import slug"),
    ],
)
def test_an_importer_follows(change, move, before, after):
    assert change(f"move {move}", {**KIT, "app/main.py": before})["app/main.py"] == after


@pytest.mark.parametrize(
    ("move", "path", "before", "after"),
    [
        ("//co/kit/... //co/box/...", "co/box/b.py", "from . import a", "from . import a"),
        ("//co/kit:b //co/web:b", "co/web/b.py", "from .a import X", "from co.kit.a import X"),
        ("//co/kit:a //co/kit/in_:a", "co/kit/b.py", "from . import a", "from .in_ import a"),
        ("//co/kit:b //co/x/y:b", "co/x/y/b.py", "from ..kit import a", "from ...kit import a"),
        ("//co/kit:b //web:b", "web/b.py", "from ..kit import a", "from co.kit import a"),
    ],
)
def test_a_relative_import_stays_so_where_it_can(change, move, path, before, after):
    assert change(f"move {move}", {"co/kit/a.py": "X = 1", "co/kit/b.py": before})[path] == after


def test_a_package_keeps_its_interface(change):
    files = {
        **KIT,
        "kit/wrap.py": "def wrap(): pass",
        "kit/__init__.py": "import kit.case\nfrom . import slug\nfrom .wrap import wrap\n",
        "app/main.py": "from kit import wrap",
    }
    moves = [("wrap", "fold"), ("slug", "link"), ("case", "aa")]
    steps = "".join(
        f'[[step]]\nop = "move"\nfrom = "//kit:{a}.py"\nto = "//kit:{b}.py"\n' for a, b in moves
    )
    after = change("migrate m.toml", {**files, "m.toml": steps})
    assert after["app/main.py"] == "from kit import wrap"
    assert after["kit/__init__.py"] == (
        "import kit.aa\nfrom . import link as slug\nfrom .fold import wrap\n"
    )


@pytest.mark.parametrize(
    "reader",
    [
        "from kit.api import slug",
        "patch('kit.api.slug')",
        "from kit import api\ngetattr(api, 'slug')",
        "from kit.api import *",
    ],
)
def test_a_name_that_another_file_reads_stays_bound(change, reader):
    files = {**KIT, "kit/api.py": "from kit import slug", "app/main.py": reader}
    assert change(f"move {FILE}", files)["kit/api.py"] == "from kit import link as slug"


def test_names_under_an_imports_root_stay_short(change):
    files = {
        "src/cart/BUILD": f'py_library(name = "cart", srcs = ["a.py"], imports = [".."], {PUBLIC})',
        "src/cart/a.py": "",
        "app/BUILD": 'py_binary(name = "app", main_module = "cart.a", deps = ["//src/cart"])\n'
        'py_library(name = "b", srcs = ["b.py"], deps = ["//src/cart"])',
        "app/b.py": "from cart import a",
        "MODULE.bazel": 'bazel_dep(name = "rules_python", version = "1.4.0")',
    }
    files["app/BUILD"] = (
        'load("@rules_python//python:defs.bzl", "py_binary")\n' + files["app/BUILD"]
    )
    after = change("move src/cart src/basket", files)
    assert after["app/b.py"] == "from basket import a"
    assert 'main_module = "basket.a"' in after["app/BUILD"]


def test_a_tree_that_moves_within_its_root_is_renamed(change):
    files = {
        "src/cart/BUILD": f'py_library(name = "cart", srcs = ["a.py"], imports = [".."], {PUBLIC})',
        "src/cart/a.py": "",
        "app/BUILD": 'py_library(name = "b", srcs = ["b.py"], deps = ["//src/cart"])',
        "app/b.py": "from cart import a",
    }
    after = change("move src/cart src/shop/cart", files)
    assert after["app/b.py"] == "from shop.cart import a"
    assert 'imports = ["../.."]' in after["src/shop/cart/BUILD"]


def test_an_imports_entry_follows_the_folder_that_it_names(change):
    files = {
        "vendor/BUILD": f'py_library(name = "v", srcs = ["v.py"], {PUBLIC})',
        "vendor/v.py": "",
        "app/BUILD": 'py_library(name = "a", srcs = ["a.py"], imports = ["../vendor"],'
        ' deps = ["//vendor:v"])',
        "app/a.py": "import v",
    }
    after = change("move vendor third/vendor", files)
    assert (after["app/a.py"], '"../third/vendor"' in after["app/BUILD"]) == ("import v", True)


def test_a_plain_folder_moves(change):
    files = {
        "kit/BUILD": f'py_library(name = "kit", srcs = glob(["**/*.py"]), {PUBLIC})',
        "kit/old/a.py": "",
        "app/BUILD": 'py_library(name = "a", srcs = ["a.py"], deps = ["//kit"])',
        "app/a.py": "import kit.old.a\nfrom kit import old\nold.a.X",
    }
    after = change("move kit/old kit/new", files)
    assert after["app/a.py"] == "import kit.new.a\nfrom kit import new\nnew.a.X"


def test_a_program_finds_what_was_beside_it(change):
    build = 'py_library(name = "b", srcs = ["b.py"])\n'
    build += 'py_binary(name = "a", srcs = ["a.py"], deps = [":b"])'
    files = {"app/BUILD": build, "app/a.py": "import b\nb.X", "app/b.py": ""}
    change("move app/b.py app/c.py --dry-run", files, says="+import c\n")
    assert change("move //app:b //kit:b", files)["app/a.py"] == "import kit.b\nkit.b.X"


def test_a_program_keeps_its_main_file_beside_an_opaque_macro(change):
    build = 'load("@absent//:x.bzl", "m")\nm(name = "m")\npy_test(name = "a", srcs = ["a.py"])'
    after = change("move app/a.py app/b.py", {"app/BUILD": build, "app/a.py": ""})
    assert 'main = "b.py"' in after["app/BUILD"]


def test_a_generated_module_follows_its_proto(change):
    files = {
        "api/BUILD": 'load("@protobuf//bazel:py_proto_library.bzl", "py_proto_library")\n'
        'proto_library(name = "p", srcs = ["old.proto"])\n'
        f'py_proto_library(name = "py", deps = [":p"], {PUBLIC})',
        "api/old.proto": "",
        "app/BUILD": 'py_library(name = "a", srcs = ["a.py"], deps = ["//api:py"])',
        "app/a.py": "from api import old_pb2\nold_pb2.X",
    }
    after = change("move api/old.proto api/new.proto", files)
    assert after["app/a.py"] == "from api import new_pb2\nnew_pb2.X"


def test_a_folder_is_not_taken_for_a_distribution_of_its_name(change):
    files = {
        "docker/build.py": "",
        "app/a.py": "import docker",
        "app/BUILD": 'py_library(name = "a", srcs = ["a.py"])',
    }
    assert change("move docker images", files)["app/a.py"] == "import docker"


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"app/main.py": "APPS = ['kit.slug']"}, "app/main.py (still spells an old name"),
        ({"run.sh": "python -m kit.slug"}, "run.sh:1:11: left: still says kit.slug"),
        ({"app/main.py": "import_module(x)"}, "app/main.py (imports a computed name)"),
        ({"old/BUILD": "", "old/x.py": "import kit.slug\nprint 1"}, "old/x.py (does not parse)"),
    ],
)
def test_what_is_not_followed_is_in_the_verdict(change, files, words):
    change(f"move {TARGET}", KIT | files, says=words)


@pytest.mark.parametrize(
    ("command", "source", "refused"),
    [
        (f"move {FILE}", "from kit import slug\ndef f(:", "app/main.py:2:7: this Python source"),
        ("move kit/slug.py kit/case/slug.py", "", "kit/case/ would hide this module"),
        ("move kit my-kit", "import kit.slug", "app/main.py:1"),
        ("move kit json", "", "would hide the standard library's 'json'"),
        ("move //kit:slug //web/x:slug", "import web.x", "app/main.py:1"),
        (f"move {TREE}", "import kit.slug\nkit = wrap(kit)", "'kit' has other uses"),
        (f"move {TREE}", "__import__('kit.slug').slug", "cannot be made 'base.kit.slug'"),
        ("edit delete file=kit/slug.py", "from kit import slug", "app/main.py:1"),
        ("edit delete file=kit/slug.py", "patch('kit.slug.X')", "app/main.py:1"),
        ("edit remove_dep label=//kit:slug where=//app:main", "import kit.slug", "app/main.py:1"),
    ],
)
def test_refusals(change, command, source, refused):
    more = {"web/x.py": "", "app/z.py": "import kit.slug"} if "web/x" in command else {}
    change(
        command,
        {**KIT, **more, "app/main.py": source},
        refused.replace("main", "z") if more else refused,
    )


def test_a_source_that_does_not_parse_blocks_only_what_may_reach_it(change):
    change(f"move {FILE}", {**KIT, "app/main.py": "print 'x'"})


LENDER = {
    "app/BUILD": 'py_library(name = "lib", srcs = ["lib.py"])\n'
    'py_library(name = "extra", srcs = ["extra.py"])\n'
    'py_binary(name = "main", srcs = ["main.py"], deps = [":extra", ":lib"])',
    "app/lib.py": "def f():\n from app import extra",
    "app/extra.py": "",
    "app/main.py": "from app import lib",
}


def test_a_program_keeps_what_its_library_imports_without_a_dependency(change):
    change("edit remove_dep label=//app:extra", LENDER, "which //app:main would no longer provide")
    change("check --select unused-dep", LENDER)


def test_a_test_cannot_leave_its_fixtures(change):
    files = {
        "t/BUILD": 'py_library(name = "conftest", srcs = ["conftest.py"])\n'
        'py_test(name = "a", srcs = ["a.py"], deps = [":conftest"])',
        "t/conftest.py": "@pytest.fixture\ndef store(): pass",
        "t/a.py": "def test(store): pass",
    }
    change("move //t:a //u:a", files, "would lose the fixtures of t/conftest.py")
    change("move //t:a //t/deep:a", files)
