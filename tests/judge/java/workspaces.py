"""Random Java workspaces. Each class has an `id()` that spells out all the code that it reaches.

Classes take their names from a short list, which has some of the JDK's too, so that many a move
makes one class hide another.
"""

from dataclasses import dataclass, field
from random import Random

NAMES = ["Rate", "Cart", "Unit", "List", "Process", "Till", "Tax", "Item", "Map"]
PACKAGES = ["org.shop", "org.shop.tax", "org.zoo", "com.acme.util", "app"]
ROOTS = ["java", "lib/src/main/java"]
JDK = {
    "List": ("java.util", "List.of(1).size()"),
    "Map": ("java.util", "Map.of().size()"),
    "Process": ("java.lang", "Process.class.getName()"),
}
_OPEN_USES = [
    "{T}.id()",
    "{T}.MARK",
    "new {T}().name()",
    "new {T}.In{n}().inner()",
    "((java.util.function.Supplier<String>) {T}::id).get()",
    "{T}.make().name()",
    "java.util.stream.Stream.of({T}.make()).map(x -> x.name()).findAny().get()",
    'new {T}() {{ @Override public String name() {{ return "own"; }} }}.name()',
    "{T}.peer().name()",
]
_CLOSED_USES = [
    "{T}.secret()",
    "{T}.make().near{n}()",
    "{T}.make().size",
    "new {T}(1).name()",
    "new {T}.Hidden().toString()",
    "{T}.make().kin()",
    "{T}.hidden().toString()",
    '{T}.call(() -> "called")',
    "java.util.stream.Stream.of({T}.make()).map(x -> x.near{n}()).findAny().get()",
    'new {T}() {{ String near{n}() {{ return "own"; }} }}.name()',
]
_BODY = """
  public static final String MARK = "mark{n}";
  int size = {n};
  public {name}() {{}}
  {name}(int size) {{}}
  public static {name} make() {{ return new {name}(); }}
  public static {peer} peer() {{ return {peer}.make(); }}
  public String name() {{ return "name{n}" + near{n}(); }}
  String near{n}() {{ return "near{n}"; }}
  protected String kin() {{ return "kin{n}"; }}
  static String secret() {{ return "secret{n}"; }}
  public static String only{n}() {{ return "only{n}"; }}
  public static class In{n} {{ public String inner() {{ return "inner{n}"; }} }}
  static class Hidden {{ @Override public String toString() {{ return "hidden{n}"; }} }}
  interface Call{n} {{ String call(); }}
"""
_STATICS = """  public static Hidden hidden() {{ return new Hidden(); }}
  public static String call(Call{n} call) {{ return call.call(); }}
"""


@dataclass(eq=False)
class Library:
    folder: str
    package: str
    name: str
    classes: list = field(default_factory=list)
    deps: dict = field(default_factory=dict)
    is_bound: bool = False
    """Whether it shares something that is not public with another library."""

    @property
    def label(self):
        return f"//{self.folder}:{self.name}"


@dataclass(eq=False)
class Class:
    library: Library
    name: str
    number: int
    base: "Class | None" = None

    @property
    def full(self):
        return f"{self.library.package}.{self.name}"

    @property
    def path(self):
        return f"{self.library.folder}/{self.name}.java"


