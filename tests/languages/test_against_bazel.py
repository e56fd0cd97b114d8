"""Each source asserts, to the compiler, that its include gets the file that we say it does."""

import itertools

import pytest

from buildgraph.languages.index import Index, Stems
from tests.support.bazel import real_bazel

PLACES = {
    "beside": ({"srcs": ["x.h"]}, "x.h"),
    "quote": ({"deps": [":plain"], "copts": ["-iquote", "p/quote"]}, "quote/x.h"),
    "virtual": ({"deps": [":virtual"]}, "virtual/x.h"),
    "option": ({"deps": [":plain"], "copts": ["-Ip/option"]}, "option/x.h"),
    "first": ({"deps": [":first"]}, "first/x.h"),
    "deep": ({"deps": [":above"]}, "deep/x.h"),
    "system": ({"deps": [":plain"], "copts": ["-isystem", "p/system"]}, "system/x.h"),
}
LIBRARIES = """
cc_library(name = "plain", hdrs = ["quote/x.h", "option/x.h", "system/x.h"])
cc_library(name = "virtual", hdrs = ["virtual/x.h"], strip_include_prefix = "virtual")
cc_library(name = "first", hdrs = ["first/x.h"], includes = ["first"])
cc_library(name = "deep", srcs = ["deep/x.h"], includes = ["deep"])
cc_library(name = "above", deps = [":deep"])
"""


def call(name, places):
    attributes = {"srcs": [f"{name}.cc"], "deps": [], "copts": []}
    for place in places:
        for key, values in PLACES[place][0].items():
            attributes[key] += [x for x in values if key == "copts" or x not in attributes[key]]
    return (
        f"cc_library(name = {name!r}, {', '.join(f'{k} = {v}' for k, v in attributes.items())})\n"
    )


@pytest.mark.bazel
def test_the_order_of_the_search(make_workspace, root):
    files = {f"p/{path}": f"#define PLACE_{name}\n" for name, (_, path) in PLACES.items()}
    pairs = [*itertools.combinations(PLACES, 2), ("deep", "first")]
    rules = {
        f"{a}_{b}_{n}": ((a, b), x) for a, b in pairs for n, x in enumerate(['"x.h"', "<x.h>"])
    }
    del rules["beside_quote_1"]
    files["p/BUILD"] = LIBRARIES + "".join(call(name, pair) for name, (pair, _) in rules.items())
    files |= {f"p/{name}.cc": f"#include {spelling}\n" for name, (_, spelling) in rules.items()}
    index = Index(make_workspace(files), stems := Stems())
    stems.add_files(index, ["x.h"])
    names = {f"p/{path}": name for name, (_, path) in PLACES.items()}
    for name in rules:
        (use,) = index.uses(index.views[0].of(index.files.rule(f"//p:{name}")))
        with (root / f"p/{name}.cc").open("a") as source:
            source.write(f"#ifndef PLACE_{names[use.found.file]}\n#error {name}\n#endif\n")
    with real_bazel(root) as bazel:
        bazel.lines("build", "--keep_going", "//p:all")
