"""The packages that a move brings into being."""

from __future__ import annotations

from collections.abc import Iterable

from buildgraph.edit.proposal import Proposal
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.attributes import PACKAGE_ARGUMENTS, Select, Value
from buildgraph.loading.packages.layout import BUILD_FILES
from buildgraph.loading.workspace import Workspace
from buildgraph.migrate.restructure.code import call_code, label_text
from buildgraph.migrate.restructure.moves import Moves
from buildgraph.migrate.restructure.restructuring import Restructuring
from buildgraph.migrate.restructure.trees import is_in_use


def add_enclosed_files(workspace: Workspace, moves: Moves, others: Iterable[str] = ()) -> None:
    """A new package takes over the files in its folder, which get new labels where they lie."""
    ids = workspace.editable_package_ids()
    homes = dict.fromkeys(others, "")
    homes |= {moves(x): moves.cause(x) for x in ids if moves(x) != x}
    homes |= {package_of(new): moves.cause(old) for old, new in moves.targets.items()}
    for home in sorted(homes.keys() - ids):
        folder = workspace.own_path(home)
        prefix = f"{folder}/"
        paths = workspace.all_files() if workspace.files.listing(folder) else ()
        for path in (each for each in paths if each.startswith(prefix) and each not in moves.files):
            label = workspace.label_at(path)
            is_above = label and len(workspace.own_path(package_of(label))) < len(folder)
            if label and is_above and is_in_use(workspace, label):
                moves.targets[label] = f"{home}:{path.removeprefix(prefix)}"
                moves.causes[label] = homes[home]


def create_packages(change: Restructuring, proposal: Proposal) -> None:
    """One that gets a call starts with the defaults of the package that the call comes from."""
    workspace, moves = change.editors.workspace, change.moves
    present = set(map(moves, workspace.editable_package_ids())) | change.added
    sources = {home: package_of(each.labels[0]) for each, home in change.carried.items()}
    sources |= {package_of(x.label): package_of(x.model.label) for x in change.reshaped}
    for old, new in [*((x.model.label, x.label) for x in change.reshaped), *moves.targets.items()]:
        if (home := package_of(new)) not in present:
            source = workspace.package(sources.get(home, package_of(old)))
            name = source.build_file.rpartition("/")[2]
            path = workspace.own_path(f"{home}:{name if name in BUILD_FILES else 'BUILD'}")
            values = {}
            for key, value in sorted(source.defaults.items()) if home in sources else ():
                if value and key in PACKAGE_ARGUMENTS and type(value) is not Select:
                    are_labels = PACKAGE_ARGUMENTS[key].endswith("label_list")
                    kept = list(map(moves, value)) if are_labels else value
                    values[key] = (
                        [label_text(workspace, x, home) for x in kept] if are_labels else kept
                    )
                    proposal.intent.expect(home, key, kept, ordered=False)
            proposal.created[path] = _header(values).encode()
            proposal.intent.added.add(home)
            present.add(home)


def _header(defaults: dict[str, Value]) -> str:
    licenses = defaults.pop("licenses", None)
    calls = [call_code("package", defaults)] if defaults else []
    calls += [call_code("licenses", {"": licenses})] if licenses else []
    return "\n".join(f"{call}\n" for call in calls)
