"""Seeded workspaces of settings, platforms and select()s, with .bazelrc files and flags."""

import random
import shlex

NATIVE = {
    "compilation_mode": ["opt", "dbg", "fastbuild"],
    "cpu": ["k8", "arm", "ppc"],
    "copt": ["-DA", "-DB", "-DC=1 2"],
    "linkopt": ["-lm", "-lz"],
    "features": ["lto", "-lto", "asan"],
    "stamp": ["true", "0"],
    "force_pic": ["1", "false"],
    "strip": ["always", "never"],
    "define": ["a=1", "a=2", "b=1", "b="],
    "host_copt": ["-DA", "-DH"],
    "host_compilation_mode": ["opt", "dbg"],
}
SETTINGS = {
    "//c:text": ["x", "y", "z"],
    "//c:switch": ["true", "False", "1"],
    "//c:number": ["1", "2", "0x2"],
    "//c:items": ["p", "q"],
}
CONSTRAINTS = {"dsp": ["no_dsp", "c66", "hexagon"], "libc": ["glibc", "musl"]}
TARGETS = [f"//t:t{number}" for number in range(10)]
_CONFIGS = ["one", "two", "three", "linux"]
_FAULTS = [
    "--config=missing", "--//c:missing=1", "--//c:number=many", "--//c:switch=perhaps",
    "--compilation_mode=quick", "--no//c:text", "--//c:fixed=1", "--define=a", "--//c:text",
]  # fmt: skip

_DECLARATIONS = """
load("@bazel_skylib//lib:selects.bzl", "selects")
load("@bazel_skylib//rules:common_settings.bzl", "bool_flag", "int_flag", "string_flag", "string_list_flag", "string_setting")
package(default_visibility = ["//visibility:public"])
string_flag(name = "text", build_setting_default = "x")
bool_flag(name = "switch", build_setting_default = False)
int_flag(name = "number", build_setting_default = 1)
string_list_flag(name = "items", build_setting_default = ["p"])
string_setting(name = "fixed", build_setting_default = "f")
label_flag(name = "chosen", build_setting_default = ":first")
filegroup(name = "first")
filegroup(name = "second")
constraint_setting(name = "dsp", default_constraint_value = ":no_dsp")
constraint_setting(name = "libc")
"""  # noqa: E501


def _call(function, **arguments):
    given = (f"{key} = {value}" for key, value in arguments.items() if value)
    return f"{function}({', '.join(given)})"


