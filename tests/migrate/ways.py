"""The ways to write a value. Each gives one to //t:a, and another to //t:b, which must not change.

`ATTR` is the attribute. In `WHOLE`, `VALUE` and `OTHER` are the code of the two values, of any
type. In `COMPUTED` the value is a list of `PREFIX` + `STEM` and `PREFIX` + `json`.
"""

B = '\ncc_library(name = "b", ATTR = OTHER)\n'
LOAD = 'load(":defs.bzl", "made")\n'
RULE = "native.cc_library"


def build(text, defs=None):
    return {"t/BUILD": text} if defs is None else {"t/BUILD": LOAD + text, "t/defs.bzl": defs}


def loop(rule, variables, table):
    return build(f"[cc_library({rule}) for {variables} in {table}]\n")


WHOLE = {
    "literal": build('cc_library(name = "a", ATTR = VALUE)' + B),
    "variable": build('V = VALUE\ncc_library(name = "a", ATTR = V)' + B),
    "loaded constant": build('cc_library(name = "a", ATTR = made)' + B, "made = VALUE\n"),
    "conditional": build('cc_library(name = "a", ATTR = VALUE if True else None)' + B),
    "dict of arguments": build('KW = {"ATTR": VALUE}\ncc_library(name = "a", **KW)' + B),
    "table of tuples": loop("name = n, ATTR = v", "n, v", '[("a", VALUE), ("b", OTHER)]'),
    "table by name": loop("name = n, ATTR = v", "n, v", '{"a": VALUE, "b": OTHER}.items()'),
    "table of dicts": loop(
        'name = r["name"], ATTR = r["v"]',
        "r",
        '[{"name": "a", "v": VALUE}, {"name": "b", "v": OTHER}]',
    ),
    "table of arguments": loop(
        "**r", "r", '[{"name": "a", "ATTR": VALUE}, dict(name = "b", ATTR = OTHER)]'
    ),
    "table with optional keys": loop(
        'name = r["name"], ATTR = r.get("v")', "r", '[{"name": "a", "v": VALUE}, {"name": "b"}]'
    ),
    "zipped lists": loop("name = n, ATTR = v", "n, v", 'zip(["a", "b"], [VALUE, OTHER])'),
    "loaded table of structs": build(
        "[cc_library(name = r.name, ATTR = r.v) for r in made]\n",
        'made = [struct(name = "a", v = VALUE), struct(name = "b", v = OTHER)]\n',
    ),
    "table that a macro looks up": build(
        'made("a")\nmade("b")\n',
        f'T = {{"a": VALUE, "b": OTHER}}\ndef made(name):\n  {RULE}(name = name, ATTR = T[name])\n',
    ),
    "table that a macro is given": build(
        'made({"a": VALUE, "b": OTHER})\n',
        f"def made(rows):\n  for n, v in rows.items():\n    {RULE}(name = n, ATTR = v)\n",
    ),
    "macro argument": build(
        'made(name = "a", ATTR = VALUE)\nmade(name = "b", ATTR = OTHER)\n',
        f"def made(name, ATTR = None):\n  {RULE}(name = name, ATTR = ATTR)\n",
    ),
    "positional argument": build(
        'made("a", VALUE)\nmade("b", OTHER)\n',
        f"def made(name, v = None):\n  {RULE}(name = name, ATTR = v)\n",
    ),
    "macro default": build(
        'made(name = "a")\nmade(name = "b", v = OTHER)\n',
        f"def made(name, v = VALUE):\n  {RULE}(name = name, ATTR = v)\n",
    ),
    "macro body": build('made("a")' + B, f"def made(name):\n  {RULE}(name = name, ATTR = VALUE)\n"),
    "kwargs": build(
        'made(name = "a", ATTR = VALUE)\nmade(name = "b", ATTR = OTHER)\n',
        f"def inner(**kw):\n  {RULE}(**kw)\ndef made(name, **kw):\n  inner(name = name, **kw)\n",
    ),
}


def computed(code, before="", defs=None):
    return build(f'{before}cc_library(name = "a", ATTR = {code})' + B, defs)


COMPUTED = {
    "sum of lists": computed('["PREFIXSTEM"] + ["PREFIXjson"]'),
    "entry in a variable": computed('[V, "PREFIXjson"]', 'V = "PREFIXSTEM"\n'),
    "select branch": computed('select({"//config:opt": ["PREFIXSTEM"]}) + ["PREFIXjson"]'),
    "concatenation": computed('[P + "STEM", P + "json"]', 'P = "PREFIX"\n'),
    "comprehension": computed('["PREFIX" + n for n in ["STEM", "json"]]'),
    "percent": computed('["PREFIX%s" % n for n in ("STEM", "json")]'),
    "format": computed('["PREFIX{n}".format(n = n) for n in NAMES]', 'NAMES = ["STEM", "json"]\n'),
    "split string": computed('"PREFIXSTEM PREFIXjson".split(" ")'),
    "split names": computed('["PREFIX" + n for n in "STEM,json".split(",")]'),
    "helper": computed(
        '[made("STEM"), made("json")]', defs='def made(n):\n  return "PREFIX" + n\n'
    ),
    "pieces that a macro is given": build(
        'made("a", ["STEM", "json"])' + B,
        f'def made(name, ns):\n  {RULE}(name = name, ATTR = ["PREFIX" + n for n in ns])\n',
    ),
    "appended in a macro": build(
        'made("a")' + B,
        f'def made(name):\n  v = []\n  v.append("PREFIXSTEM")\n  v += ["PREFIXjson"]\n'
        f"  {RULE}(name = name, ATTR = v)\n",
    ),
}
