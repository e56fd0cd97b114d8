"""Starlark that would take hours, or all the memory there is, if nothing stopped it."""

import textwrap

_FOREVER = "for i in range(2000000000):\n    for j in range(2000000000):\n        "
_LONG = 's, t = "a" * 3000000, "a" * 3000000\n'
_SHARED = "x, y = (), ()\nfor i in range(60):\n    x, y = (x, x), (y, y)\n"

RUNAWAYS = {
    "loop": _FOREVER + "pass",
    "comprehension": "[0 for i in range(2000000000) for j in range(2000000000) if False]",
    "calls": "g = lambda: None\n" + _FOREVER + "g()",
    "method calls": _FOREVER + '"{}".format(i).upper()',
    "doubling string": 's = "a"\nfor i in range(100):\n    s += s',
    "doubling list": "x = [1]\nfor i in range(100):\n    x.extend(x)",
    "doubling format": 's = "a"\nfor i in range(100):\n    s = "%s%s" % (s, s)',
    "doubling replace": 's = "aa"\nfor i in range(100):\n    s = s.replace("a", s)',
    "squaring int": "n = 3\nfor i in range(100):\n    n *= n",
    "repetition": '"a" * 2000000000 * 2000000000',
    "range into list": "list(range(2000000000))",
    "range into pairs": "zip(range(2000000000), range(2000000000))",
    "join": _LONG + 's.join([""] * 1000000)',
    "many strings": _LONG + "x = []\n" + _FOREVER + "x.append(s + str(j))",
    "many lists": "x = []\n" + _FOREVER + "x.append([j] * 100000)",
    "many dicts": "x = {}\n" + _FOREVER + "x[j] = {j: [j]}",
    "shared parts compared": _SHARED + "x == y",
    "shared parts ordered": _SHARED + "x < y",
    "shared parts hashed": _SHARED + "{x: 1}",
    "shared parts shown": _SHARED + "str(x)",
    "deep value shown": "x = []\nfor i in range(10000):\n    x = [x]\nstr(x)",
    "cycles compared": "x, y = [], []\nx.append(x)\ny.append(y)\nx == y",
    "long keys": _LONG + "d = {s: 1}\n" + _FOREVER + "d[t]",
    "long strings searched": _LONG + '(s + "b") in [t + "c"] * 1000000',
    "long strings sorted": _LONG + "sorted([s, t] * 10000)",
    "search from the right": _LONG + 's.rfind("a" * 500000 + "b" + "a" * 500000)',
    "bound method": _LONG + "upper = s.upper\n" + _FOREVER + "upper()",
    "long templates": _LONG + _FOREVER + "s % ()",
    "sets compared": "a, b = set(range(50000)), set(range(50000))\n" + _FOREVER + "a == b",
    "list searched": "x = [1] * 100000\n" + _FOREVER + "2 in x",
}

_MANY = 'names = ["n%d" % i for i in range(20000)]\n'

# These need Bazel's built-ins, and `unknown`, an opaque symbol.
BAZEL_RUNAWAYS = {
    "rules": _FOREVER + 'native.filegroup(name = "n%d" % j)',
    "faulty rules": _FOREVER + 'native.filegroup(name = "n%d" % j, src = 1)',
    "rules with long lists": _MANY + _FOREVER + "native.filegroup(name = str(j), srcs = names)",
    "branches with long lists": _MANY
    + 'native.filegroup(name = "a", srcs = select({name: names for name in names}))',
    "exported files": _MANY + _FOREVER + "native.exports_files(names)",
    "existing rules": _FOREVER + "native.filegroup(name = str(len(native.existing_rules())))",
    "globs": _FOREVER + 'native.glob(["**/*%d" % j])',
    "labels": _FOREVER + 'Label("//a:%d" % j)',
    "doubling select": 's = select({":a": []})\nfor i in range(100):\n    s += s',
    "growing select": 's = select({":a": []})\n' + _FOREVER + "s += [j]",
    "growing depset": "d = depset()\n" + _FOREVER + "d = depset([j], transitive = [d])",
    "shared parts as json": _SHARED + "json.encode(x)",
    "indented json": _LONG + 'json.indent("[" + "1," * 100000 + "1]", prefix = s)',
    "deep json": 'json.decode("[" * 1000000)',
    "shared structs": "a = struct()\nfor i in range(60):\n    a = struct(x = a, y = a)\n{a: 1}",
    "opaque rules": _FOREVER + 'unknown(name = "same")',
    "opaque calls": "x = [[1]] * 1000000\n" + _FOREVER + "unknown(x)",
    "opaque operations": "x = (1,) * 1000000\n" + _FOREVER + "unknown - x",
    "doubling opaque": 'x = unknown("//a")\n' + _FOREVER + "x = unknown(x, x)",
}


def in_function(body):
    return f"def main():\n{textwrap.indent(body, '    ')}\nmain()\n"
