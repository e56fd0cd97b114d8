import grimp
import networkx


def test_no_modules_import_each_other_except_for_types():
    imports = grimp.build_graph("buildgraph", exclude_type_checking_imports=True, cache_dir=None)
    graph = networkx.DiGraph(
        {module: imports.find_modules_directly_imported_by(module) for module in imports.modules}
    )
    assert graph.has_edge("buildgraph.cli.main", "buildgraph.cli.session")
    assert [each for each in networkx.strongly_connected_components(graph) if len(each) > 1] == []
