from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from buildgraph.cli.completion import complete_label
from buildgraph.cli.other_flags import without_flags
from buildgraph.cli.query_flags import QueryFlags
from buildgraph.cli.query_output import print_answer, query_text
from buildgraph.cli.session import Session
from buildgraph.diagnostics import Exit, UsageError
from buildgraph.loading.files import DiskFiles
from buildgraph.loading.flags.parser import FlagReader
from buildgraph.loading.flags.workspace_rc import WorkspaceRc
from buildgraph.loading.releases.version import find_version
from buildgraph.query.answer import evaluate
from buildgraph.query.graph import Flags, Graph
from buildgraph.query.remembered import parse_once
from buildgraph.query.syntax import SIGNATURES, Call, Chain, Expression, Node, Word, patterns_in

if TYPE_CHECKING:
    import typer

PASSES_FLAGS = True


def plain_arguments(words: list[str]) -> tuple[list[str]] | None:
    return None if "-h" in words or "--help" in words else (words,)


def command(
    session: Session,
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="EXPR [FLAG...]", autocompletion=complete_label)
    ] = None,
) -> Exit:
    """Answer a query in Bazel's query language, without Bazel.

    Example: buildgraph query 'kind(cc_test, rdeps(//..., //profiler:instrumentation))'
    Example: buildgraph query deps //gemm --depth 1 --output=tree

    Two short forms leave out implicit dependencies, and take --depth N:
      query deps [TARGET...]   What the targets depend on; by default, the whole workspace.
      query rdeps TARGET...    What in the workspace depends on the targets.

    Flags are spelt as in Bazel, and are read from .bazelrc too:
      --output=FORMAT          label, label_kind, location, package, minrank, maxrank, graph,
                               build, xml, proto, streamed_proto, streamed_jsonproto;
                               and for people tree, mermaid, svg.
      --group-by package       In a picture, draw packages instead of targets.
      --group-by dir:N         Or folders, N levels deep.
      --order_output=ORDER     auto (by label), or deps or full (users before dependencies).
      --noimplicit_deps        Leave out the defaults of attributes.
      --notool_deps            Leave out what is built to run during the build.
      --keep_going, -k         Print what can be answered despite errors, and exit 3.
      --query_file=FILE        Read the query from a file.
      --universe_scope=A,B     Where allrdeps and rbuildfiles look. Default: //...
    """
    flags, words = _read_flags(session, arguments or [])
    flags.format(color=False)  # A wrong combination is told before any loading.
    if flags.values.get("output") == "jsonproto":
        raise UsageError("--output=jsonproto is cquery's; query has streamed_jsonproto")
    is_short = words[:1] in (["deps"], ["rdeps"]) and not "".join(words[1:]).startswith("(")
    if is_short and flags.values.get("query_file"):
        raise UsageError("give a query or --query_file, not both")
    if is_short:
        expression = _short_form(session, words[0], words[1:], flags.values.get("depth"))
    elif "depth" in flags.values:
        raise UsageError("--depth goes with 'query deps' and 'query rdeps'; write deps(x, N)")
    else:
        text = query_text(session, words, flags)
        expression = parse_once(session.workspace, text)
    graph_flags = flags.graph_flags(Flags(implicit_deps=not is_short))
    if flags.values.get("infer_universe_scope") and not graph_flags.universe_scope:
        graph_flags = graph_flags._replace(universe_scope=tuple(patterns_in(expression)))
    with session.phase("query"):
        answer = evaluate(Graph(session.workspace, graph_flags), expression, session.package)
    return print_answer(session, answer, flags)


def _read_flags(session: Session, arguments: list[str]) -> tuple[QueryFlags, list[str]]:
    """The flags, and the words of the query. A .bazelrc may hold flags for other commands."""
    flags = QueryFlags()
    files = DiskFiles(session.root)
    rc = FlagReader(
        WorkspaceRc(files, find_version(files, session.shared.bazel)), "query", strict=False
    )

    def config(name: str) -> None:
        for flag in rc.config(name):
            if flag.name in ("deleted_packages", "override_repository"):
                session.shared.set(f"--{flag.name}", flag.value)
            flags.take_from_bazelrc(flag)

    for flag in rc.flags:
        flags.take_from_bazelrc(flag)
    return flags, without_flags(flags.take(arguments, config))


def _short_form(session: Session, name: str, targets: list[str], depth: int | None) -> Expression:
    if name == "rdeps" and not targets:
        raise UsageError("'query rdeps' needs a target, as in: query rdeps //profiler")
    patterns = [_pattern(session, target) for target in targets] or ["//..."]
    arguments: list[Node] = [Word("//...", 0)] if name == "rdeps" else []
    arguments.append(Chain([("+", Word(pattern, 0)) for pattern in patterns]))
    if depth is not None:
        arguments.append(Word(str(depth), 0))
    return Expression(name, Call(Word(name, 0), arguments), SIGNATURES)


def _pattern(session: Session, text: str) -> str:
    """A label may also be a path as the shell completes it, such as `../gemm/`."""
    return text if "..." in text else session.label(text)
