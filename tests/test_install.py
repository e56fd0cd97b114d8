"""Each installer, from each kind of source, gives a command that works far from the checkout."""

import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest

from tests.support.git import commit
from tests.support.manual import PROJECT
from tests.support.tree import read_tree, write_tree

pytestmark = pytest.mark.install

PYTHON = [sys.executable, "-m"]
OLD, NEW = "//third_party/gemmlowp:profiler", "//profiler:instrumentation"
TOUR = {
    "migrate": ("migrate bazel9-loads", "Proved"),
    "query": ("query deps //gemm", NEW),
    "cquery": ("cquery deps(//gemm) -c opt", NEW),
    "why": ("why //delegates/gpu/cl:api //delegates/gpu/cl:gl_interop", "It holds by default"),
    "affected": ("affected --tests", "//gemm:gemm_test_int8"),
    "diff": ("diff", f"+ deps: {NEW}"),
    "check": ("check gemm --output=sarif", '"results": []'),
    "hotspots": ("hotspots", "//gemm:matrix"),
    "explore": ("explore --out ../graph.html", "graph.html"),
    "repos": ("repos", "@platforms"),
    "unused": ("unused", "//delegates/gpu/cl:opencl_timer"),
    "edit": ("edit add_value attr=tags value=slow where=//linalg:trmm", "Proved"),
    "move": ("move //gemm/... //math/... --split-by owners", "@example/math"),
    "undo": ("undo", "Undid 'edit add_value"),
    "build": ("build //gemm:pack", "libpack.a"),
    "test": ("test //lang:test", "PASSED"),
    "run": ("run //lang:test", "It runs."),
    "cache": ("cache", "packages: "),
    "completion": ("completion bash", "complete -o"),
    "sample": ("sample ../second", ""),
}
"""For each command, a use of it after the sample's swap, and a part of what that prints."""
LANGUAGES = {
    "CODEOWNERS": "* @example/math\n",
    "lang/BUILD": """load("@aspect_rules_ts//ts:defs.bzl", "ts_project")
load("@rules_go//go:def.bzl", "go_library")

go_library(name = "go", srcs = ["a.go"], importpath = "example.org/lang")
java_library(name = "java", srcs = ["A.java"])
py_library(name = "python", srcs = ["a.py"])
ts_project(name = "typescript", srcs = ["a.ts"])
sh_test(name = "test", srcs = ["test.sh"])
""",
    "lang/A.java": "package lang;\nclass A { static void old() {} }\n",
    "lang/a.go": "package lang\n\nfunc Old() {}\n",
    "lang/a.py": "def old():\n    pass\n",
    "lang/a.ts": "export function old() {}\n",
    "lang/test.sh": "#!/bin/sh\necho It runs.\n",
    "lang/tsconfig.json": "{}\n",
}
RENAMES = {
    "go": ("example.org/lang.Old", "example.org/lang.New"),
    "java": ("lang.A.old", "lang.A.young"),
    "python": ("lang.a.old", "lang.a.young"),
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs a command that must succeed. The installers share a cache, and see no checkout."""
    home = tmp_path_factory.mktemp("home")
    environment = {
        **{name: value for name, value in os.environ.items() if not name.startswith("PYTHON")},
        "UV_PYTHON": sys.executable,
        "XDG_CACHE_HOME": str(home / "cache"),
        "XDG_STATE_HOME": str(home / "state"),
    }

    def run_command(*command, cwd=home, **variables):
        env = environment | {name: str(value) for name, value in variables.items()}
        done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    return run_command


@pytest.fixture(scope="module")
def sources(run, tmp_path_factory):
    """The work tree as it is now, as a repository, an sdist, and a wheel made from that sdist."""
    clone = tmp_path_factory.mktemp("clone")
    listing = run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=PROJECT).stdout
    for path in listing.split("\0"):
        if (PROJECT / path).is_file():
            (clone / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(PROJECT / path, clone / path)
    commit(clone, {})
    run(*PYTHON, "uv", "build", cwd=clone)
    (wheel,), (sdist,) = clone.glob("dist/*.whl"), clone.glob("dist/*.tar.gz")
    return {"wheel": wheel, "sdist": sdist, "git": f"git+{clone.as_uri()}"}


def with_pip(run, source, folder):
    run(*PYTHON, "venv", "--without-pip", folder)
    run(*PYTHON, "pip", "--python", folder / "bin/python", "install", "--no-compile", source)


def with_pipx(run, source, folder):
    places = {"PIPX_HOME": folder, "PIPX_BIN_DIR": folder / "bin", "PIPX_MAN_DIR": folder / "man"}
    run(*PYTHON, "pipx", "install", "--python", sys.executable, source, **places)


def with_uv(run, source, folder):
    places = {"UV_TOOL_DIR": folder / "tools", "UV_TOOL_BIN_DIR": folder / "bin"}
    run(*PYTHON, "uv", "tool", "install", source, **places)


@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
@pytest.mark.parametrize("install", [with_pip, with_pipx, with_uv])
def test_an_installation_does_the_main_job(run, sources, install, source, tmp_path, root):
    install(run, sources[source], tmp_path / "installed")
    imported = set()

    def buildgraph(line):
        command = tmp_path / "installed/bin/buildgraph", *line.split()
        done = run(*command, cwd=root, PYTHONPROFILEIMPORTTIME=1)
        imported.update(re.findall(r"^import time:.*\| +(\w+)$", done.stderr, re.MULTILINE))
        return done.stdout

    buildgraph("sample .")
    migrations = read_tree(PROJECT / "migrations/sample")
    assert read_tree(root) == read_tree(PROJECT / "fixtures/sample") | {
        f"migrations/{name}": text for name, text in migrations.items()
    }
    commit(root, {})
    buildgraph(f"migrate --from {OLD} --to {NEW}")
    dependencies = buildgraph("query deps //gemm").split()
    assert NEW in dependencies
    assert OLD not in dependencies
    assert "libpack.a" in buildgraph("build //gemm:pack")
    if (install, source) in ((with_pip, "wheel"), (with_uv, "git")):
        use_everything(buildgraph, root)
        project = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]
        grammars = re.findall(r"tree_sitter_\w+", str(project["dependencies"]).replace("-", "_"))
        assert grammars
        assert imported.issuperset(grammars)


def use_everything(buildgraph, root):
    commands = buildgraph("--help").partition("Commands:\n")[2].partition("\n\n")[0]
    assert {line.split()[0] for line in commands.splitlines()} == TOUR.keys()
    write_tree(root, LANGUAGES)
    (root / "lang/test.sh").chmod(0o755)
    for language, (old, new) in RENAMES.items():
        assert "Proved" in buildgraph(f"edit rename_symbol language={language} from={old} to={new}")
    assert "Proved" in buildgraph("move lang/a.ts lang/b.ts")
    for line, expected in TOUR.values():
        assert expected in buildgraph(line), line
    page = (root / "../graph.html").read_text("utf-8")
    for name in "style.css", "layers.js":
        assert (PROJECT / "buildgraph/explore/page" / name).read_text("utf-8") in page
