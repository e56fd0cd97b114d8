"""Seeded workspaces of several modules, in which every repository uses every name that it may.

Names come from small pools, so that they clash as often as Bazel allows. The generator knows which
names a repository may use, and never what they mean: that is for Bazel to say.
"""

import random
from dataclasses import dataclass, field

MODULES = ["ant", "bee", "cod", "doe", "eel"]
NAMES = [*MODULES, "hub", "util", "zlib", "base"]
EXTENSIONS = [(file, name) for file in ("//:a.bzl", "//x:b.bzl") for name in ("deps", "written")]

_LOCAL = "@bazel_tools//tools/build_defs/repo:local.bzl"
_PROBE = """
def probe(names, hidden):
    labels = {name: native.package_relative_label("@%s//:t" % name) for name in names + hidden}
    facts = [
        "module %s %s" % (native.module_name(), native.module_version()),
        "repository %s %s" % (native.repo_name(), native.repository_name()),
    ]
    facts += ["%s: %s" % (name, "unknown repo" in str(labels[name])) for name in hidden]
    facts += [
        "%s: %s %s %s" % (name, labels[name], labels[name].repo_name, labels[name].workspace_root)
        for name in names
    ]
    for depth in range(4):
        srcs = {str(labels[name]): "@%s//:t%d" % (name, depth + 1) for name in names}.values()
        native.filegroup(name = "t%d" % depth, srcs = srcs, tags = facts)
    native.filegroup(name = "t4")
"""
_WRITTEN = """
written = repository_rule(lambda c: c.file("BUILD", c.attr.text), attrs = {"text": attr.string()})
"""


@dataclass(eq=False)
class Extension:
    file: str
    name: str
    makes: list
    tagged: list = field(default_factory=list)
    overridden: list = field(default_factory=list)
    injected: list = field(default_factory=list)


@dataclass(eq=False)
class Module:
    name: str
    own_name: str
    extensions: list
    lines: list = field(default_factory=list)
    taken: list = field(default_factory=list)
    names: list = field(default_factory=list)
    """Those of `taken` that count, which a dependency's dev dependencies do not."""
    deps: list = field(default_factory=list)
    imports: dict = field(default_factory=dict)


def module_graph(seed):
    """The files, by path. Under an odd seed some repositories exist only once Bazel has fetched."""
    return _Graph(seed).files


def _build_file(names, hidden=()):
    return f'load("@@//:probe.bzl", "probe")\nprobe({sorted(set(names))}, {list(hidden)})\n'


