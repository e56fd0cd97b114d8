"""What a release of Bazel no longer takes, beyond the names and globs that evaluation reports.

Each table is by the first release that lacks it. The flags are those of 7.7.1 that Bazel 8
and 9 reject as unrecognized. The attributes of the language rules are those of 7.7.1's built-in
rules that the rule sets lack at the versions which Bazel 9.0 requires.
"""

from __future__ import annotations

from collections.abc import Mapping

from buildgraph.loading.releases.table import Release

FLAGS = {
    8: """build_event_upload_max_threads experimental_create_py_symlinks
        experimental_exec_config_diff experimental_objc_include_scanning
        experimental_repository_cache_urls_as_default_canonical_id
        experimental_use_fork_join_pool experimental_use_priority_in_analysis glibc
        host_swiftcopt incompatible_android_platforms_transition_updated_affected
        incompatible_cc_coverage incompatible_disallow_symlink_file_to_dir
        incompatible_disallow_unsound_directory_outputs
        incompatible_generated_protos_in_virtual_imports
        incompatible_objc_provider_remove_linking_info
        incompatible_remote_build_event_upload_respect_no_cache
        incompatible_remote_dangling_symlinks
        incompatible_remote_downloader_send_all_headers
        incompatible_remote_output_paths_relative_to_input_root
        incompatible_remote_results_ignore_disk incompatible_remote_symlinks
        incompatible_remove_rule_name_parameter incompatible_strict_conflict_checks
        incompatible_struct_has_no_methods incompatible_use_host_features python2_path
        python3_path swiftcopt""",
    9: """experimental_add_exec_constraints_to_targets
        experimental_build_event_fully_resolve_fileset_symlinks
        experimental_execution_graph_log_middleman experimental_inprocess_symlink_creation
        experimental_j2objc_header_map experimental_j2objc_shorter_header_path
        experimental_java_library_export experimental_remote_merkle_tree_cache
        experimental_remote_merkle_tree_cache_size experimental_repository_resolved_file
        experimental_resolved_file_instead_of_workspace experimental_split_xml_generation
        experimental_use_scheduling_middlemen experimental_worker_for_repo_fetching
        ignore_unsupported_sandboxing incompatible_check_visibility_for_toolchains
        incompatible_disallow_java_import_empty_jars incompatible_disallow_resource_jars
        incompatible_enable_cc_test_feature incompatible_j2objc_library_migration
        incompatible_java_common_parameters incompatible_merge_fixed_and_default_shell_env
        incompatible_remote_use_new_exit_code_for_lost_inputs
        incompatible_sandbox_hermetic_tmp local_cpu_resources local_extra_resources
        local_ram_resources remote_default_platform_properties""",
}
STARTUP_FLAGS = {9: "watchfs"}
ARGUMENTS = {
    8: "filegroup.path package.distribs exec_group.copy_from_rule",
    9: "aspect.incompatible_use_toolchain_transition rule.incompatible_use_toolchain_transition",
}
"""Each as `function.keyword`."""
IDLE_ARGUMENTS = ("distribs", "incompatible_use_toolchain_transition")
"""Those that had no effect any more, so that they can simply go."""
RENAMED = {7: "genrule.exec_tools"}
NEW_NAMES = {"exec_tools": "tools"}
ATTRIBUTES = {
    9: """java_binary.resource_jars java_library.resource_jars java_plugin.resource_jars
        java_test.resource_jars java_proto_library.strict_deps java_toolchain.resourcejar
        py_binary.python_version=PY2 py_binary.srcs_version=PY2 py_binary.srcs_version=PY2ONLY
        py_library.srcs_version=PY2 py_library.srcs_version=PY2ONLY
        py_test.python_version=PY2 py_test.srcs_version=PY2 py_test.srcs_version=PY2ONLY
        java_import.jars=[]"""
}
"""Of the language rules, built in or loaded: `rule.attribute`, or one value of it after `=`."""
CALLS = {8: "attr.license distribs"}
UNLOADED = {
    9: """CcInfo CcSharedLibraryInfo CcToolchainConfigInfo DebugPackageInfo cc_common java_common
        proto_common"""
}
"""A file that names one may still load, but must take it from its rule set."""
HOST_CONFIGURATION = {8: "host"}
"""Values of an attribute's `cfg`."""
PACKAGES = {7: "@bazel_tools//platforms", 9: "@local_config_platform//"}

_CPUS = "aarch64 arm ppc s390x x86_32 x86_64"
_SYSTEMS = "android freebsd ios linux openbsd osx windows"
LABELS = {
    **{f"@bazel_tools//platforms:{x}": f"@platforms//cpu:{x}" for x in ("cpu", *_CPUS.split())},
    **{f"@bazel_tools//platforms:{x}": f"@platforms//os:{x}" for x in ("os", *_SYSTEMS.split())},
    "@bazel_tools//platforms:host_platform": "@platforms//host:host",
    "@local_config_platform//:constraints.bzl": "@platforms//host:constraints.bzl",
    "@local_config_platform//:host": "@platforms//host:host",
}
"""What has taken the place of the labels of `PACKAGES`."""


def gone(table: Mapping[int, str], release: Release) -> set[str]:
    return {
        name for since, names in table.items() if release.major >= since for name in names.split()
    }