class Generator(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.keys = []
        self.leaves = []

    def some(self, items, least, most):
        return self.sample(sorted(items), self.randint(least, most))

    def build_files(self):
        settings = [_DECLARATIONS, *self._platforms(), *self._settings(), *self._aliases()]
        rules = ['load("@bazel_skylib//lib:selects.bzl", "selects")']
        rules += [self._rule(number) for number in range(len(TARGETS))]
        leaf = "filegroup(name = name, visibility = ['//visibility:public'])"
        return {
            "WORKSPACE": "",
            "c/BUILD": "\n".join(settings) + "\n",
            "t/BUILD": "\n".join(rules) + "\n",
            "l/BUILD": f"[{leaf} for name in {self.leaves}]\n",
        }

    def _constraints(self, least, most):
        return [f"//c:{self.choice(CONSTRAINTS[s])}" for s in self.some(CONSTRAINTS, least, most)]

    def _platforms(self):
        for setting, values in CONSTRAINTS.items():
            for value in values:
                yield f"constraint_value(name = '{value}', constraint_setting = ':{setting}')"
        for number in range(4):
            parents = [f":p{self.randrange(number)}"] if number and self.random() < 0.7 else []
            values = self._constraints(0, 2)
            yield _call("platform", name=f"'p{number}'", parents=parents, constraint_values=values)

    def _term(self):
        kind = self.choice(["values"] * 3 + ["define_values", "flag_values", "flag_values", ""])
        if kind == "define_values":
            return kind, *self.choice(NATIVE["define"]).split("=")
        table = {"values": NATIVE, "flag_values": SETTINGS | {"//c:chosen": ["//c:second"]}}
        name = self.choice(list(table.get(kind, CONSTRAINTS)))
        return kind, name, self.choice(table.get(kind, CONSTRAINTS)[name])

    def _settings(self):
        made = []
        for number in range(14):
            # Half of them add a term to an earlier one, and so are more specialised.
            terms = dict(self.choice(made)) if made and self.random() < 0.5 else {}
            kind, name, value = self._term()
            terms[kind, name] = value
            made.append(terms)
            groups = {
                kind: {name: value for (k, name), value in terms.items() if k == kind}
                for kind in ["values", "define_values", "flag_values", ""]
            }
            constraints = [f":{value}" for value in groups.pop("").values()]
            self.keys.append(f"//c:s{number}")
            yield _call(
                "config_setting", name=f"'s{number}'", constraint_values=constraints, **groups
            )
        self.keys += self._constraints(2, 2)

    def _aliases(self):
        for number in range(5):
            name, members = f"'a{number}'", self.some(self.keys, 1, 3)
            kind = self.choice(["match_any", "match_all", "alias"])
            if kind == "alias":
                yield _call("alias", name=name, actual=repr(members[0]))
            else:
                yield _call("selects.config_setting_group", name=name, **{kind: members})
            self.keys.append(f"//c:a{number}")

    def _leaf(self):
        self.leaves.append(f"leaf{len(self.leaves)}")
        return f"//l:{self.leaves[-1]}"

    def _select(self, earlier):
        start = self.randrange(len(self.keys) - 4)
        keys = self.some(self.choice([self.keys, self.keys[start : start + 5]]), 1, 4)
        keys += ["//conditions:default"] * (self.random() < 0.9)
        shared = [self._leaf()]
        values = [shared if self.random() < 0.3 else [self._leaf()] for _ in keys]
        if earlier and self.random() < 0.4:
            values[self.randrange(len(keys))] = [self.choice([*earlier, "//c:chosen"])]
        if len(keys) > 2 and self.random() < 0.3:
            keys = [tuple(keys[:2]), *keys[2:]]
            return f"selects.with_or({dict(zip(keys, values[1:], strict=True))})"
        return f"select({dict(zip(keys, values, strict=True))})"

    def _rule(self, number):
        name = f"'t{number}'"
        labels = " + ".join(self._select(TARGETS[:number]) for _ in range(self.randint(1, 2)))
        needs = None
        if self.random() < 0.15:
            needs = self._constraints(1, 1)
        elif self.random() < 0.1:
            needs = (
                f"select({{'{self.choice(self.keys)}': ['//c:musl'], '//conditions:default': []}})"
            )
        if number and self.random() < 0.3:
            made = {"tools": [self.choice(TARGETS[:number])], "outs": [f"t{number}.out"]}
            return _call("genrule", name=name, srcs=labels, cmd="'touch $@'", **made)
        return _call("filegroup", name=name, srcs=labels, target_compatible_with=needs)

    def _flag(self, configs):
        """The words of one flag, in any of its spellings."""
        kind = self.random()
        if kind < 0.2 and configs:
            name, value = "config", self.choice(configs)
        elif kind < 0.3:
            name, value = "platforms", f"//c:p{self.randrange(4)}"
        elif kind < 0.55:
            name = self.choice(list(SETTINGS))
            spelled = [f"--{name}={self.choice(SETTINGS[name])}"] * 4
            others = [
                "--//c:switch",
                "--no//c:switch",
                "--//c:items=p,q",
                "--//c:chosen=//c:second",
            ]
            return [self.choice([*spelled, *others, "--text=y", "--@//c:text=z"])]
        elif kind < 0.65:
            others = [
                "-c opt",
                "-c dbg",
                "--stamp",
                "--nostamp",
                "--force_pic",
                "--verbose_failures",
            ]
            return self.choice([*others, "--jobs 2", "--enable_platform_specific_config"]).split()
        else:
            name = self.choice(list(NATIVE))
            value = self.choice(NATIVE[name])
        apart = name not in ("stamp", "force_pic") and self.random() < 0.3
        return [f"--{name}", value] if apart else [f"--{name}={value}"]

    def _flags(self, most, configs):
        words = [word for _ in range(self.randint(1, most)) for word in self._flag(configs)]
        return words + [self.choice(_FAULTS)] * (self.random() < 0.004)

    def _line(self, config):
        later = _CONFIGS[_CONFIGS.index(config) + 1 :] if config else _CONFIGS
        words = self._flags(3, _CONFIGS if self.random() < 0.01 else later)
        if self.random() < 0.97:  # Bazel refuses `--config name` within a config.
            words = shlex.split(shlex.join(words).replace("--config ", "--config="))
        command = self.choice(["build"] * 4 + ["common", "test", "cquery"])
        line = f"{command}:{config}" if config else command
        for word in words:
            quoted = self.choice([shlex.quote(word)] * 3 + [f'"{word}"', word.replace(" ", "\\ ")])
            line += self.choice([" ", " ", "  ", "\t", " \\\n    "]) + quoted
        return line + self.choice(["", "", "  # --copt=-DA", "\n", "\nrun --copt=-DB"])

    def configuration(self):
        """Some .bazelrc files, and the flags of a command line."""
        lines = [self._line(config) for config in [*_CONFIGS, *self.some(_CONFIGS, 0, 2)]]
        lines += [self._line("") for _ in range(self.randint(0, 2))]
        self.shuffle(lines)
        imported, main = lines[:2], [*lines[2:], "try-import %workspace%/absent.bazelrc"]
        word = self.choice(["import", "try-import"])
        main.insert(self.randrange(len(main)), f"{word} %workspace%/tools/more.bazelrc")
        files = {
            ".bazelrc": "\n".join(["common --flag_alias=text=//c:text", *main]) + "\n",
            "tools/more.bazelrc": "\n".join(imported),
        }
        flags = self._flags(5, _CONFIGS)
        return files, flags + [self.choice(_FAULTS)] * (self.random() < 0.04)
