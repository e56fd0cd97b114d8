import re
from enum import StrEnum
from typing import Annotated

import typer

from buildgraph.cli.completion import offers, split_line
from buildgraph.cli.session import Session


class Shell(StrEnum):
    BASH = "bash"
    FISH = "fish"
    ZSH = "zsh"


_SCRIPTS = {
    Shell.BASH: """\
_buildgraph() {
    local offer
    COMPREPLY=()
    while IFS= read -r offer; do
        COMPREPLY+=("$offer")
    done < <(buildgraph completion bash --line="${COMP_LINE:0:COMP_POINT}" --word="$2")
}
complete -o default -o nospace -F _buildgraph buildgraph
""",
    Shell.FISH: """\
function __buildgraph
    set -l offers (buildgraph completion fish --line=(commandline -cp | string collect))
    set -q offers[1]; and printf '%s\\n' $offers; or __fish_complete_path (commandline -ct)
end
complete -c buildgraph -f -a '(__buildgraph)'
""",
    Shell.ZSH: """\
_buildgraph() {
    local -a offers
    local word=$PREFIX
    [[ $compstate[quote] == "'" ]] || word=${(Q)word}
    local line="${(j: :)words[1,CURRENT-1]} ${(q)word}"
    offers=(${(f)"$(buildgraph completion zsh --line="$line")"})
    (( $#offers )) || { _files; return }
    [[ -n $compstate[quote] ]] && { compadd -S '' -- $offers; return }
    compadd -S '' -- ${(M)offers:#*[/:=]}
    compadd -- ${offers:#*[/:=]}
}
compdef _buildgraph buildgraph
""",
}


def command(
    session: Session,
    shell: Annotated[Shell, typer.Argument(metavar="SHELL", help="bash, fish or zsh.")],
    line: Annotated[str | None, typer.Option(hidden=True)] = None,
    word: Annotated[str, typer.Option(hidden=True)] = "",
) -> None:
    """Print the script with which a shell completes commands, options and labels.

    Example: eval "$(buildgraph completion bash)"    # in ~/.bashrc; likewise for zsh
    Example: buildgraph completion fish | source     # in config.fish
    """
    if line is None:
        session.out(_SCRIPTS[shell])
    elif shell is Shell.BASH:
        session.lines(_for_bash(offers(line), line, word), exact=True)
    else:
        session.lines(offers(line), exact=True)


def _for_bash(words: list[str], line: str, word: str) -> list[str]:
    """Bash replaces only `word`: what follows the last colon, equals sign or open quote.

    Unlike fish and zsh, it inserts an offer as it is, so the quoting is left to us.
    """
    (*_, kept), quote = split_line(line.removesuffix(word))
    endings = [_quoted(each[len(kept) :], quote) for each in words]
    if quote:
        # Bash would close the quote after a single offer, though the query may go on.
        return [*endings, f"{endings[0]} "] if len(endings) == 1 else endings
    return [each if each.endswith(("/", ":", "=")) else f"{each} " for each in endings]


def _quoted(text: str, quote: str) -> str:
    """As it is written after an open quote, or after none."""
    if not quote:
        return re.sub(r"[^\w@%+=:,./-]", r"\\\g<0>", text)
    special = "'" if quote == "'" else r'[$`"\\!]'
    text = re.sub(special, lambda found: f"{quote}\\{found[0]}{quote}", text)
    # Readline takes a quote at the start of an offer for the one that was typed.
    return quote + text if text.startswith(quote) else text
