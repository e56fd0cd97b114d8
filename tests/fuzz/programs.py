"""Starlark that parses, made from a fuzzer's bytes, so that the time goes into evaluation."""

from buildgraph.starlark.universe import UNIVERSE
from tests.support.starlark import run

_ATOMS = r"""
    0 1 -1 2 7 1000000000 -9223372036854775808 0.0 1.5 1e308 float("nan") float("inf") None True
    False "" "a" "a,b" "%s" "%d" "%r%%" "{}" "{0!r}{a}" "é" "0x1f" "\n" [] {} () x y f range(3)
    set() [1,"a"] {"a":1} (1,2) [[]] len
""".split()  # noqa: SIM905
_OPERATORS = [*"+-*/%&|^<>", "//", "<<", ">>", "==", "<=", "in", "not in", "and", "or"]
_FORMS = [
    *("[@, @]", "(@, @)", "{@: @}", "(-@)", "(~@)", "(not @)", "@[@]", "@[@:@:@]", "@[@:]"),
    *("(@ if @ else @)", "[@ for x in @ if @]", "{@: @ for x, y in @}", "(lambda x=@: @)", "@(@)"),
]
_STATEMENTS = [
    *(
        "@",
        "x = @",
        "y = @",
        "x += @",
        "x |= @",
        "x[@] = @",
        "x, y = @",
        "x.append(x)",
        "y[0] += @",
    ),
    *("for y in @: @", "for x, y in @: x = @", "if @: return @", "f(*@, **@)"),
]
_FUNCTIONS = sorted(UNIVERSE.keys() - {"None", "True", "False", "print"})
_RECEIVERS = ['"a,b {} %s"', "[3, 1, 2]", '{"a": 1}', "set([1, 2])"]
_METHODS = sorted(
    f"{receiver}.{name}"
    for receiver in _RECEIVERS
    for name in run(f"names = dir({receiver})")["names"]
)
_KEYWORDS = ["key", "reverse", "base", "sep", "default", "start", "a"]

_BAZEL_ATOMS = r"""
    ":a" "//p:b" "@r//:c" "//conditions:default" "//visibility:public" "**/*.cc" "$(location:a)"
    [":a"] ["a.cc"] ["//p/..."] {":a":[]} {"//conditions:default":None} opaque native attr.label()
    Label(":a") select({":a":["b"]}) struct(a=1) depset([1]) custom
""".split()  # noqa: SIM905
_BAZEL_FUNCTIONS = """
    select Label struct depset opaque opaque.field custom json.encode json.decode proto.encode_text
    native.cc_library native.genrule native.alias native.config_setting native.test_suite
    native.glob native.package_group native.exports_files native.existing_rule
    native.existing_rules native.package native.subpackages native.package_relative_label
    native.licenses rule macro provider attr.label attr.string attr.label_list
""".split()  # noqa: SIM905
_BAZEL_KEYWORDS = """
    srcs deps outs cmd actual values visibility tags testonly packages includes exclude tests attrs
    implementation default default_visibility transitive outputs
""".split()  # noqa: SIM905


class _Writer:
    def __init__(self, choices, bazel):
        self._choices = iter(choices)
        self._bazel = bazel
        self._names = 0

    def pick(self, options):
        return options[next(self._choices, 0) % len(options)]

    def filled(self, form, depth):
        first, *rest = form.split("@")
        return first + "".join(self.expression(depth) + piece for piece in rest)

    def statement(self):
        form = self.pick(["x = @", "x = @", self.pick(_STATEMENTS)])
        return self.filled(form, self.pick([1, 1, 2, 3]))

    def expression(self, depth):
        in_bazel = self._bazel and self.pick([False, True])
        kind = (
            self.pick(["atom", "atom", "operator", "form", "call", "method"]) if depth else "atom"
        )
        if kind == "atom":
            return f"({self.pick(_BAZEL_ATOMS if in_bazel else _ATOMS)})"
        if kind == "operator":
            return self.filled(f"(@ {self.pick(_OPERATORS)} @)", depth - 1)
        if kind == "form":
            return self.filled(self.pick(_FORMS), depth - 1)
        callee = self.pick(_BAZEL_FUNCTIONS if in_bazel else _FUNCTIONS)
        arguments = ["@"] * self.pick([0, 1, 1, 2, 3])
        keywords = _BAZEL_KEYWORDS if in_bazel else _KEYWORDS
        arguments += {f"{self.pick(keywords)} = @": 0 for _ in range(self.pick([0, 0, 1, 2]))}
        if in_bazel and self.pick([False, True]):
            self._names += 1
            arguments = [f'name = "n{self._names}"', *(each for each in arguments if "=" in each)]
        callee = self.pick(_METHODS) if kind == "method" else callee
        return self.filled(f"{callee}({', '.join(arguments)})", depth - 1)


def function_from(choices, *, bazel=False):
    """The definition of `main()`. With `bazel`, it expects the names `opaque` and `custom`."""
    writer = _Writer(choices, bazel)
    body = [writer.statement() for _ in range(writer.pick([1, 1, 2, 3]))]
    lines = ["x, y = [2, 1], {}", *body, "return [x, y]"]
    head = "def f(*args, **kwargs):\n  return args\ndef main():\n"
    return head + "".join(f"  {line}\n" for line in lines)
