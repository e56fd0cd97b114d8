"""The tags of the extensions that have taken the place of rule sets' WORKSPACE functions."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from buildgraph.loading.repositories.calls import Symbol, is_known, plain


class Unconvertible(Exception):
    """Its message follows the words "cannot be converted:"."""


class Tag(NamedTuple):
    name: str
    given: dict[str, Any]


class TagForm(NamedTuple):
    module: str
    file: str
    extension: str
    tag: str
    same: str
    """The arguments that the tag takes as they are."""
    renamed: Mapping[str, str] = {}
    """An empty name drops one that has no meaning under modules."""


_PIP = TagForm(
    "rules_python", "//python/extensions:pip.bzl", "pip", "parse",
    """download_only enable_implicit_namespace_pkgs environment envsubst extra_pip_args
    experimental_requirement_cycles experimental_target_platforms extra_hub_aliases isolated
    pip_data_exclude python_interpreter python_interpreter_target python_version quiet
    requirements_by_platform requirements_darwin requirements_linux requirements_lock
    requirements_windows timeout""",
    {"name": "hub_name", "requirements": "requirements_lock", "incompatible_generate_aliases": ""},
)  # fmt: skip
_GO_SDK = TagForm(
    "rules_go",
    "//go:extensions.bzl",
    "go_sdk",
    "download",
    "experiments goarch goos name patch_strip patches sdks strip_prefix urls version",
)
FORMS = {
    "go_download_sdk": _GO_SDK,
    "go_register_toolchains": _GO_SDK._replace(renamed={"go_version": "version", "nogo": "nogo"}),
    "go_repository": TagForm("gazelle", "//:extensions.bzl", "go_deps", "module", ""),
    "maven_install": TagForm(
        "rules_jvm_external", "//:extensions.bzl", "maven", "install",
        """aar_import_bzl_label additional_coursier_options additional_netrc_lines artifacts boms
        duplicate_version_warning excluded_artifacts fail_if_repin_required
        fail_on_missing_checksum fetch_javadoc fetch_sources generate_compat_repositories
        ignore_empty_files name override_targets repin_instructions repositories resolve_timeout
        resolver strict_visibility strict_visibility_value use_credentials_from_home_netrc_file
        use_starlark_android_rules version_conflict_policy""",
        {"maven_install_json": "lock_file"},
    ),
    "nodejs_register_toolchains": TagForm(
        "rules_nodejs", "//nodejs:extensions.bzl", "node", "toolchain",
        "name node_version node_version_from_nvmrc node_urls",
    ),
    "npm_translate_lock": TagForm(
        "aspect_rules_js", "//npm:extensions.bzl", "npm", "npm_translate_lock",
        """additional_file_contents bins custom_postinstalls data dev
        external_repository_action_cache generate_bzl_library_targets
        lifecycle_hooks lifecycle_hooks_envs lifecycle_hooks_exclude
        lifecycle_hooks_execution_requirements lifecycle_hooks_no_sandbox link_workspace name
        no_optional npm_package_lock npm_package_target_name npmrc package_visibility patch_args
        patches pnpm_lock preupdate prod public_hoist_packages quiet replace_packages root_package
        run_lifecycle_hooks update_pnpm_lock use_home_npmrc verify_node_modules_ignored
        verify_patches yarn_lock""",
    ),
    "oci_pull": TagForm(
        "rules_oci", "//oci:extensions.bzl", "oci", "pull",
        "config digest image name platforms registry repository reproducible tag",
    ),
    "pip_install": _PIP,
    "pip_parse": _PIP,
    "python_register_toolchains": TagForm(
        "rules_python", "//python/extensions:python.bzl", "python", "toolchain",
        "ignore_root_user_error python_version",
        {"name": "", "register_coverage_tool": "configure_coverage_tool"},
    ),
}  # fmt: skip
PYTHON = FORMS["python_register_toolchains"]
FOLLOWING = ("install_deps", "npm_repositories", "pinned_maven_install")
"""What a package manager's repository gives WORKSPACE to call. Its extension does their work."""
_ARTIFACT = ("group", "artifact", "version", "packaging", "classifier")


def tags_of(form: TagForm, given: Mapping[str, Any]) -> list[Tag]:
    found = {}
    for keyword, value in given.items():
        if keyword not in (*form.same.split(), *form.renamed):
            raise Unconvertible(f"{form.extension}.{form.tag} has nothing for '{keyword}'")
        if new := form.renamed.get(keyword, keyword):
            found[new] = value
    first, special = Tag(form.tag, found), _SPECIAL.get(form.extension)
    tags = special(first) if special else [first]
    for tag in tags:
        require_known(tag.given)
    return tags


def require_known(given: Mapping[str, Any]) -> None:
    for keyword, value in given.items():
        if not is_known(value):
            raise Unconvertible(
                f"its '{keyword}' comes from code that is not on disk, or from Bazel"
            )


def _maven(install: Tag) -> list[Tag]:
    given, others = install.given, []
    artifacts = given.get("artifacts", [])
    if isinstance(artifacts, list):
        given["artifacts"] = [each for each in artifacts if not isinstance(each, Symbol)]
        name = {"name": given["name"]} if given.get("name", "maven") != "maven" else {}
        calls = (_specified(x, "artifact", _ARTIFACT) for x in artifacts if isinstance(x, Symbol))
        others = [Tag("artifact", name | each) for each in calls]
    for tag, keyword in ((install, "excluded_artifacts"), *((x, "exclusions") for x in others)):
        if isinstance(tag.given.get(keyword), list):
            tag.given[keyword] = list(map(_exclusion, tag.given[keyword]))
    targets = given.pop("override_targets") if type(given.get("override_targets")) is dict else {}
    name = {"name": given["name"]} if "name" in given else {}
    others += (Tag("override", name | {"coordinates": k, "target": v}) for k, v in targets.items())
    return [install, *others]


def _specified(value: Symbol, function: str, positions: tuple[str, ...]) -> dict[str, Any]:
    """The arguments of a call of `maven.artifact` or `maven.exclusion`."""
    call = value.result_of
    if call is None or call.symbol != f"maven.{function}":
        raise Unconvertible("one of its artifacts comes from code that is not on disk")
    first = [plain(each) for keyword, each in call.arguments if not keyword]
    return dict(zip(positions, first, strict=False)) | call.given


def _exclusion(value: Any) -> Any:
    if not isinstance(value, Symbol):
        return value
    given = _specified(value, "exclusion", _ARTIFACT)
    require_known(given)
    return f"{given.get('group')}:{given.get('artifact')}"


def _go_sdk(tag: Tag) -> list[Tag]:
    nogo = [Tag("nogo", {"nogo": tag.given.pop("nogo")})] if "nogo" in tag.given else []
    if tag.given.get("version") == "host":
        return [Tag("host", {}), *nogo]
    return [tag] * bool(tag.given) + nogo


def python_version(lock: str) -> str:
    """The one that pip-compile or uv says that it ran for."""
    found = re.search(r"(?i)^#.*python(?:-version)?[ =](\d\.\d+)", lock, re.MULTILINE)
    return found[1] if found else ""


_SPECIAL: dict[str, Callable[[Tag], list[Tag]]] = {"go_sdk": _go_sdk, "maven": _maven}
