"""What the arguments of a declaration say about its source: where it is, and which version."""

from __future__ import annotations

import base64
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

_SUFFIX = re.compile(r"(?:\.tar(?:\.\w+)?|\.t[gbx]z2?|\.zip|\.jar|\.git)$")
_FORGE = re.compile(r"(?:github\.com|gitlab\.com|bitbucket\.org)/([\w.-]+)/([\w.-]+)")
_COMMIT = re.compile(r"(?<![0-9a-f])[0-9a-f]{40}(?![0-9a-f])")
_NUMBER = r"\d{4}-\d\d-\d\d|\d{8}(?:\.\d+)*|\d+(?:\.\d+)+(?:[-.]?(?:rc|alpha|beta|pre)[-.]?\d*)?"
_VERSIONED = re.compile(rf"(?:(.*?)[-_.])??v?({_NUMBER})(?:[-_.](?:dist|src|source))?")


class Download(NamedTuple):
    urls: tuple[str, ...]
    """Or the remote of a git repository."""
    integrity: str
    strip_prefix: str
    revision: str
    """A git repository's commit, tag or branch."""

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> Download:
        """Of `http_archive`, `git_repository`, an override, or a registry's source.json."""

        def texts(*keys: str) -> list[str]:
            values = (x if isinstance(x, list) else [x] for x in map(arguments.get, keys))
            return [each for value in values for each in value if isinstance(each, str) and each]

        def first(*keys: str) -> str:
            return "".join(texts(*keys)[:1])

        integrity = first("integrity")
        if re.fullmatch("[0-9a-fA-F]{64}", digest := first("sha256")):
            integrity = "sha256-" + base64.b64encode(bytes.fromhex(digest)).decode()
        urls = tuple(texts("url", "urls", "mirror_urls", "remote"))
        prefix = first("strip_prefix").strip("/")
        return cls(urls, integrity, prefix, first("commit", "tag", "branch"))

    @property
    def projects(self) -> set[str]:
        """Each as `owner/name`, where a well-known forge holds it."""
        found = (_FORGE.search(url) for url in self.urls)
        return {_SUFFIX.sub("", f"{each[1]}/{each[2]}").lower() for each in found if each}

    @property
    def subfolder(self) -> str:
        """The part of the project that it takes."""
        return self.strip_prefix if self.revision else self.strip_prefix.partition("/")[2]

    @property
    def version(self) -> str:
        """A release's number, or else a commit or the like; empty if nothing shows one."""
        if commit := _COMMIT.search(" ".join([self.revision, *self.urls])):
            return commit[0]
        return next((found[2] for found in self._versioned()), self.revision)

    @property
    def names(self) -> list[str]:
        """What its files call it."""
        stems = [found[1] for found in self._versioned() if found[1]]
        return [*stems, *sorted(project.partition("/")[2] for project in self.projects)]

    def _versioned(self) -> list[re.Match[str]]:
        words = [self.revision]
        for url in self.urls if not self.revision else ():
            *folders, file = url.partition("?")[0].split("/")[3:] or [""]
            words += [_SUFFIX.sub("", file), *folders[-1:]]
        words.append(self.strip_prefix.partition("/")[0])
        return [found for word in words if (found := _VERSIONED.fullmatch(word))]


def is_commit(version: str) -> bool:
    return len(version) == 40


def short_version(version: str) -> str:
    return version[:12] if is_commit(version) else version


def version_order(version: str) -> tuple[object, ...]:
    """A sort key, by Bazel's rules: a part of digits is a number, and `-` starts a prerelease."""

    def parts(text: str) -> list[tuple[bool, int, str]]:
        words = text.split(".")
        return [
            (False, int(x), "") if re.fullmatch(r"\d{1,30}", x) else (True, 0, x) for x in words
        ]

    release, dash, early = version.partition("+")[0].partition("-")
    return parts(release), not dash, parts(early)
