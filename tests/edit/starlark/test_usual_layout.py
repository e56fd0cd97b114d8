import random

import pytest

from buildgraph.edit.starlark.layout import rearranged
from buildgraph.edit.starlark.sequences import Insertion, Style, one_to_a_line


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_fast_path_lays_out_as_libcst_does(newline):
    rng, taken = random.Random(1), 0
    for _ in range(200):
        count, outer, step = rng.randint(1, 4), rng.choice(["", "    "]), rng.choice(["\t", "  "])
        entries = "".join(f"{newline}{outer}{step}_{n}," for n in range(count))
        removed = frozenset(n for n in range(count) if rng.random() < 0.3)
        numbers = [*(n for n in removed if rng.random() < 0.5), *range(count, rng.randint(0, 6))]
        insertions = tuple(Insertion(n, rng.randrange(count), rng.random() < 0.5) for n in numbers)
        style = Style(outer, outer + "    ", newline, False, rng.random() < 0.2)
        arguments = f"[{entries}{newline}{outer}]", removed, insertions, style
        if result := one_to_a_line(*arguments):
            assert result == rearranged(*arguments)
            taken += 1
    assert taken > 150
