"""Turns the command line and the .bazelrc lines into one list of flags, in Bazel's order.

The lines of `common` come first, then those of each command that this one inherits from, then its
own, and last the command line; a later flag overrides an earlier one. Each `--config` is replaced,
where it stands, by the lines of its name, taken in that same order.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext, suppress
from typing import NamedTuple

from buildgraph.diagnostics import Diagnostic, Note, Span, UsageError, suggestion
from buildgraph.loading.flags.bazelrc import Bazelrc, Word, reject_curly_quotes
from buildgraph.loading.flags.host import this_host
from buildgraph.loading.flags.native import BOOLEANS, NativeFlag, spellings

MAX_FLAGS = 100_000

_BUILD = ("always", "common", "build")
SECTIONS = {
    "build": _BUILD,
    "cquery": (*_BUILD, "test", "cquery"),
    "query": ("always", "common", "query"),
    "run": (*_BUILD, "run"),
    "test": (*_BUILD, "test"),
}
"""The lines that each command reads."""


class Flag(NamedTuple):
    name: str
    """Of a native flag, or the label of a build setting as it is written."""
    value: str
    """`1` for `--name`, and `0` for `--noname`."""
    span: Span | None = None
    """None for a flag of the command line."""
    configs: tuple[str, ...] = ()
    """The `--config` names that led to it, outermost first."""
    bare: bool = False
    """Whether it was written without a value."""
    words: tuple[Word, ...] = ()
    """The one or two that it was read from."""

    @property
    def is_native(self) -> bool:
        return not self.name.startswith(("//", "@"))

    def __str__(self) -> str:
        if self.bare:
            return f"--{self.name}" if self.value == "1" else f"--no{self.name}"
        return f"--{self.name}={self.value}"

    def error(self, message: str) -> UsageError:
        notes = tuple(Note(f"reached through --config={name}") for name in reversed(self.configs))
        where = "" if self.span else " on the command line"
        return UsageError(Diagnostic(f"{self}{where}: {message}", self.span, notes))


class FlagParser:
    """Reads words as flags. An alias counts from where it is declared."""

    def __init__(
        self, *, strict: bool = True, known: Callable[[], Mapping[str, NativeFlag]] = spellings
    ) -> None:
        """Unless `strict`, a flag that is at fault is passed over."""
        self._strict, self._known = strict, known
        self._faults = nullcontext() if strict else suppress(UsageError)
        self.residue: list[str] = []
        """The words of the command line that are no flags."""
        self.notes: list[Diagnostic] = []
        self._aliases: dict[str, str] = {}

    def parse(self, words: Iterable[Word], configs: tuple[str, ...] = ()) -> Iterator[Flag]:
        rest = iter(words)
        after_unknown = False
        for word in rest:
            with self._faults:
                reject_curly_quotes(word)
                if word.text == "--" and not word.span:
                    self.residue += (each.text for each in rest)
                elif not word.text.startswith("-") or word.text.startswith(("-//", "-@", "-:")):
                    self._not_a_flag(word, after_unknown)
                elif flag := self._flag(word, rest):
                    flag = flag._replace(configs=configs)
                    if flag.name == "flag_alias":
                        self._add_alias(flag)
                    yield flag
            after_unknown = word.text.startswith("-") and "=" not in word.text

    def _not_a_flag(self, word: Word, after_unknown: bool) -> None:
        if word.text.startswith(("\u2013", "\u2014", "\xa0")):
            cause = "a no-break space" if word.text[0] == "\xa0" else "a typographic dash"
            raise UsageError(Diagnostic(f"{word.text} starts with {cause}: write '--'", word.span))
        if not word.span:
            self.residue.append(word.text)
        elif not after_unknown:
            self.notes.append(Diagnostic(f"'{word.text}' is no flag; passed over", word.span))

    def _flag(self, word: Word, rest: Iterator[Word]) -> Flag | None:
        name, equals, value = word.text.partition("=")
        if len(name) == 3 and name[2] == "-" and (short := self._known().get(name[:2])):
            name = f"--no{short.name}"  # As in `-k-`.
        negated = name.startswith("--no") and not self._meaning(name)
        meaning = self._meaning("--" + name[4:] if negated else name)
        if meaning is None:
            if not self._strict:
                return None
            message = f"unknown flag {name}{suggestion(name, self._known())}"
            if not word.span:
                raise UsageError(message)
            self.notes.append(Diagnostic(f"{message}; passed over", word.span))
            return None
        native = meaning if isinstance(meaning, NativeFlag) else None
        flag = Flag(native.name if native else str(meaning), value, word.span, words=(word,))
        if negated and (equals or (native and not native.is_switch)):
            cause = "takes no value" if equals else "is not a boolean flag"
            raise UsageError(Diagnostic(f"{word.text}: {name} {cause}", word.span))
        if equals:
            return flag
        if native is None or native.is_switch or native.type == "none":
            return flag._replace(value="0" if negated else "1", bare=True)
        if (following := next(rest, None)) is None:
            raise UsageError(Diagnostic(f"{name} needs a value", word.span))
        reject_curly_quotes(following)
        return flag._replace(value=following.text, words=(word, following))

    def _meaning(self, spelling: str) -> NativeFlag | str | None:
        """A native flag, or the label of a build setting."""
        if spelling.startswith(("--//", "--@")):
            return spelling[2:]
        return self._aliases.get(spelling) or self._known().get(spelling)

    def _add_alias(self, flag: Flag) -> None:
        name, _, label = flag.value.partition("=")
        if not name.replace("_", "a").isalnum() or not label.startswith(("//", "@")):
            raise flag.error("expected the form name=//package:flag")
        self._aliases[f"--{name}"] = label


class FlagReader(FlagParser):
    """Reads all the flags of one command."""

    def __init__(
        self, bazelrc: Bazelrc, command: str, arguments: Iterable[str] = (), *, strict: bool = True
    ) -> None:
        super().__init__(strict=strict)
        self._bazelrc = bazelrc
        self._sections = SECTIONS[command]
        self._count = 0
        flags = [flag for name in self._sections for flag in self._section(name, ())]
        flags += self.parse(map(Word, arguments))
        self.flags = self._with_host_config(self._expand(flags))

    def config(self, name: str) -> list[Flag]:
        """What one more `--config` on the command line stands for. It must be defined."""
        return self._expand(self._config(Flag("config", name)))

    def _section(self, name: str, configs: tuple[str, ...]) -> Iterator[Flag]:
        return self.parse(self._bazelrc.sections.get(name, ()), configs)

    def _expand(self, flags: list[Flag]) -> list[Flag]:
        expanded = []
        pending = flags[::-1]
        while pending:
            flag = pending.pop()
            expanded.append(flag)
            self._count += 1 + len(flag.configs)
            if self._count > MAX_FLAGS:
                raise flag.error(f"the configs expand to more than {MAX_FLAGS:,} flags")
            if flag.name == "config":
                with self._faults:
                    pending += reversed(self._config(flag))
        return expanded

    def _config(self, flag: Flag) -> list[Flag]:
        name, configs = flag.value, (*flag.configs, flag.value)
        if name in flag.configs:
            raise flag.error(f"cycle of configs: {' -> '.join(configs[configs.index(name) :])}")
        sections = [f"{command}:{name}" for command in self._sections]
        if self._bazelrc.sections.keys().isdisjoint(sections):
            hint = suggestion(name, self._bazelrc.configs(self._sections))
            raise flag.error(f"no .bazelrc file defines the config '{name}'{hint}")
        for word in (word for each in sections for word in self._bazelrc.sections.get(each, ())):
            if word.text == "--config":
                message = "within a config, Bazel takes another only as --config=NAME"
                raise UsageError(Diagnostic(message, word.span))
        return [each for section in sections for each in self._section(section, configs)]

    def _with_host_config(self, flags: list[Flag]) -> list[Flag]:
        places = [i for i, f in enumerate(flags) if f.name == "enable_platform_specific_config"]
        if not places or (name := this_host().config) not in self._bazelrc.configs(self._sections):
            return flags
        switch, after = flags[places[-1]], places[-1] + 1
        if switch.value.lower() not in BOOLEANS and self._strict:
            raise switch.error(f"'{switch.value}' is not a boolean")
        if BOOLEANS.get(switch.value.lower()) != "1":
            return flags
        added = self._expand([Flag("config", name, switch.span)])
        return [*flags[:after], *added, *flags[after:]]
