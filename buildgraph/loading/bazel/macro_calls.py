"""What the call of a symbolic macro means to the targets that are declared within it.

For visibility, such a target stands in the package that defines the macro. It is private to that
package unless the macro passes its `visibility` on, and what it uses must be visible there. But a
label that the macro is handed must be visible to whoever wrote it, however many macros it passes.
"""

from __future__ import annotations

from typing import NamedTuple

from buildgraph.loading.model.attributes import RuleClass, Value
from buildgraph.loading.model.edges import edges_of
from buildgraph.loading.model.targets import MACRO_CALLERS, MACRO_PACKAGE, MACRO_USERS


class MacroCall(NamedTuple):
    name: str
    package: str
    """Where the macro is defined."""
    users: dict[str, list[str]]
    """See `MACRO_USERS`."""
    callers: list[str]
    """See `MACRO_CALLERS`."""
    inherited: list[str]
    """The entries of its `visibility` that are the package's default."""

    def may_declare(self, name: str) -> bool:
        rest = name.removeprefix(self.name)
        return name.startswith(self.name) and (not rest or (rest[0] in "_-." and len(rest) > 1))

    def defaults_for(self, rule_class: RuleClass, attrs: dict[str, Value]) -> dict[str, Value]:
        """Those of a rule. What no call has written moves there from `attrs["visibility"]`."""
        edges = (x for k, v in attrs.items() for x in edges_of("", rule_class.attributes[k], v))
        labels = ("", *(edge.target for edge in edges))
        users = {label: self.users[label] for label in labels if label in self.users}
        defaults = {"default_visibility": [], MACRO_PACKAGE: self.package, MACRO_USERS: users}
        if type(given := attrs.get("visibility")) is list and given:
            defaults[MACRO_CALLERS] = [entry for entry in self.callers if entry in given]
            attrs["visibility"] = [entry for entry in given if entry not in self.callers]
            if attrs["visibility"] in ([], self.inherited):
                defaults["default_visibility"] = attrs.pop("visibility")
        return defaults
