"""`migrate bzlmod`: package managers and toolchain macros become their extensions."""

import re

import pytest

HTTP = 'load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")\n'


def setup(host, file, function, *calls):
    download = f'http_archive(name = "{host}", url = "https://example.org/{host}-9.0.zip")\n'
    return f'{HTTP}{download}load("@{host}{file}", {function})\n' + "\n".join(calls)


def flat(module):
    return re.sub(r",(?=[])])", "", re.sub(r"\n +|(?<=,)\n", "", module))


def test_pip(convert, root):
    said, module = convert({
        "WORKSPACE": setup(
            "rules_python", "//python:all.bzl", '"pip_parse", "python_register_toolchains"',
            'python_register_toolchains(name = "py", python_version = "3.10")',
            'load("@py//:defs.bzl", "interpreter")',
            'pip_parse(name = "pypi", requirements_lock = "//:lock.txt",'
            " python_interpreter_target = interpreter)",
            'load("@pypi//:requirements.bzl", "install_deps")', "install_deps()",
        ),
        "lock.txt": "six==1.0\nattrs==2.0\n",
        "BUILD": 'load("@pypi//:requirements.bzl", "requirement")\n'
        'py_library(name = "a", deps = [requirement("six"), "@pypi_attrs//:pkg"])\n',
    })  # fmt: skip
    assert 'python.toolchain(python_version = "3.10")' in module
    assert (
        'pip.parse(hub_name = "pypi",python_version = "3.10",requirements_lock = "//:lock.txt")\n'
        'use_repo(pip, "pypi")'
    ) in flat(module)
    assert '"@pypi//attrs"' in (root / "BUILD").read_text()
    assert "install_deps" not in said


@pytest.mark.parametrize(
    ("header", "version"), [("# by pip-compile with Python 3.9\n", "3.9"), ("", "3.11")]
)
def test_pip_without_a_toolchain(convert, header, version):
    said, module = convert({
        "WORKSPACE": 'load("@rules_python//python:pip.bzl", "pip_parse")\n'
        'pip_parse(name = "pypi", requirements_lock = "//:lock.txt")\n',
        "lock.txt": header, "BUILD": "",
    })  # fmt: skip
    assert 'bazel_dep(name = "rules_python"' in module
    assert module.count(f'python_version = "{version}"') == 2
    assert ("nothing states its version of Python" in said) == (not header)


def test_maven(convert):
    _, module = convert({
        "WORKSPACE": setup(
            "rules_jvm_external", "//:defs.bzl", '"maven_install", "maven"',
            'maven_install(artifacts = ["a:b:1", maven.artifact("c", "d", "2", exclusions = ['
            'maven.exclusion("e", "f")])], maven_install_json = "//:lock.json")',
            'load("@maven//:defs.bzl", "pinned_maven_install")', "pinned_maven_install()",
        ),
        "lock.json": '{"artifacts": {"a:b": {"version": "1"}}}',
        "BUILD": 'java_library(name = "a", exports = ["@maven//:a_b"])',
    })  # fmt: skip
    assert flat(module).endswith(
        'maven.install(artifacts = ["a:b:1"],lock_file = "//:lock.json")\n'
        'maven.artifact(artifact = "d",exclusions = ["e:f"],group = "c",version = "2")\n'
        'use_repo(maven, "maven")\n'
    )


def test_npm_and_an_argument_that_has_no_counterpart(convert):
    def files(more):
        call = f'npm_translate_lock(name = "npm", pnpm_lock = "//:pnpm-lock.yaml"{more})'
        return {
            "WORKSPACE": setup("aspect_rules_js", "//npm:r.bzl", '"npm_translate_lock"', call),
            "pnpm-lock.yaml": "lockfileVersion: '9.0'\n",
            "BUILD": 'load("@npm//:defs.bzl", "npm_link_all_packages")\nnpm_link_all_packages()\n',
        }

    said, _ = convert(files(", odd = 1"), exit=1)
    assert (
        "WORKSPACE:4:1: @npm cannot be converted: npm.npm_translate_lock has nothing for 'odd'"
        in said
    )
    assert 'pnpm_lock = "//:pnpm-lock.yaml")\nuse_repo(npm, "npm")' in flat(convert(files(""))[1])


@pytest.mark.parametrize("required", ["v1.0.0", "v1.1.0", None])
def test_go_reads_go_mod_only_if_it_agrees(convert, required):
    call = 'go_repository(name = "%s", importpath = "x.org/%s", version = "v1.0.0", sum = "h1:a"%s)'
    files = {"go.mod": f"module m\nrequire x.org/a {required}\n", "go.sum": ""} if required else {}
    _, module = convert({
        "WORKSPACE": setup(
            "bazel_gazelle", "//:deps.bzl", '"go_repository"',
            call % ("own_name", "a", ', build_file_proto_mode = "disable"'),
            call % ("org_x_b", "b", ""),
        ),
        "BUILD": 'filegroup(name = "a", srcs = ["@own_name//:a"])',
        **files,
    })  # fmt: skip
    assert 'bazel_dep(name = "gazelle", repo_name = "bazel_gazelle")' in module
    assert ("go_deps.from_file(" in module) == (required == "v1.0.0")
    assert module.count("go_deps.module(") == (0 if required == "v1.0.0" else 2)
    assert 'directives = ["gazelle:proto disable"]' in module
    assert module.endswith('use_repo(go_deps, own_name = "org_x_a")\n')


def test_a_rule_set_under_two_names_is_refused_at_its_call(convert):
    said, _ = convert({
        "MODULE.bazel": 'bazel_dep(name = "rules_python", version = "1.7.0", repo_name = "py")\n',
        "WORKSPACE": 'load("@rules_python//python:pip.bzl", "pip_parse")\n'
        'pip_parse(name = "pypi", requirements_lock = "//:lock.txt")\n',
        "BUILD": "",
        "lock.txt": "",
    }, exit=1)  # fmt: skip
    assert "WORKSPACE:2:1: @rules_python came with Bazel" in said