class _Graph:
    def __init__(self, seed):
        self.random, self.fetches = random.Random(seed), seed % 2
        self.files = {"probe.bzl": _PROBE, ".bazelignore": "m\nr\n"}
        self.root = self._module("top")
        self.others = [self._module(name) for name in self._some(MODULES, 2, 5)]
        reached = [self.root]
        for module in reached:
            self._add_deps(module)
            reached += [m for _, m, dev in module.deps if m not in reached and not dev]
        for module in reached:
            self._add_usages(module)
        for module in reached:
            self._add_repo_rules(module)
        self._add_overrides()
        for module in reached[1:]:
            override = (
                f'local_path_override(module_name = "{module.name}", path = "m/{module.name}")'
            )
            self.root.lines.append(override)
        for module in reached:
            self._write(module)

    def _chance(self, probability):
        return self.random.random() < probability

    def _some(self, pool, least, most):
        return self.random.sample(pool, min(self.random.randint(least, most), len(pool)))

    def _module(self, name):
        extensions = [Extension(*x, self._some(NAMES, 1, 3)) for x in self._some(EXTENSIONS, 0, 3)]
        own_name = self.random.choice(NAMES) if self._chance(0.3) else name
        version = f"{self.random.randint(0, 3)}.{self.random.randint(0, 9)}"
        line = f'module(name = "{name}", version = "{version}", repo_name = "{own_name}")'
        return Module(name, own_name, extensions, [line], [own_name], [own_name])

    def _take(self, module, usual, dev):
        """A name that the module has not used: often the usual one."""
        pool = [usual] * 12 + NAMES + [f"spare{len(module.taken)}"]
        name = self.random.choice([each for each in pool if each not in module.taken])
        module.taken.append(name)
        module.names += [name] * (module is self.root or not dev)
        return name

    def _add_deps(self, module):
        candidates = [m for m in [self.root, *self.others] if m is not module]
        for other in self._some(candidates, module is self.root, 3):
            dev = self._chance(0.2)
            name = self._take(module, other.name, dev)
            module.deps.append((name, other, dev and module is not self.root))
            given = f'repo_name = "{name}", ' * (name != other.name)
            module.lines.append(f'bazel_dep(name = "{other.name}", {given}dev_dependency = {dev})')

    def _add_usages(self, module):
        prefixes = [(self.random.choice(["", f"@{module.own_name}"]), module, False)]
        prefixes += [(f"@{name}", other, dev) for name, other, dev in module.deps]
        offers = [(prefix, x, dev) for prefix, owner, dev in prefixes for x in owner.extensions]
        for index, (prefix, extension, is_dev_dep) in enumerate(self._some(offers, 1, 4)):
            dev, proxy = is_dev_dep or self._chance(0.2), f"e{index}"
            arguments = f'"{prefix}{extension.file}", "{extension.name}", dev_dependency = {dev}'
            module.lines.append(f"{proxy} = use_extension({arguments})")
            wanted = self._some(extension.makes, 0, 3)
            if self.fetches and self._chance(0.3):
                wanted.append(f"for_{module.name}")
                module.lines.append(f'{proxy}.add(name = "{wanted[-1]}")')
                extension.tagged += wanted[-1:] * (module is self.root or not dev)
            module.imports[extension] = proxy, {self._take(module, x, dev): x for x in wanted}
            for ours, theirs in module.imports[extension][1].items():
                pair = f'"{ours}"' if ours == theirs else f'{ours} = "{theirs}"'
                module.lines.append(f"use_repo({proxy}, {pair})")

    def _add_repo_rules(self, module):
        wanted = [(self._chance(0.2), name) for name in self._some(NAMES, 0, 2)]
        for dev, name in [(dev, self._take(module, name, dev)) for dev, name in wanted]:
            file, rule, arguments = self._repository(module, name, module.names)
            made = f'use_repo_rule("{file}", "{rule}")'
            module.lines.append(f"{made}({arguments}, dev_dependency = {dev})")

    def _add_overrides(self):
        root = self.root
        for extension in root.imports:
            extension.overridden = self._some(extension.makes, 0, 1) * self._chance(0.6)
            free = [name for name in NAMES if name not in extension.makes]
            extension.injected = self._some(free, 0, 1) * self._chance(0.6)
        replaced = [
            ours
            for extension, (_, pairs) in root.imports.items()
            for ours, theirs in pairs.items()
            if theirs in extension.overridden
        ]
        usable = [name for name in root.names if name not in replaced]
        for extension, (proxy, _) in root.imports.items():
            calls = {"override_repo": extension.overridden, "inject_repo": extension.injected}
            for call, names in calls.items():
                root.lines += [
                    f'{call}({proxy}, {x} = "{self.random.choice(usable)}")' for x in names
                ]

    def _repository(self, module, name, names):
        """The file and the name of a repository rule, and the arguments for a call of it."""
        text, path = _build_file(names), f"r/{len(self.files)}"
        kind = self.random.randrange(3 + 2 * self.fetches)
        self.files[f"{path}/REPO.bazel"] = ""
        if kind >= 3:
            file = self.random.choice(["//:rule.bzl", "//x:rule.bzl"])
            return file, "written", f'name = "{name}", text = {text!r}'
        arguments = f'name = "{name}", path = "{path}"'
        if kind == 0:
            self.files[f"{path}/BUILD"] = text
            return _LOCAL, "local_repository", arguments
        if kind == 1:
            return _LOCAL, "new_local_repository", f"{arguments}, build_file_content = {text!r}"
        supplied = f"{len(self.files)}.BUILD"
        self.files[f"{self._folder(module)}x/{supplied}"] = text
        return _LOCAL, "new_local_repository", f'{arguments}, build_file = "//x:{supplied}"'

    def _folder(self, module):
        return "" if module is self.root else f"m/{module.name}/"

    def _write(self, module):
        hidden = [name for name in NAMES if name not in module.names and module is not self.root]
        files = {
            "MODULE.bazel": "\n".join(module.lines) + "\n",
            "BUILD": _build_file(module.names, hidden),
            "x/BUILD": "",
            "rule.bzl": _WRITTEN,
            "x/rule.bzl": _WRITTEN,
        }
        for extension in module.extensions:
            path = extension.file[2:].replace(":", "/").lstrip("/")
            loads = f'load("{_LOCAL}", "local_repository", "new_local_repository")\n'
            loads += 'load("//:rule.bzl", write = "written")\n'
            files[path] = files.get(path, loads) + self._definition(module, extension)
        self.files |= {self._folder(module) + path: text for path, text in files.items()}

    def _definition(self, module, extension):
        names = [*module.names, *extension.makes, *extension.tagged, *extension.injected]
        lines = [f"def _{extension.name}(ctx):"]
        for name in extension.makes:
            _, rule, arguments = self._repository(module, name, names)
            lines.append(f"    {rule.replace('written', 'write')}({arguments})")
        if self.fetches:
            lines.append("    for tag in [tag for m in ctx.modules for tag in m.tags.add]:")
            lines.append(f"        write(name = tag.name, text = {_build_file(names)!r})")
        tags = '{"add": tag_class({"name": attr.string()})}'
        lines.append(
            f"{extension.name} = module_extension(_{extension.name}, tag_classes = {tags})"
        )
        return "\n".join(lines) + "\n"
