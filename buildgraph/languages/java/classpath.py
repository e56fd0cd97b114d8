"""What each rule gives to Java's compiler, and which libraries a rule sees and links.

Under Bazel's strict deps a source may name the classes of its rule's `deps`, and of what those
export. The compiler finds the classes of all further `deps` too, and the program also has the
`runtime_deps`.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from typing import TYPE_CHECKING

from buildgraph.graph.known import forwarding_attribute
from buildgraph.graph.walk import reachable
from buildgraph.languages.java.outline import OTHER_SOURCES
from buildgraph.languages.language import Provision
from buildgraph.languages.rule_files import edges_in, has_unknown, is_custom_library, is_unseen

if TYPE_CHECKING:
    from buildgraph.languages.index import Index
    from buildgraph.loading.model.targets import Rule

LIBRARIES = ("java_library", "android_library", "kt_jvm_library", "kt_android_library")
COMPILERS = frozenset(
    [
        *LIBRARIES,
        *("java_binary", "java_test", "java_plugin", "kt_jvm_binary", "kt_jvm_test"),
        *("android_binary", "android_local_test"),
    ]
)
JARS = ("java_import", "jvm_import")
PROTOS = ("java_proto_library", "java_lite_proto_library")
_is_for_jvm = re.compile(r"java|jvm|android|junit|scala|kt_|[aj]ar_").search


class Classpath:
    def __init__(self, index: Index) -> None:
        self._index, self._files = index, index.files
        self.of = cache(self._of)
        self.direct = cache(self._direct)
        self.links = cache(self._links)

    def provision(self, rule: Rule) -> Provision:
        kind = rule.rule_class.kind
        if actual := forwarding_attribute(rule):
            return Provision({}, (), edges_in(rule, (actual,)))
        if kind in PROTOS:
            return Provision(self._protos(rule))
        if not (_is_for_jvm(kind) or self.may_compile(rule)):
            return Provision()
        listed = self._files.of(rule, ("srcs",)).items()
        files = {x: not at.condition for x, at in listed if x.endswith((".java", *OTHER_SOURCES))}
        is_known = kind in COMPILERS and not rule.rule_class.opaque
        is_whole = not any(is_unseen(x) or x.endswith(".srcjar") for x, _ in listed)
        if not (is_known and is_whole) or has_unknown(rule, ("srcs", "deps", "exports")):
            files[rule.label] = True
        is_strict = (is_known and self.is_strict) or kind in JARS
        if kind == "android_library" and not listed:  # It exports its deps.
            is_strict = False
        exports, deps = edges_in(rule, ("exports",)), edges_in(rule, ("deps", "associates"))
        if is_strict:
            return Provision(files, dependencies=exports, private_dependencies=deps)
        return Provision(files, dependencies=exports + deps)

    def may_compile(self, rule: Rule) -> bool:
        if rule.rule_class.kind in COMPILERS:
            return True
        return is_custom_library(rule) and any(x.endswith(".java") for x in self._files.of(rule))

    def _protos(self, rule: Rule) -> dict[str, bool]:
        """The library has the classes of all the protos below it."""
        files: dict[str, bool] = {}
        for label in reachable([rule.label], lambda x: self.named(x, "deps", "exports")):
            each = self._files.rule(label)
            files |= dict.fromkeys(self._files.of(each) if each else [label], True)
        return files

    @cached_property
    def is_strict(self) -> bool:
        flags = self._index.workspace.bazelrc.flags("build")
        level = flags.text("experimental_strict_java_deps")
        return level.lower() not in ("off", "warn")

    def _of(self, label: str) -> Provision:
        rule = self._files.rule(label)
        return self.provision(rule) if rule else Provision({label: True})

    def named(self, label: str, *attributes: str) -> list[str]:
        """The labels in some attributes of a rule; for an alias, what it stands for."""
        rule = self._files.rule(label)
        if rule is None:
            return []
        return [x.target for x in edges_in(rule, (*attributes, forwarding_attribute(rule) or ""))]

    def exported(self, labels: Iterable[str]) -> set[str]:
        """With the labels themselves."""
        return reachable(labels, lambda x: self.named(x, "exports"))

    def _direct(self, label: str) -> set[str]:
        """The rule, and the libraries whose classes it may name."""
        deps = self.named(label, "deps", "associates")
        return {label, *reachable(deps, lambda x: (e.target for e in self.of(x).dependencies))}

    def compiled(self, labels: Iterable[str]) -> set[str]:
        return reachable(labels, lambda x: self.named(x, "deps", "exports", "associates"))

    def linked(self, labels: Iterable[str]) -> set[str]:
        return reachable(labels, self.links)

    def _links(self, label: str) -> list[str]:
        return self.named(label, "deps", "exports", "associates", "runtime_deps")

    def users(self, labels: Iterable[str]) -> set[str]:
        """The rules that link any of these, and they themselves."""
        return self._index.users.above(
            labels, lambda x: self.links(x) if self.of(x) != Provision() else ()
        )

    def processors(self, label: str) -> list[str]:
        """The annotation processors that run when a rule is compiled."""
        seen = self.exported(self.named(label, "deps"))
        given = [(label, "plugins"), *((each, "exported_plugins") for each in sorted(seen))]
        return [x for each, name in given if self.has(each, name) for x in self.named(each, name)]

    def has(self, label: str, *attributes: str) -> bool:
        rule = self._files.rule(label)
        return bool(rule and any(map(rule.attrs.get, attributes)))

    def providers(self, file: str) -> list[str]:
        return self._providers.get(file, [])

    @cached_property
    def _providers(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for rule in self._index.rules:
            for file in self.of(rule.label).files:
                found[file].append(rule.label)
        return found

    def generated(self) -> list[str]:
        """The Java sources that rules make."""
        sources = (file for file in self._providers if file.endswith(".java"))
        return [file for file in sources if not (is_unseen(file) or self._files.is_on_disk(file))]