class _Source:
    def __init__(self, project, own, dice):
        self._project, self._own, self._dice = project, own, dice
        self._imports, self._words = set(), {own.name: own.full}
        self._wildcards = set(dice.sample([*PACKAGES, "java.util"], dice.randrange(3)))

    def _offers(self, package, word):
        is_jdk = JDK.get(word, ("",))[0] == package
        return is_jdk or any(x.full == f"{package}.{word}" for x in self._project.classes)

    def _spell(self, package, word):
        full, dice, own = f"{package}.{word}", self._dice, self._own.library.package
        offered = {x for x in (*self._wildcards, "java.lang") if self._offers(x, word)}
        if self._words.get(word, full) != full or dice.random() < 0.15:
            return full
        if word not in self._words and package != own:
            is_offered = offered == {package} and not self._offers(own, word)
            if package != "java.lang" or not is_offered:
                self._imports.add(f"{package}.*" if is_offered else full)
        self._words[word] = full
        return word

    def _type(self, other):
        self._own.library.deps[other.library] = None
        return self._spell(other.library.package, other.name)

    def _use(self, other):
        dice, ours, n = self._dice, self._own.library, other.number
        if other.library.package == ours.package and not other.base and dice.random() < 0.25:
            ours.is_bound = other.library.is_bound = True
            return dice.choice(_CLOSED_USES).format(T=self._type(other), n=n)
        way = dice.randrange(12)
        if way > 3:
            return dice.choice(_OPEN_USES).format(T=self._type(other), n=n)
        ours.deps[other.library] = None
        if way == 3:
            return f'load(() -> Class.forName("{other.full}"))'
        self._imports.add(
            [f"static {other.full}.only{n}", f"static {other.full}.*", f"{other.full}.In{n}"][way]
        )
        return f"new In{n}().inner()" if way == 2 else f"only{n}()"

    def text(self, earlier):
        own, dice = self._own, self._dice
        others = dice.sample(earlier, min(len(earlier), dice.randrange(1, 4)))
        uses = [f'"id{own.number}"', *map(self._use, others)]
        word = dice.choice(list(JDK))
        uses.append(JDK[word][1].replace(word, self._spell(JDK[word][0], word), 1))
        peer, header, statics = own.name, f"public class {own.name}", _STATICS
        body = _BODY
        if others and dice.random() < 0.3:
            own.base = dice.choice(others)
            header += f" extends {self._type(own.base)}"
            uses += [f"new In{own.base.number}().inner()", "make().kin()"]
            body = body.replace("  public static {peer} peer() {{ return {peer}.make(); }}\n", "")
            statics = ""
        elif others:
            peer = self._type(dice.choice(others))
        link = dice.choice(earlier or [own]).full
        statics = statics.format(n=own.number)
        lines = sorted(self._imports, key=lambda x: (not x.startswith("static"), x))
        return (
            f"package {own.library.package};\n\n"
            + "".join(f"import {line};\n" for line in lines)
            + f"\n/** See {{@link {link}#id()}}. */\n{header} {{"
            + body.format(name=own.name, n=own.number, peer=peer)
            + statics
            + "  static String load(java.util.concurrent.Callable<Class<?>> loader) {\n"
            + '    try { return "" + loader.call().getField("MARK").get(null); }\n'
            + "    catch (Exception error) { throw new IllegalStateException(error); }\n  }\n"
            + f"  public static String id() {{\n    return {' + '.join(uses)};\n  }}\n}}\n"
        )


class Project:
    def __init__(self, seed):
        dice = Random(seed)
        self.libraries, self.classes, self.files = [], [], {"WORKSPACE": ""}
        roots = {package: dice.choice(ROOTS) for package in PACKAGES}
        for number in range(dice.randrange(6, 9)):
            package = dice.choice(PACKAGES)
            root = "javatests" if number > 6 else roots[package]
            library = Library(f"{root}/{package.replace('.', '/')}", package, f"lib{number}")
            taken = {x.name for x in self.classes if x.library.package == package}
            free = [name for name in NAMES if name not in taken]
            for name in dice.sample(free, min(len(free), dice.choice([1, 1, 2]))):
                library.classes.append(Class(library, name, len(self.classes)))
                self.classes += library.classes[-1:]
            self.libraries += [library] if library.classes else []
        newline = dice.choice(["\n", "\n", "\r\n"])
        for number, each in enumerate(self.classes):
            text = _Source(self, each, dice).text(self.classes[:number])
            self.files[each.path] = text.replace("\n", newline)
        self.programs = {x: dice.random() < 0.5 for x in self.classes}
        """For each class, whether its program leaves `main_class` out."""
        self.wrapped = dice.choice(self.libraries)
        self.files |= self.build_files()

    def build_files(self, deps=None):
        """`deps` gives the dependencies of a library in place of its own."""
        files = {"wrap/BUILD": _call("java_library", "wrap", exports=[self.wrapped.label])}
        for library in self.libraries:
            given = [x for x in (deps or {}).get(library, library.deps) if x is not library]
            labels = sorted("//wrap" if x is self.wrapped else x.label for x in given)
            sources = [f"{x.name}.java" for x in library.classes]
            text = _call("java_library", library.name, srcs=sources, deps=labels)
            for each in library.classes:
                keys = {} if self.programs[each] else {"main_class": each.full}
                name = each.name if self.programs[each] else f"run{each.number}"
                text += _call("java_binary", name, runtime_deps=[f":{library.name}"], **keys)
            path = f"{library.folder}/BUILD"
            files[path] = files.get(path, "package(default_testonly = False)\n\n") + text
        return files


def _call(kind, name, **keys):
    keys = {"name": name, **keys, "visibility": ["//visibility:public"]}
    lines = "".join(f"    {key} = {value!r},\n" for key, value in keys.items() if value)
    return f"{kind}(\n{lines})\n\n".replace("'", '"')
