import json

import pytest

from tests.languages.python.conftest import PUBLIC, with_build_files

PIP = {
    "MODULE.bazel": """
bazel_dep(name = "rules_python", version = "1.4.0")
pip = use_extension("@rules_python//python/extensions:pip.bzl", "pip")
pip.parse(hub_name = "pypi", python_version = "3.11", requirements_lock = "//:requirements.txt")
use_repo(pip, "pypi")
""",
    "requirements.txt": "PyYAML==6\nPillow==9\nodd-name==1\n"
    "pytest==8\nrequests==2\nurllib3==2\n  # via requests\n",
}
KIT = {"kit/a.py": "", "kit/b.py": "", "kit/__init__.py": "NAME = 1"}
WRAPPED = 'py_library(name = "lib", srcs = ["main.py"], deps = ["//kit:a"])'
MANIFEST = {"gazelle_python.yaml": "manifest:\n  modules_mapping:\n    odd: Odd.Name\n"}


def workspace(source, deps, more=None, kind="py_library"):
    build = f'{kind}(name = "main", srcs = ["main.py"], deps = {json.dumps(deps.split())})\n'
    files = with_build_files({**KIT, "app/BUILD": build, "app/main.py": source})
    more = dict(more or {})
    files["app/BUILD"] += more.pop("app/BUILD", "")
    return {**PIP, "BUILD": "", **files, **more}


@pytest.mark.parametrize(
    ("source", "before", "after", "more"),
    [
        ("import os, kit.a", "//kit:b", "//kit:a", {}),
        ("from kit import NAME", "", "//kit:__init__", {}),
        ("import kit.a", "//kit:__init__ //kit:a", None, {}),
        ("def f():\n from kit.a import X", "", "//kit:a", {}),
        ("try:\n import kit.a\nexcept ImportError:\n pass", "", None, {}),
        ("try:\n import kit.a\nexcept ImportError:\n pass", "//kit:a", None, {}),
        ("if TYPE_CHECKING:\n import kit.a", "//kit:a", None, {}),
        ("APPS = ['kit.a']", "//kit:a", None, {}),
        ("import_module(name)", "//kit:a", None, {}),
        ("import os\ndef f(:", "//kit:a", None, {}),
        ("import kit.a  # gazelle:ignore kit.a", "", None, {}),
        ("import os\n# gazelle:include_dep //kit:a", "//kit:a", None, {}),
        ("import kit.a", "", None, {"BUILD": "# gazelle:python_ignore_dependencies kit"}),
        ("import kit.a", "", None, {"BUILD": "# gazelle:exclude app/main.py"}),
        ("from far.x import y", "", "//kit:b", {"BUILD": "# gazelle:resolve py far //kit:b"}),
        (
            "import json",
            "",
            None,
            {
                "json/BUILD": 'py_library(name = "j", srcs = ["__init__.py"])',
                "json/__init__.py": "X = 1",
            },
        ),
        ("import kit.a", ":lib", None, {"app/BUILD": WRAPPED}),
        ("import yaml\nfrom PIL import Image", "", "@pypi//pillow @pypi//pyyaml", {}),
        ("import requests", "@pypi//pyyaml", "@pypi//requests", {}),
        ("import requests", "@pypi//requests:pkg", None, {}),
        ("import requests", "@com_github_psf_requests//:lib", None, {}),
        ("import urllib3", "@pypi//requests", "@pypi//urllib3", {}),
        ("import odd", "@pypi//odd_name", None, {}),
        ("import odd", "@pypi//pyyaml", "@pypi//odd_name", MANIFEST),
        ("import os", "@pypi//pytest @absent//:lib", None, {}),
    ],
)
def test_deps_follow_the_imports(cli, root, source, before, after, more):
    result = cli("check --select missing-dep,unused-dep --fix app", workspace(source, before, more))
    assert result.exit == 0, result.out + result.err
    deps = json.dumps((before if after is None else after).split())
    assert f"deps = {deps})" in (root / "app/BUILD").read_text()


def test_a_test_needs_its_conftest(cli, root):
    more = {
        "app/BUILD": 'py_library(name = "conftest", srcs = ["conftest.py"])',
        "app/conftest.py": "",
    }
    for files in workspace("import os", "", more, "py_test"), None:
        assert cli("check --select missing-dep,unused-dep --fix app", files).exit == 0
        assert 'deps = [":conftest"]' in (root / "app/BUILD").read_text()


def test_an_ambiguous_import_is_not_guessed(cli):
    call = PUBLIC + 'py_library(name = "lib", srcs = ["util.py"], imports = ["."])'
    more = {f"{x}/{name}": text for x in "pq" for name, text in [("BUILD", call), ("util.py", "")]}
    result = cli("check --select missing-dep --fix", workspace("import util", "", more))
    assert result.exit == 1
    assert "any of //p:lib, //q:lib" in result.out


def test_a_distribution_that_comes_through_another_is_not_lost(cli):
    files = workspace("import urllib3", "@pypi//requests")
    result = cli("edit remove_dep label=@pypi//requests", files)
    assert result.exit == 1
    assert "would not depend on @pypi//urllib3" in result.out + result.err


@pytest.mark.parametrize(
    ("user", "added"), [("", "//api:lib"), (":all", "//api:all"), (":one", "//api:one")]
)
def test_a_generated_module_comes_from_the_library_that_others_use(cli, root, user, added):
    build = f"""load("@protobuf//bazel:py_proto_library.bzl", "py_proto_library")
{PUBLIC}
proto_library(name = "p", srcs = ["x.proto"], import_prefix = "co")
proto_library(name = "ps", deps = [":p"])
py_proto_library(name = "one", deps = [":p"])
py_proto_library(name = "all", deps = [":ps"])
py_library(name = "lib", srcs = [":all"])
proto_library(name = "q", srcs = ["y.proto"], deps = [":p"])
py_proto_library(name = "other", deps = [":q"])
py_library(name = "user", deps = {[*user.split(), ":other"]})
"""
    files = workspace("from co.api import x_pb2", "", {"api/BUILD": build, "api/x.proto": ""})
    assert cli("check --select missing-dep --fix app", files).exit == 0
    assert f'deps = ["{added}"]' in (root / "app/BUILD").read_text()


def test_a_package_under_an_imports_root_is_needed(cli, root):
    call = PUBLIC + 'py_library(name = "cart", srcs = ["__init__.py"], imports = [".."])'
    files = workspace("import cart", "", {"src/cart/BUILD": call, "src/cart/__init__.py": ""})
    assert cli("check --select missing-dep --fix app", files).exit == 0
    assert 'deps = ["//src/cart"]' in (root / "app/BUILD").read_text()
