"""A configuration: the values of all variables, and where each came from."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from buildgraph.graph.config.assignments import Assignments, Given, assign
from buildgraph.graph.config.definitions import Definitions
from buildgraph.graph.config.platforms import Mappings, Platform, read_mappings, read_platform
from buildgraph.graph.config.variables import Kind, Requirement, Variable, native_requirement
from buildgraph.loading.flags.host import this_host
from buildgraph.loading.flags.native import BadValue, native_flags
from buildgraph.loading.flags.parser import Flag, FlagParser

HOST = "host"
"""The key of a constraint setting that is asked of the platform on which tools run."""

_ADDED_FOR_TOOLS = {"copt": "-g0", "cxxopt": "-g0", "strip": "always"}


class Configuration:
    def __init__(
        self,
        definitions: Definitions,
        assignments: Assignments,
        compiler: str | None = None,
        is_host: bool = False,
    ) -> None:
        """`compiler` names the C++ toolchain's compiler, for a caller that knows it."""
        self.definitions = definitions
        self.compiler = compiler
        self.is_host = is_host
        self._assignments = dict(assignments)
        self._values: dict[str, list[str]] = {}
        self._apply_platform()

    @classmethod
    def of(
        cls, definitions: Definitions, flags: Iterable[Flag], compiler: str | None = None
    ) -> Configuration:
        return cls(definitions, assign(definitions, flags), compiler)

    def value(self, name: str) -> str | None:
        """The value of a native flag that is not repeatable; None if it is empty."""
        return next(iter(self.values(name)), None) or None

    def values(self, name: str) -> list[str]:
        """The values of a native flag that are in force, in order."""
        if name not in self._values:
            flag = native_flags()[name]
            values = [value for given in self._given(name) for value in given.values]
            if name.endswith("features"):  # `-x` turns a feature off wherever it stands.
                values.sort(key=lambda value: value.startswith("-"))
            if any(map(flag.key, values)):
                values = list({flag.key(value): value for value in values}.values())
            self._values[name] = values
        return self._values[name]

    def defines(self) -> dict[str, str]:
        return {key: value for key, _, value in (v.partition("=") for v in self.values("define"))}

    def current(self, variable: Variable) -> list[str]:
        """What a variable holds."""
        if variable.kind is Kind.NATIVE:
            key_of = native_flags()[variable.name].key
            values = self.values(variable.name) or [""]
            return [value for value in values if key_of(value) == variable.key]
        if variable.kind is Kind.CONSTRAINT:
            return list((self.host if variable.key == HOST else self).platform.value(variable))
        if variable.kind is Kind.COMPILER:
            return [self.value("compiler") or self.compiler or self._guess_compiler()]
        if variable.name not in self._assignments or variable.key:
            return list(variable.default)
        return [value for given in self._assignments[variable.name] for value in given.values]

    def holds(self, requirement: Requirement) -> bool:
        return requirement.value in self.current(requirement.variable)

    def source(self, requirement: Requirement) -> Flag | None:
        """The flag that decides whether a requirement holds; None if a default does."""
        variable = requirement.variable
        names = {Kind.CONSTRAINT: "platforms", Kind.COMPILER: "compiler"}
        name = names.get(variable.kind, variable.name)
        givens = self._assignments.get(name, [])
        if variable.kind is Kind.NATIVE and native_flags()[name].many:
            deciding = {requirement.value} if variable.many else set(self.current(variable))
            givens = [given for given in givens if not deciding.isdisjoint(given.values)]
        elif self.holds(requirement):
            givens = [given for given in givens if requirement.value in given.values] or givens
        return givens[-1].flag if givens else None

    @cached_property
    def platform(self) -> Platform:
        (given,) = self._given("platforms")
        try:
            return read_platform(self.definitions, given.values[0])
        except BadValue as error:
            raise (given.flag or Flag("platforms", given.values[0])).error(str(error)) from None

    @cached_property
    def host(self) -> Configuration:
        """The configuration of the tools that run during the build."""
        if self.is_host:
            return self
        flags = native_flags()
        settings = ((name, given) for name, given in self._assignments.items() if name not in flags)
        tools = {name: given for name, given in settings if self._reaches_tools(name)}
        for flag in flags.values():
            if flag.tools:
                tools[flag.name] = self._given(flag.name if flag.tools == "same" else flag.tools)
        if not self.value("host_crosstool_top"):
            tools |= {name: self._given(name) for name in ("compiler", "crosstool_top")}
        for name, value in _ADDED_FOR_TOOLS.items():
            tools[name] = [*tools.get(name, []), Given([value], None)]
        return Configuration(self.definitions, tools, self.compiler, is_host=True)

    def _reaches_tools(self, setting: str) -> bool:
        if (stated := self.definitions.reaches_tools(setting)) is not None:
            return stated
        kept = self.values("experimental_propagate_custom_flag")
        folders = (each.removesuffix("...") for each in kept if each.endswith("/..."))
        return (
            self.value("incompatible_exclude_starlark_flags_from_exec_config") != "1"
            or setting in kept
            or setting.replace(":", "/").startswith(tuple(folders))
        )

    def checksum(self) -> str:
        """Tells configurations apart. It is not Bazel's, which covers all its internal options."""
        import hashlib

        values = sorted((k, [x.values for x in v]) for k, v in self._assignments.items())
        return hashlib.sha256(ascii((self.is_host, values)).encode()).hexdigest()

    def _given(self, name: str) -> list[Given]:
        """The uses of a native flag, or else its default."""
        flag, givens = native_flags()[name], self._assignments.get(name, [])
        if name in ("cpu", "host_cpu", "host_platform") and not (givens and givens[0].values[0]):
            return [Given([flag.default or this_host().cpu_flag], None)]
        return givens or ([] if flag.many else [Given([flag.default], None)])

    def _guess_compiler(self) -> str:
        named = (v[3:] for v in self.values("action_env") if v.startswith("CC="))
        return this_host().compiler(next(named, None))

    def _apply_platform(self) -> None:
        """A platform may set flags. Where none is named, the flags may choose one."""
        mappings = self._mappings()
        if label := self.value("platforms"):
            words = self.platform.flags or mappings.flags_of.get(label, [])
            self._assignments |= assign(self.definitions, FlagParser().parse(words))
        else:
            self._assignments["platforms"] = self._mapped(mappings) or self._given("host_platform")
        self._values.clear()

    def _mapped(self, mappings: Mappings) -> list[Given]:
        for words, platform in mappings.platform_for:
            wanted = assign(self.definitions, FlagParser().parse(words))
            if all(self._has_exactly(name, givens) for name, givens in wanted.items()):
                return [Given([platform.text], Flag("platforms", platform.text, platform.span))]
        return []

    def _has_exactly(self, name: str, wanted: list[Given]) -> bool:
        actual = self._given(name) if name in native_flags() else self._assignments.get(name, [])
        return [v for each in actual for v in each.values] == [
            v for each in wanted for v in each.values
        ]

    def _mappings(self) -> Mappings:
        path = self.value("platform_mappings")
        mappings = read_mappings(self.definitions, path or "platform_mappings")
        if mappings is None and path and (flag := self._given("platform_mappings")[0].flag):
            raise flag.error("there is no such file")
        return mappings or Mappings({}, [])


def for_tools(definitions: Definitions, requirement: Requirement) -> Requirement | bool:
    """What must hold of a configuration for a requirement to hold where its tools are built."""
    variable, value = requirement
    if variable.kind is Kind.CONSTRAINT:
        return Requirement(variable._replace(key=HOST), value)
    if variable.kind is Kind.FLAG and definitions.reaches_tools(variable.name) is False:
        return value in variable.default
    if variable.kind is not Kind.NATIVE:
        return requirement
    flag = native_flags()[variable.name]
    if _ADDED_FOR_TOOLS.get(flag.name) == value:
        return True
    if flag.tools == "same" or flag.name in ("compiler", "crosstool_top"):
        return requirement
    if flag.tools:
        return native_requirement(native_flags()[flag.tools], value)
    return value == _ADDED_FOR_TOOLS.get(flag.name, flag.default)
