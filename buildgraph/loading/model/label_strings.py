"""The string attributes of native rules in which Bazel reads labels."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from buildgraph.loading.model.targets import Rule

ATTRIBUTES = {
    "config_setting": ("flag_values", "values"),
    "genquery": ("expression",),
    "platform": ("flags",),
}
_LABEL = re.compile(r"(?:(?<![\w/:@.-])|(?<=--)|(?<=--no))(?:@[\w.~+@-]*)?//[\w./+~@:-]*")
_is_free_text = re.compile(r"(?:--)?(?:define|\w*(?:_env|opt))(?:=|$)").match


class LabelString(NamedTuple):
    attribute: str
    string: str
    start: int
    end: int
    setting: str = ""
    """The build setting whose value it is, as written: only a label flag takes it as a label."""


def label_strings(rule: Rule) -> Iterator[LabelString]:
    for name in () if rule.rule_class.definition else ATTRIBUTES.get(rule.rule_class.kind, ()):
        value = rule.attrs.get(name)
        strings = value if type(value) is list else [value] if isinstance(value, str) else []
        for key, text in value.items() if type(value) is dict else ((x, x) for x in strings):
            if name == "flag_values":
                yield LabelString(name, text, 0, len(text), key)
            elif not _is_free_text(key):
                setting = ""
                for found in _LABEL.finditer(text):
                    yield LabelString(name, text, *found.span(), setting)
                    setting = found[0] if name == "flags" and found.start() == 2 else setting
