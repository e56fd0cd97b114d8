"""The manual is true: its examples run, and its links lead somewhere."""

import re

import pytest

from tests.support.manual import PROJECT, Terminal, faults_of, matches

PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


@pytest.fixture
def terminal(root, tmp_path):
    return Terminal(root, tmp_path)


@pytest.mark.slow
@each_page
def test_the_examples_run_in_a_fresh_sample(page, terminal):
    start = (
        "buildgraph sample . && git init -qb main && git add . && git commit -qm 'Add the sample'"
    )
    done = terminal.run(start)
    assert done.returncode == 0, done.stdout
    if faults := list(faults_of(page.read_text(), terminal)):
        pytest.fail("\n".join(faults), pytrace=False)


@pytest.mark.parametrize(
    "page", [*sorted(PROJECT.glob("*.md")), *PAGES[1:]], ids=lambda page: page.stem
)
def test_the_links_lead_to_files_and_their_headings(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)", prose):
        text = (page.parent / (path or page.name)).read_text(errors="replace")
        headings = re.findall(r"^#+ (.*)", text.lower(), re.MULTILINE)
        assert anchor in ["", *(re.sub(r"[^\w -]", "", x).replace(" ", "-") for x in headings)]


@pytest.mark.parametrize(
    ("expected", "actual", "same"),
    [
        ("a\n...\nd", "a\nb\nc\nd\n", True),
        ("a\n...\nd", "a\nd\n", True),
        ("a ... in 0.1s", "a b c in 12.5s\n", True),
        ("a", "a\nb\n", False),
        ("", "a\n", False),
        ("//...", "//a\n", False),
        ("a...", "a\nb\n", False),
    ],
)
def test_what_counts_as_the_output_shown(expected, actual, same):
    assert matches(expected, actual) == same


def test_a_wrong_example_is_found(terminal):
    page = """
```toml title="a/b.toml"
right
```
```console
$ cd a; export WORD=right
$ grep $WORD \\
    b.toml
right
$ false  # exits 1
$ false
$ echo wrong
right
```
```pycon
>>> 1 + 1
3
```
"""
    lines = [re.search(r"line (\d+)", fault)[1] for fault in faults_of(page, terminal)]
    assert lines == ["11", "12", "16"]
