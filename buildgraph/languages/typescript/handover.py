"""A source of rules_js that leaves its rule's package joins a library of the new one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from buildgraph.diagnostics import Note
from buildgraph.languages.typescript.specifiers import is_spec
from buildgraph.loading.labels import package_of, shorten

if TYPE_CHECKING:
    from buildgraph.languages.change import Change, Following
    from buildgraph.languages.language import Language
    from buildgraph.loading.model.targets import Rule


def hand_over(after: Language, change: Change, result: Following) -> None:
    files = after.files
    for was, path in change.moved.items():
        label = files.label_at(path)
        home = change.before.files.known.package(
            package_of(change.before.files.label_at(was) or "//")
        )
        for old in filter(after.keeps_to_package, home.rules.values() if home else ()):
            rule = files.rule(change.label(old.label))
            listed = change.before.files.of(old, ("srcs",)).get(was)
            if not (rule and label and listed) or package_of(rule.label) == package_of(label):
                continue
            if package_of(listed.label) != package_of(old.label):
                continue  # It was another package's before.
            result.removals += [(rule.label, "srcs", label)] * (path in files.of(rule))
            own = files.workspace.package(package_of(label)).rules.values()
            libraries = [each for each in own if after.builds(each)]
            if any(path in files.of(each) for each in libraries):
                continue
            if len(heirs := _heirs(after, rule, path, libraries)) == 1:
                result.additions.append((heirs[0].label, "srcs", label))
            else:
                names = " or ".join(each.label for each in heirs)
                where = f"it could join {names}" if heirs else "no library there could take it"
                message = f"{rule.label} cannot compile {path} from another package, and {where}"
                result.refuse(rule.span, message, Note("split it off first, and move that target"))


def _heirs(language: Language, rule: Rule, path: str, libraries: list[Rule]) -> list[Rule]:
    """Those that are most like the old rule. The one named after its folder breaks a tie."""

    def likeness(each: Rule) -> tuple[bool, ...]:
        return (
            bool(each.value("testonly")) == bool(rule.value("testonly")),
            any(map(is_spec, language.files.of(each))) == bool(is_spec(path)),
            ":" not in shorten(each.label),
        )

    alike = [each for each in libraries if each.rule_class.kind == rule.rule_class.kind]
    best = max(map(likeness, alike), default=())
    return [each for each in alike if likeness(each) == best]
