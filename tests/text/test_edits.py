import pytest

from buildgraph.diagnostics import Span
from buildgraph.text.edits import Edit, OverlappingEditsError, apply_edits, line_ending


def edit(start, end, text):
    return Edit(Span("f", start, end), text)


def test_edits_apply_in_any_order_and_equal_ones_count_once():
    edits = [edit(4, 6, "Z"), edit(0, 1, "XY"), edit(4, 6, "Z"), edit(1, 2, "")]
    assert apply_edits("abcdefg", edits) == "XYcdZg"


def test_insertions_keep_their_order_and_precede_a_replacement():
    edits = [edit(1, 2, "B"), Edit.insert("f", 1, "2"), Edit.insert("f", 1, "1")]
    assert apply_edits("abc", edits) == "a21Bc"


@pytest.mark.parametrize("other", [edit(1, 4, "y"), edit(3, 5, "x"), edit(2, 2, "x")])
def test_overlapping_edits_are_an_error(other):
    with pytest.raises(OverlappingEditsError):
        apply_edits("abcdef", [edit(1, 4, "x"), other])


def test_an_edit_past_the_end_is_a_bug():
    with pytest.raises(ValueError, match="outside"):
        apply_edits("ab", [edit(1, 3, "x")])


@pytest.mark.parametrize(
    ("text", "offset", "ending"),
    [("a\r\nb\n", 0, "\r\n"), ("a\r\nb\n", 3, "\n"), ("a\r\nb", 4, "\r\n"), ("", 0, "\n")],
)
def test_line_ending_follows_the_line(text, offset, ending):
    assert line_ending(text, offset) == ending
