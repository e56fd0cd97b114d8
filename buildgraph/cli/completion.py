"""What the shell offers for a label."""

from __future__ import annotations


def complete_label(incomplete: str) -> list[str]:
    """Packages and targets, for typer's `autocompletion`."""
    from buildgraph.cli.session import Session

    workspace = Session().workspace
    package, colon, _ = incomplete.partition(":")
    offers = workspace.kinds([package]) if colon else workspace.package_ids()
    return [offer for offer in offers if offer.startswith(incomplete)]
