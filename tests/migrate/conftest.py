import json

import pytest

from buildgraph.migrate.manual import example_text
from tests.support.migration import check_step

LIBRARIES = {
    "WORKSPACE": 'workspace(name = "shop")\n',
    "log/BUILD": """
        package(default_visibility = ["//visibility:public"])

        cc_library(name = "v1")

        cc_library(name = "v1_lite")
        """,
    "trace/BUILD": """
        package(default_visibility = ["//visibility:public"])

        cc_library(name = "api")

        cc_library(name = "sink")

        cc_library(name = "trace")
        """,
    "conf/BUILD": """
        package(default_visibility = ["//visibility:public"])

        cc_library(name = "base")

        config_setting(name = "arm", values = {"cpu": "arm"})

        config_setting(name = "x86", values = {"cpu": "k8"})

        config_setting(name = "fast", values = {"compilation_mode": "opt"})

        config_setting(name = "arm_fast", values = {"cpu": "arm", "compilation_mode": "opt"})
        """,
}


@pytest.fixture
def libraries():
    return {path: example_text(text) for path, text in LIBRARIES.items()}


@pytest.fixture
def swap(root, libraries):
    """Swaps //log:v1 for //trace:api, in files where `<<before|after>>` marks each change."""

    def run(files, old="//log:v1", new="//trace:api", **options):
        files = {"app/BUILD": files} if isinstance(files, str) else files
        before = {path: _side(text, 0) for path, text in files.items()}
        after = {path: _side(text, 1) for path, text in files.items() if "<<" in text}
        step = f'op = "replace_dep"\nfrom = "{old}"\nto = {json.dumps(new)}'
        return check_step(root, step, libraries | before, after, **options)

    return run


def _side(text, index):
    first, *rest = (example_text(text) if text.startswith("\n") else text).split("<<")
    changes = (piece.partition(">>") for piece in rest)
    return first + "".join(both.split("|")[index] + after for both, _, after in changes)
