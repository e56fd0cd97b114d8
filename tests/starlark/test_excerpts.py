import pytest

from buildgraph.starlark.excerpts import parse_statements_at
from buildgraph.starlark.parser import parse

TEXT = '''\
load(":a.bzl", "a")
"""Not code:

cc_library(deps = [
"""

# A comment with a ( and a ".
A = [
"(",  # ]
r'\\'',
]
B = 1 + \\
2
[a(name = n) for n in {"x": 1}]
a()'''


@pytest.mark.parametrize("text", [TEXT, TEXT + "\n", TEXT.replace("\n", "\r\n")])
def test_statements_are_those_of_the_whole_file(text):
    whole = parse(text, "BUILD").body
    for statement in whole:
        assert parse_statements_at(text, "BUILD", [statement.end - 1]).body == [statement]
    assert (
        parse_statements_at(text, "BUILD", [each.start for each in whole[::2]]).body == whole[::2]
    )
