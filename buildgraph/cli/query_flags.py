"""The flags of `bazel query`: those that we honour, those that we pass over, and the rest."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from buildgraph.cli.shared_options import next_value
from buildgraph.diagnostics import Diagnostic, UsageError, suggestion
from buildgraph.loading.flags.native import BOOLEANS
from buildgraph.loading.flags.parser import Flag
from buildgraph.query.flags import Flags
from buildgraph.query.outputs import CONFIGURED, OUTPUTS, PICTURES, Format

_Fields = TypeVar("_Fields", Flags, Format)

FLAGS: dict[str, type | tuple[str, ...]] = {
    "all-arrows": bool,
    "consistent_labels": bool,
    "depth": int,
    "enable_bzlmod": bool,
    "graph:conditional_edges_limit": int,
    "graph:factored": bool,
    "graph:node_limit": int,
    "group-by": ("target", "package", "dir:N"),
    "implicit_deps": bool,
    "incompatible_lexicographical_output": bool,
    "infer_universe_scope": bool,
    "keep_going": bool,
    "line_terminator_null": bool,
    "nodep_deps": bool,
    "order_output": ("auto", "deps", "full", "no"),
    "output": tuple(OUTPUTS | CONFIGURED),
    "output_file": str,
    "proto:default_values": bool,
    "proto:flatten_selects": bool,
    "proto:include_configurations": bool,
    "proto:instantiation_stack": bool,
    "proto:locations": bool,
    "proto:output_rule_attrs": str,
    "proto:rule_inputs_and_outputs": bool,
    "query_file": str,
    "relative_locations": bool,
    "strict_test_suite": bool,
    "tool_deps": bool,
    "universe_scope": str,
    "xml:default_values": bool,
    "xml:line_numbers": bool,
}
"""Each with the type of its value, or the values that it takes."""

_SYNONYMS = {
    "-k": "--keep_going",
    "-k-": "--nokeep_going",
    "--group_by": "--group-by",
    "--host_deps": "--tool_deps",
    "--nohost_deps": "--notool_deps",
    "--noorder_results": "--order_output=no",
    "--null": "--line_terminator_null",
    "--order_results": "--order_output=auto",
}
_NEED_ANALYSIS = ("files", "starlark", "transitions")
_FROM_BAZELRC = {"proto:output_rule_attrs", "universe_scope"}
_FROM_BAZELRC |= {name for name, kind in FLAGS.items() if kind is not str}
"""None of these names a file: a workspace may not choose one for us to write, or to quote."""


class QueryFlags:
    """The values that flags have been given. A later one overrides an earlier one."""

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self.notes: list[Diagnostic] = []

    def take(self, words: Iterable[str], config: Callable[[str], None] | None = None) -> list[str]:
        """Reads the flags of `FLAGS`, and gives back the other words in their order.

        `config` takes the name that a `--config` has.
        """
        others: list[str] = []
        rest = iter(words)
        for word in rest:
            name, equals, value = word.partition("=")
            if word == "--":
                others += [word, *rest]
            elif config and name == "--config":
                config(value if equals else next_value(name, rest))
            elif not self._read(word, rest):
                others.append(word)
        return others

    def take_from_bazelrc(self, flag: Flag) -> None:
        if flag.name in FLAGS and flag.name not in _FROM_BAZELRC:
            message = f"note: --{flag.name} counts only on the command line"
            self.notes.append(Diagnostic(message, flag.span))
            return
        try:
            self._read(str(flag), iter(()))
        except UsageError as error:
            raise UsageError(Diagnostic(str(error), flag.span)) from None

    def _read(self, word: str, rest: Iterator[str]) -> bool:
        spelling, equals, value = word.partition("=")
        word = _SYNONYMS.get(spelling, spelling) + equals + value
        spelling, equals, value = word.partition("=")
        name = spelling[2:] if spelling.startswith("--") else ""
        if name not in FLAGS and name.startswith("no") and FLAGS.get(name[2:]) is bool:
            if equals:
                raise UsageError(f"{spelling} takes no value")
            self.values[name[2:]] = False
        elif name in FLAGS:
            if not equals:
                value = "1" if FLAGS[name] is bool else next_value(spelling, rest)
            self.values[name] = _converted(name, value)
        else:
            return False
        return True

    def graph_flags(self, defaults: Flags) -> Flags:
        scope = tuple(filter(None, self.values.get("universe_scope", "").split(",")))
        return self._applied_to(defaults)._replace(universe_scope=scope, refuse_rejected=True)

    def format(self, color: bool) -> Format:
        form = self._applied_to(Format(color=color))
        if form.group_by != "target" and form.output not in PICTURES:
            raise UsageError(f"--group-by goes with --output={'|'.join(PICTURES)}")
        by_label = self.values.get("incompatible_lexicographical_output", True)
        return (
            form if by_label or form.order_output != "auto" else form._replace(order_output="full")
        )

    def _applied_to(self, defaults: _Fields) -> _Fields:
        values = {name.replace(":", "_").replace("-", "_"): v for name, v in self.values.items()}
        return defaults._replace(
            **{name: values[name] for name in values.keys() & defaults._fields}
        )


def _converted(name: str, text: str) -> Any:
    kind = FLAGS[name]
    if name == "output" and text in _NEED_ANALYSIS:
        raise UsageError(f"--output={text} needs Bazel's analysis of rules, which is not run here")
    if name == "group-by" and text.lower().startswith("dir"):
        if not re.fullmatch(r"dir:[1-9][0-9]{0,3}", text.lower()):
            raise UsageError(f"--group-by dir:N takes a depth from 1, as in dir:2; not '{text}'")
        return text.lower()
    if isinstance(kind, tuple):
        if text.lower() not in kind:
            hint = suggestion(text, kind)
            raise UsageError(f"--{name} takes one of {', '.join(kind)}; not '{text}'{hint}")
        return text.lower()
    if kind is bool:
        if text.lower() not in BOOLEANS:
            raise UsageError(f"--{name} takes true or false, not '{text}'")
        return BOOLEANS[text.lower()] == "1"
    if kind is int:
        digits = text if name == "depth" else text.removeprefix("-")
        if not (digits.isdecimal() and len(digits) <= 10):
            raise UsageError(f"--{name} takes a whole number, not '{text}'")
        return int(text)
    return text
