"""How a command's --help is laid out."""

from __future__ import annotations

from typing import Any

from typer.core import TyperArgument, TyperCommand


class PlainHelpCommand(TyperCommand):
    """Shows an argument as its `metavar` spells it, without typer's brackets and Python types."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *(str(each.metavar) for each in self._arguments())]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        options = (each for each in self.get_params(ctx) if not isinstance(each, TyperArgument))
        sections = {
            "Arguments": [(each.metavar, each.help) for each in self._arguments() if each.help],
            "Options": [row for each in options if (row := each.get_help_record(ctx))],
        }
        for title, rows in sections.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)

    def _arguments(self) -> list[TyperArgument]:
        return [each for each in self.params if isinstance(each, TyperArgument)]


def keep_examples_unwrapped(text: str) -> str:
    return "\n\n".join(
        f"\b\n{part}" if part.startswith(("Example", " ")) or "\n " in part else part
        for part in text.split("\n\n")
    )
