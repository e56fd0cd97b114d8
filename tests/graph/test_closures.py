import random

import pytest

from buildgraph.graph.closures import Closures
from buildgraph.graph.walk import reachable


@pytest.mark.parametrize("seed", range(20))
def test_closures_follow_a_changing_graph_with_cycles(seed):
    rng, nodes = random.Random(seed), "abcdefghijkl"
    graph = {node: set(rng.sample(nodes, rng.randrange(3))) for node in nodes}
    closures = Closures(graph.__getitem__, "aeiou".__contains__)
    for _ in range(60):
        source, target, *starts = rng.sample(nodes, 4)
        graph[source] = set() if rng.random() < 0.4 else graph[source] ^ {target}
        closures.forget(source)
        found, expected = closures.of(starts), reachable(starts, graph.__getitem__)
        assert set(found) == {node for node in nodes if node in found} == expected
        assert set(found.marked()) == expected & set("aeiou")


def test_a_chain_is_walked_once():
    asked = []
    closures = Closures(lambda node: asked.append(node) or ([node[1:]] if node else []))
    assert [len(closures.of(["x" * n])) for n in range(50, 0, -1)] == list(range(51, 1, -1))
    assert len(asked) == 51
