"""Estimates what the proposed split of a library would spare, from its direct users' imports.

The step itself reads the sources of everything that is linked with the library, which takes too
long for a table. A user further up may need more than is seen here, so this is optimistic.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import cache

from buildgraph.graph.walk import reachable
from buildgraph.hotspots.ranking import Commits
from buildgraph.hotspots.reach import Reach, RuleGraph
from buildgraph.languages.language import Language, stem
from buildgraph.languages.libraries import Libraries
from buildgraph.languages.rule_files import SOURCES, has_unknown
from buildgraph.loading.model.targets import Rule


def spared_by_split(
    graph: RuleGraph, libraries: Libraries, label: str, above: set[str], commits: Commits | None
) -> Reach | None:
    """On average over its commits or, without any, over its parts. None if that is nothing."""
    rule = graph.rules[label]
    language = _language_to_split(libraries, rule)
    if language is None or not graph.users[label]:
        return None

    from buildgraph.migrate.restructure.file_graph import FileGraph
    from buildgraph.migrate.restructure.split_proposal import file_groups

    files = FileGraph(libraries, rule)
    by_stem = defaultdict(set)
    for path, entry in files.entry_of.items():
        for each in language.file_stems(path):
            by_stem[each].add(entry)
    users = [graph.rules[user] for user in graph.users[label]]
    imported = _imported(libraries, language, users, by_stem)
    groups = file_groups(files, Counter(x for entries in imported.values() for x in entries))
    if len(groups) < 2:
        return None
    bit = {entry: 1 << number for number, group in enumerate(groups) for entry in group}
    links = defaultdict(list)
    for link in files.links:
        links[link.source].append(link.target)
    needed = cache(lambda entry: sum({bit[x] for x in reachable([entry], links.__getitem__)}))

    parts = dict.fromkeys(above, 0)
    """The bits of those that each rule would link."""
    for user in users:
        for entry in imported[user.label] or bit:
            parts[user.label] |= needed(entry)
    for each in sorted(above - {label}, key=graph.position.__getitem__, reverse=True):
        for user_label in graph.users[each]:
            parts[user_label] |= parts[each]
    linking = Counter((parts[x], x in graph.tests) for x in above - {label} if x[0] != "@")

    touched: dict[int, int] = defaultdict(int)
    for path, entry in files.entry_of.items():
        for commit in (commits or {}).get(path, ()):
            touched[commit] |= bit[entry]
    changes = Counter(touched.values() or set(bit.values()))
    spared = [
        (is_test, rules * times)
        for (linked, is_test), rules in linking.items()
        for changed, times in changes.items()
        if not linked & changed
    ]
    tests, targets = sum(n for is_test, n in spared if is_test), sum(n for _, n in spared)
    return Reach(-(-tests // changes.total()), -(-targets // changes.total())) if targets else None


def _language_to_split(libraries: Libraries, rule: Rule) -> Language | None:
    """Most libraries are one header and its source, and need no closer look."""
    language = next(iter(libraries.index.languages_of(rule)), None)
    kind = rule.rule_class
    if language is None or language.imports_libraries or kind.executable or kind.test:
        return None
    if not language.builds(rule) or has_unknown(rule, SOURCES):
        return None
    return language if len(set(map(stem, libraries.files.of(rule)))) > 1 else None


def _imported(
    libraries: Libraries, language: Language, users: list[Rule], by_stem: dict[str, set[str]]
) -> dict[str, set[str]]:
    """The entries that each user may import, by name. One that shows none is to get them all."""
    index = libraries.index
    sources = {user.label: index.sources(language, user) for user in users}
    index.scan(language, (path for paths in sources.values() for path in paths))
    return {
        user: {
            entry
            for path in paths
            for wanted in index.imports(language, path)
            for each in language.import_stems(path, wanted)
            for entry in by_stem.get(each, ())
        }
        for user, paths in sources.items()
    }
