import pytest

from buildgraph.diagnostics import UsageError

RULES = {
    "t/BUILD": 'cc_library(name = "a_lib", deps = [":b_lib"])\n'
    'cc_library(name = "b_lib")\nfilegroup(name = "c_lib")\n'
}


def test_a_pattern_renames_what_where_selects(swap_text):
    keys = "pattern = '//t:(.*)_lib'\nto = '//t:\\1'\nwhere = '//t:a_lib + //t:b_lib'"
    swap_text(keys, RULES, {"t/BUILD": ("a_lib", "a", "b_lib", "b")})


def test_a_prefix_is_added_only_once(swap_text):
    edits = ("a_lib", "x_a_lib", "b_lib", "x_b_lib", '"c_lib', '"x_c_lib')
    swap_text("pattern = '//t:(.*)'\nto = '//t:x_\\1'", RULES, {"t/BUILD": edits})


def test_a_name_may_be_taken_as_it_is_given_up(swap_text):
    names = 'names = {"//t:a_lib" = "//t:b_lib", "//t:b_lib" = "//t:d"}'
    swap_text(names, RULES, {"t/BUILD": ("b_lib", "d", "a_lib", "b_lib")})


def test_two_files_trade_names(move):
    build = 'cc_library(name = "t", srcs = ["{}.h"], hdrs = ["{}.h"])\n'
    before = {"t/BUILD": build.format("a", "b"), "t/a.h": '#include "t/b.h"\n', "t/b.h": "b"}
    after = {"t/BUILD": build.format("b", "a"), "t/b.h": '#include "t/a.h"\n', "t/a.h": "b"}
    move('names = {"//t:a.h" = "//t:b.h", "//t:b.h" = "//t:a.h"}', before, after)


def test_two_trees_trade_places(move):
    user = 'filegroup(name = "x", srcs = ["//{}:y"])\n'
    used = 'filegroup(name = "y", visibility = ["//{}:__pkg__"])\n'
    before = {"a/BUILD": user.format("b"), "b/BUILD": used.format("a")}
    after = {"b/BUILD": user.format("a"), "a/BUILD": used.format("b")}
    move('names = {"//a/..." = "//b/...", "//b/..." = "//a/..."}', before, after)


def test_a_second_run_knows_what_later_steps_moved_on(swap_text):
    step = '[[step]]\nop = "move"\nfrom = "{}"\nto = "{}"\n'
    steps = step.format("//t:c_lib", "//t:c") + step.format("//t/...", "//u/...")
    swap_text(steps, RULES, {"t/BUILD": ('"c_lib', '"c')}, {"t/BUILD": "u/BUILD"})


def test_partial_makes_the_moves_that_can_be_made(swap_text):
    names = 'names = {"//t:a_lib" = "//t:c_lib", "//t:b_lib" = "//t:b"}'
    swap_text(names, RULES, {"t/BUILD": ("b_lib", "b")}, refused="is taken", partial=True)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('to = "//t:a"', "give one of"),
        ('from = "//t:a"', "'to' is missing"),
        ('from = "//t/..."\nto = "//u:a"', "two labels, or two patterns"),
        ('from = "//t:all"\nto = "//u:all"', "a package moves as"),
        ('pattern = "//t:("\nto = "//t:a"', "not a valid regular expression"),
        ("pattern = '//t:(.*)'\nto = '//t:\\2'", "invalid group reference"),
        ("pattern = '//t:(.*)'\nto = '//t:$1'", "not \\$1"),
        ('from = "@t//..."\nto = "@u//..."\nleave_alias = true', "a whole repository"),
    ],
)
def test_a_wrong_step_is_a_usage_error(move, keys, message):
    with pytest.raises(UsageError, match=message):
        move(keys, RULES)
