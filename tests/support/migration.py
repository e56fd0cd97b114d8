"""Runs a migration in a folder, and checks its result and its second run, byte for byte."""

from buildgraph.loading.workspace import Workspace
from buildgraph.migrate.engine import plan_migration
from buildgraph.migrate.file import parse_migration
from buildgraph.migrate.manual import example_text
from tests.support.tree import read_tree, write_workspace


def _texts(files):
    """A text that starts with a line end is dedented; any other is taken as it is."""
    return {
        path: example_text(text) if isinstance(text, str) and text.startswith("\n") else text
        for path, text in files.items()
    }


def problems(outcome):
    return "\n".join(finding.render() for finding in (*outcome.refusals, *outcome.faults))


def mentions(outcome):
    """Each mention that was left, as `path:line:column: reason`."""
    return [
        mention.render(report.workspace.read_text, excerpt=False)
        for report in outcome.steps
        for mention in report.proposal.mentions
    ]


def check_step(root, step, before, after=None, refused="", partial=False, scope=None):
    """`step` is one step's keys or a whole migration file, and `after` the files that change.

    `refused` is one or more parts of the messages of a step that is refused, wholly or in part.
    """
    text = example_text(step)
    text = text if "[[step]]" in text else f"[[step]]\n{text}"
    migration = parse_migration("migration.toml", text.encode())
    write_workspace(root, _texts(before))
    expected = read_tree(root) | _texts(after or {})
    expected = {path: text for path, text in expected.items() if text is not None}

    outcome = plan_migration(Workspace(root), migration, scope, partial)
    said = problems(outcome)
    assert bool(said) == bool(refused), said or "it was not refused"
    for part in [refused] if isinstance(refused, str) else refused:
        assert part in said, said
    if not outcome.blocked:
        outcome.write("a test")
    found = read_tree(root)
    for path in expected | found:
        assert found.get(path) == expected.get(path), f"{path} is:\n{found.get(path)}"

    if not outcome.blocked:
        again = plan_migration(Workspace(root), migration, scope, partial)
        assert not again.changes, f"a second run changes {again.changes}"
        assert again.exit_code == outcome.exit_code, problems(again)
    return outcome
