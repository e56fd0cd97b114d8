"""`buildgraph cache`."""

from buildgraph.loading.cache.folder import cache_home
from tests.support.tree import read_tree

FILES = {"BUILD": 'genrule(name = "a", outs = ["b"], cmd = "head -c 300000 /dev/zero > $@")'}


def test_clean_removes_what_show_counts_and_leaves_the_workspace(cli, root):
    assert cli("build //:a", FILES).exit == 0
    before = read_tree(root)
    assert f"{cache_home() / 'builds'}: 0.3 MB\n" in cli("cache").out
    assert "0.3 MB removed" in cli("cache clean").out
    assert list(cache_home().iterdir()) == []
    assert read_tree(root) == before
    assert cli("cache clean").exit == 0
