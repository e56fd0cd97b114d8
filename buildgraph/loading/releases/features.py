"""What is in force in a workspace: its release's row of the table, under the flags of .bazelrc."""

from __future__ import annotations

from functools import cached_property

from buildgraph.loading.flags.workspace_rc import FlagValues, WorkspaceRc
from buildgraph.loading.releases.table import LEFT_AS_STUBS, PREVIEWS, RULE_SETS

_STRICTER_FLAGS = {
    "check_visibility": True,
    "incompatible_enforce_config_setting_visibility": False,
    "incompatible_disallow_empty_glob": False,
    "incompatible_check_testonly_for_output_files": False,
    "incompatible_config_setting_private_default_visibility": False,
    "incompatible_no_implicit_file_export": False,
}
"""Those that give more findings when they are on, each with whether every release has it on."""
_LAXER_FLAGS = (
    "enable_bzlmod",
    "enable_workspace",
    "incompatible_visibility_private_attributes_at_definition",
)


class Features:
    def __init__(self, bazelrc: WorkspaceRc) -> None:
        self.bazelrc = bazelrc
        self.release = bazelrc.release

    @cached_property
    def _flags(self) -> FlagValues:
        return self.bazelrc.flags("build")

    def _is_on(self, switch: bool | str) -> bool:
        return switch if isinstance(switch, bool) else self._flags.enabled(switch)

    @property
    def reads_module_file(self) -> bool:
        return self._reads(self.release.reads_module_file)

    @property
    def turns_modules_off(self) -> bool:
        """For a build with no `--config`, even where MODULE.bazel is read for the sake of one."""
        return self.reads_workspace_file and not self._flags.enabled("enable_bzlmod", default=True)

    @property
    def reads_workspace_file(self) -> bool:
        return self._reads(self.release.reads_workspace_file)

    def _reads(self, switch: bool | str) -> bool:
        """A file that only some `--config` turns on is read too, so that edits keep it working."""
        words = (word.text for line in self.bazelrc.sections.values() for word in line)
        turning_on = {f"--{switch}{value}" for value in ("", "=1", "=true", "=yes")}
        return self._is_on(switch) or not turning_on.isdisjoint(words)

    @cached_property
    def stricter_flags(self) -> list[str]:
        """Those that are on."""
        return [
            x for x, default in _STRICTER_FLAGS.items() if self._flags.enabled(x, default=default)
        ]

    @property
    def demands(self) -> set[str]:
        """What is asked of all packages. Where one state has more, any package may be at fault."""
        off = (f"no{name}" for name in _LAXER_FLAGS if not self._is_on(name))
        return {*self.stricter_flags, *self.lacking, *off}

    @cached_property
    def allows_empty_globs(self) -> bool:
        """Without an `allow_empty`."""
        return not self._is_on("incompatible_disallow_empty_glob")

    @cached_property
    def lacking(self) -> dict[str, str]:
        """The names that a file may not use without a load, each with the error to give."""
        bazel = f"Bazel {self.release.major}"
        found = {
            name: f"{bazel} has no '{name}'"
            for name in self.release.lacks.split()
            if not self._is_on(PREVIEWS.get(name, False))
        }
        autoloads = self._autoloads()
        for module in {*self.release.moved_out.split()} - autoloads:
            hint = "; 'buildgraph migrate bazel9-loads' does"
            for name in {*RULE_SETS[module].split()} - autoloads:
                found[name] = f"{bazel} has no built-in '{name}': load it from @{module}{hint}"
        return found

    @cached_property
    def hidden(self) -> set[str]:
        """Those of them that `hasattr(native, name)` denies."""
        return self.lacking.keys() - " ".join(RULE_SETS[x] for x in LEFT_AS_STUBS).split()

    def _autoloads(self) -> set[str]:
        """Modules and single names."""
        if self._is_on("incompatible_disable_autoloads_in_main_repo"):
            return set()
        given = self._flags.text("incompatible_autoload_externally", self.release.autoloads)
        entries = given.replace(",", " ").replace("com_google_", "").split()
        return {entry.lstrip("+@") for entry in entries}
