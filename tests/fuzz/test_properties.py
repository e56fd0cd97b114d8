"""A short run of each fuzzing target, on the same inputs every time."""

import random

import pytest

from buildgraph.diagnostics import encode
from tests.fuzz.targets import TARGETS


def inputs(target, generator):
    for _ in range(target.rounds):
        if not target.words:
            yield generator.randbytes(60)
            continue
        text = generator.choice(target.samples)
        for _ in range(generator.randrange(5)):
            start = generator.randrange(len(text) + 1)
            end = start + generator.choice([0, 0, 1, 5, 50])
            text = text[:start] + generator.choice(target.dictionary) + text[end:]
        yield encode(text)


@pytest.mark.parametrize("name", TARGETS)
def test_every_input_gives_a_result_or_a_diagnostic(name):
    for data in inputs(TARGETS[name], random.Random(name)):
        try:
            TARGETS[name].run(data)
        except Exception as error:
            error.add_note(f"on the input {data!r}")
            raise
