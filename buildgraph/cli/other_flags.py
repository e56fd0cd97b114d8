"""Bazel's flags that `query` does not act on. One that could change the answer is refused."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from buildgraph.cli.query_flags import FLAGS
from buildgraph.cli.shared_options import next_value
from buildgraph.diagnostics import UsageError, suggestion

# How the names of those flags start that concern Bazel's own running: its console, its logs, its
# caches and its downloads. Aspects add only implicit dependencies, which we do not claim to have.
_HARMLESS = tuple(
    """
    allow_yanked_versions announce_ aspect_deps attempt_to_print_relative_paths auth_ bep_ bes_
    build_event_ build_metadata check_bazel_compatibility check_direct_dependencies collect_
    credential_helper curses disk_cache distdir downloader_config emacs
    enable_platform_specific_config enable_workspace fetch gc_ generate_json_trace_profile google_
    graphless_query grpc_ heap_dump_on_oom heuristically_drop_nodes http_ include_aspects
    incompatible_remote_ invocation_id isatty keep_state_after_build legacy_important_outputs
    loading_phase_threads lockfile_mode logging memory_profile profile progress_in_terminal_title
    record_ registry remote_ repo_env repo_remote_exec repository_ scale_timeouts show_ skyframe_
    slim_profile starlark_cpu_profile terminal_columns tls_ tool_tag track_incremental_state ui_
    watchfs windows_watchfs worker_for_repo_fetching workspace_rules_log_file
    """.split()  # noqa: SIM905
)
_AS_BY_DEFAULT = frozenset(
    {
        "--incompatible_display_source_file_location",
        "--incompatible_package_group_includes_double_slash",
        "--noexperimental_explicit_aspects",
        "--noproto:definition_stack",
        "--noproto:include_attribute_source_aspects",
        "--noproto:include_synthetic_attribute_hash",
        "--package_path=%workspace%",
    }
)


def without_flags(words: Iterable[str]) -> list[str]:
    """The words that are no flags."""
    residue: list[str] = []
    rest = iter(words)
    for word in rest:
        if word == "--":
            residue += rest
        elif word == "-" or not word.startswith("-") or word.startswith(("-//", "-@", "-:", "- ")):
            residue.append(word)
        elif _in_one_spelling(word) not in _AS_BY_DEFAULT:
            _pass_over(word, rest)
    return residue


def _in_one_spelling(word: str) -> str:
    name, _, value = word.partition("=")
    if value in ("0", "false", "no"):
        return "--no" + name[2:]
    return name if value in ("1", "true", "yes") else word


def _pass_over(word: str, rest: Iterator[str]) -> None:
    from buildgraph.loading.flags.native import spellings

    name, equals, _ = word.partition("=")
    flag = spellings().get(name) or spellings().get(name.replace("--no", "--", 1))
    if name.startswith(("--//", "--@", "--no//", "--no@")) or (flag and flag.configures):
        raise UsageError(f"{name} configures a build, and query takes every branch: use cquery")
    if flag is None:
        ours = [f"--{each}" for each in FLAGS] + [f"--no{n}" for n in FLAGS if FLAGS[n] is bool]
        raise UsageError(f"unknown flag {name}{suggestion(name, ours)}")
    if not flag.name.removeprefix("experimental_").startswith(_HARMLESS):
        raise UsageError(f"Bazel's flag {name} is not supported, and could change the answer")
    if not (equals or flag.is_switch or flag.type == "none"):
        next_value(name, rest)
