"""`migrate bzlmod --registry`."""

import pytest

from buildgraph.loading.repositories.downloads import Download

HTTP = 'load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")\n'
GIT = 'load("@bazel_tools//tools/build_defs/repo:git.bzl", "git_repository")\n'
FMT = "https://github.com/fmtlib/fmt/archive/%s.zip"
COMMIT = "ab" * 20
ZERO = "sha256-" + "A" * 43 + "="


@pytest.fixture
def flag(registry):
    return registry({
        **{f"fmt@{x}": {"url": FMT % x} for x in ("8.0.0", "9.1.0", "10.0.0", "11.0.0")},
        "fmt@10.1.0.bcr.1": {"url": FMT % "10.1.0"},
        "fmt@0.0.0-ababab": {"url": FMT % COMMIT},
        "odd@3": {"url": "https://example.org/o.tgz", "integrity": ZERO},
        "log@1.0": {"deps": ["fmt@11.0.0"]},
        "platforms@0.0.6": {},
    })  # fmt: skip


@pytest.mark.parametrize(
    ("call", "version"),
    [
        (f'http_archive(url = "{FMT % "9.1.0"}"', "9.1.0"),
        (f'http_archive(urls = ["{FMT % "v9.1.0"}"]', "9.1.0"),
        ('http_archive(url = "https://example.org/x.zip", strip_prefix = "fmt-9.1.0"', "9.1.0"),
        (f'http_archive(url = "{FMT % "10.1.0"}"', "10.1.0.bcr.1"),
        ('git_repository(remote = "https://github.com/fmtlib/fmt.git", tag = "9.1.0"', "9.1.0"),
        (f'git_repository(remote = "https://github.com/fmtlib/fmt", commit = "{COMMIT}"',
         "0.0.0-ababab"),
    ],
)  # fmt: skip
def test_a_download_at_the_same_version_becomes_a_module(convert, flag, call, version):
    _, module = convert({"WORKSPACE": f'{HTTP}{GIT}{call}, name = "com_fmt")'}, flag)
    assert module == f'bazel_dep(name = "fmt", version = "{version}", repo_name = "com_fmt")\n'


def test_a_checksum_finds_a_module_of_another_name(convert, flag):
    _, module = convert({"WORKSPACE": f'{HTTP}http_archive(name = "x", sha256 = "00" * 32)'}, flag)
    assert module == 'bazel_dep(name = "odd", version = "3", repo_name = "x")\n'


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        (f'url = "{FMT % "9.5.0"}"', "lacks fmt 9.5.0 (nearest: 9.1.0, 10.0.0)"),
        ('url = "https://github.com/me/fmt/archive/9.1.0.zip"', "is another project, fmtlib/fmt"),
        (f'url = "{FMT % "9.1.0"}", build_file_content = "# Ours."', "'build_file_content'"),
        (f'url = "{FMT % "9.1.0"}", patches = ["//:a"], patch_args = ["-l"]', "'patch_args'"),
        (f'url = "{FMT % "9.1.0"}", strip_prefix = "fmt-9.1.0/src"', "lacks fmt"),
    ],
)
def test_any_other_source_is_kept_with_the_reason(convert, flag, arguments, why):
    said, module = convert({"WORKSPACE": f'{HTTP}http_archive(name = "fmt", {arguments})'}, flag)
    assert "bazel_dep" not in module
    assert why in said


def test_patches_become_an_override(convert, flag):
    patches = 'patches = ["@//p:a"], patch_args = ["-p1"]'
    call = f'http_archive(name = "fmt", url = "{FMT % "9.1.0"}", {patches})'
    _, module = convert({"WORKSPACE": HTTP + call, "p/BUILD": "", "p/a": ""}, flag)
    assert module.partition("\n")[2] == (
        'single_version_override(\n    module_name = "fmt",\n    patch_strip = 1,\n'
        '    patches = ["//p:a"],\n    version = "9.1.0",\n)\n'
    )


def test_no_version_is_raised_in_silence(convert, flag):
    names = ("fmt-9.1.0", "log-1.0", "platforms-0.0.6")
    calls = (
        f'http_archive(name = "{x.split("-")[0]}", url = "https://a/{x}.zip")\n' for x in names
    )
    said, module = convert({"WORKSPACE": HTTP + "".join(calls)}, flag)
    assert 'module_name = "fmt",\n    version = "9.1.0"' in module
    assert "fmt is held at 9.1.0, though log asks for 11.0.0" in said
    assert "Bazel 9 raises platforms from 0.0.6 to at least 1.0.0" in said


def test_a_second_copy_of_a_download_is_named(convert, flag):
    calls = (
        f'http_archive(name = "{x[:3]}", url = "https://a/{x}.zip")\n'
        for x in ("fmt-9.5", "log-1.0")
    )
    said, _ = convert({"WORKSPACE": HTTP + "".join(calls)}, flag)
    assert "@fmt (other modules use the registry's copy of it" in said


def test_what_bazel_shares_stays_one_repository_without_a_registry(convert):
    call = 'http_archive(name = "platforms", url = "https://a/p-1.0.0.zip", sha256 = "00" * 32)'
    _, module = convert({"WORKSPACE": HTTP + call})
    assert module.startswith('bazel_dep(name = "platforms")\narchive_override(')
    assert ZERO in module


def test_a_registry_that_is_none_or_is_damaged(convert, flag, tmp_path):
    files = {"WORKSPACE": f'{HTTP}http_archive(name = "fmt", url = "{FMT % "9.1.0"}")'}
    assert "is no registry: it has no folder 'modules'" in convert(files, "--registry .", 2)[0]
    assert "there is no such folder" in convert(files, "--registry nowhere", 2)[0]
    (tmp_path / "registry/modules/fmt/metadata.json").write_text(
        '{"yanked_versions": {"9.1.0": ""}}'
    )
    assert "has yanked fmt 9.1.0" in convert(files, flag)[0]
    (tmp_path / "registry/modules/fmt/8.0.0/source.json").write_text("{\n,")
    assert "8.0.0/source.json:2: this is no JSON" in convert(files, flag, 2)[0]


@pytest.mark.parametrize(
    ("url", "version"),
    [
        ("https://h/o/p/releases/download/v0.42.0/rules_go-v0.42.0.zip", "0.42.0"),
        ("https://h/o/p/releases/download/v3.9.1/include.zip", "3.9.1"),
        ("https://h/o/p/releases/download/2.1.0/rules_apple.2.1.0.tar.gz", "2.1.0"),
        ("https://h/o/re2/archive/2025-11-05.tar.gz", "2025-11-05"),
        ("https://h/abseil-cpp-20240116.2.tar.gz", "20240116.2"),
        ("https://h/x264-1.0.0-rc1.tar.gz", "1.0.0-rc1"),
        ("https://h/o/p/archive/master.zip", ""),
    ],
)
def test_the_version_that_a_url_shows(url, version):
    assert Download.of({"url": url}).version == version
