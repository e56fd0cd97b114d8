from inspect import cleandoc

import pytest

HOSTILE = "</script><img src=x onerror=alert(1)>"
SHOP = {
    "defs.bzl": 'COMMON = ["//base:log"]\n',
    "BUILD": 'config_setting(name = "gpu", define_values = {"gpu": "on"})',
    "app/BUILD": """
        load("//:defs.bzl", "COMMON")

        cc_binary(name = "main", deps = ["//ui:window"] + COMMON)

        cc_test(name = "main_test", deps = ["//ui:window"])
        """,
    "ui/BUILD": """
        package(default_visibility = ["//visibility:public"])

        cc_library(
            name = "window",
            srcs = ["//base:table.cc"],
            deps = ["//base:log"] + select({
                "//:gpu": ["//ui/gl:context"],
                "//conditions:default": [],
            }),
        )

        cc_library(name = "colors", srcs = ["colors.cc"], deps = ["@absent//:palette"])
        """,
    "ui/colors.cc": "",
    "ui/gl/BUILD": 'cc_library(name = "context", visibility = ["//visibility:public"])',
    "base/BUILD": f"""
        package(default_visibility = ["//visibility:public"])

        cc_library(name = "log", deps = ["//ui:colors"])

        genrule(name = "table", outs = ["table.cc"], cmd = "touch $@")

        filegroup(name = "{HOSTILE}", srcs = [":table"])
        """,
    "migrations/split.toml": """
        [[step]]
        op = "move"
        from = "//ui/gl:context"
        to = "//gl:context"

        [[step]]
        op = "add_dep"
        label = "//ui:colors"
        where = "//app:main"
        """,
}


@pytest.fixture
def shop():
    return {path: cleandoc(text) for path, text in SHOP.items()}


@pytest.fixture
def hostile():
    return f"//base:{HOSTILE}"
