"""How an answer is to be written."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple


class Format(NamedTuple):
    """The fields are named as the flags are, with `_` for `:` and `-`."""

    output: str = "label"
    order_output: str = "auto"
    group_by: str = "target"
    all_arrows: bool = False
    relative_locations: bool = False
    consistent_labels: bool = False
    enable_bzlmod: bool = True
    graph_factored: bool = True
    graph_node_limit: int = 512
    graph_conditional_edges_limit: int = 4
    proto_default_values: bool = True
    proto_flatten_selects: bool = True
    proto_include_configurations: bool = True
    proto_instantiation_stack: bool = False
    proto_locations: bool = True
    proto_output_rule_attrs: str = "all"
    proto_rule_inputs_and_outputs: bool = True
    xml_default_values: bool = False
    xml_line_numbers: bool = True
    color: bool = False
    canonical_label: Callable[[str], str] = str
    """The workspace's method of that name, which --consistent_labels needs."""

    def spell(self, label: str) -> str:
        """A label as it is printed: under --consistent_labels, with its repository in any case."""
        if not self.consistent_labels:
            return label
        return ("@@" if self.enable_bzlmod else "@") + self.canonical_label(label)
