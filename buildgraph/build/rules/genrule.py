"""genrule. Its command runs in a folder of links to its inputs, so it finds nothing undeclared."""

from __future__ import annotations

import hashlib
import posixpath
import shlex
from collections.abc import Sequence

from buildgraph.build.actions import File, Product, Program
from buildgraph.build.context import RuleContext
from buildgraph.build.expansion import ExpansionError
from buildgraph.diagnostics import encode

_SCRIPT = """\
# Its inputs have the digest {digest}, so that a change to their list runs it again.
set -e
root=$PWD
outputs=({outputs})
rm -rf "${{outputs[@]}}"
cd {sandbox}
mkdir -p {folders}
env -i PATH="$PATH" LD_LIBRARY_PATH="$LD_LIBRARY_PATH" TMPDIR="${{TMPDIR:-/tmp}}" {variables} \\
    bash -e -u -o pipefail -c {command}
for output in "${{outputs[@]}}"; do
    [ -e "$output" ] || {{ echo "the command did not create its output $output"; exit 1; }}
done
for output in "${{outputs[@]}}"; do
    # A link into the sandbox would not outlast it.
    if [ -L "$output" ]; then take="cp -RL"; else take=mv; fi
    $take "$output" "$root/$output"
    touch "$root/$output"
done
"""


def genrule(context: RuleContext) -> Product:
    sources = context.files("srcs")
    outputs = [context.output(label) for label in context.rule.outputs]
    attribute = "cmd_bash" if context.value("cmd_bash") else "cmd"
    if not outputs or not context.value(attribute):
        raise context.error("a genrule needs both 'outs' and 'cmd'")
    if context.value("executable") and len(outputs) > 1:
        raise context.error("an executable genrule may have only one output")
    command = context.expand(
        attribute, context.value(attribute), lambda name: _variable(name, context, sources, outputs)
    )

    visible = {file.path: file.path for file in [*sources, *context.files("tools")]}
    for tool in context.products("tools"):
        visible |= {file.path: file.path for file in tool.runfiles}
        if tool.program:
            tree = context.runfiles_tree(tool)
            visible |= {f"{tool.program.runfiles_folder}/{name}": tree[name] for name in tree}

    sandbox = context.private_path("_sandbox")
    script = context.private_path("_scripts") + ".sh"
    paths = [output.path for output in outputs]
    context.action_graph.trees[sandbox] = visible
    context.action_graph.scripts[script] = _SCRIPT.format(
        digest=hashlib.sha256(encode(repr(visible))).hexdigest(),
        outputs=shlex.join(paths),
        sandbox=shlex.quote(sandbox),
        folders=shlex.join(dict.fromkeys(map(posixpath.dirname, paths))),
        variables=shlex.join(f"{k}={v}" for k, v in context.options.action_env.items()),
        command=shlex.quote(command),
    )
    context.add_action(
        f"Generating {outputs[0].short_path}", ["bash", script], [script, *visible.values()], paths
    )
    if not context.value("executable"):
        return Product(context.label, outputs)
    context.action_graph.scripts[script] += 'chmod +x "$root/$output"\n'
    return Product(context.label, outputs, outputs, Program(outputs[0]))


def _variable(
    name: str, context: RuleContext, sources: Sequence[File], outputs: Sequence[File]
) -> list[str] | None:
    """The variables that only a genrule has."""
    if name == "@D" and len(outputs) == 1:
        return [posixpath.dirname(outputs[0].path)]
    if name in ("@D", "RULEDIR"):
        return [context.output_folder]
    files = {"@": outputs, "OUTS": outputs, "<": sources, "SRCS": sources, "^": sources}.get(name)
    if files is None:
        return None
    if name in ("@", "<") and len(files) != 1:
        kind, plural = ("output", "OUTS") if name == "@" else ("input", "SRCS")
        raise ExpansionError(f"${name} needs exactly one {kind}, not {len(files)}: use $({plural})")
    return [file.path for file in files]
