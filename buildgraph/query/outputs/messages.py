"""The `Target` messages of Bazel's build.proto, as dicts with the keys that JSON gives them."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from buildgraph.loading.labels import DEFAULT_CONDITION
from buildgraph.loading.model.attributes import (
    LABEL_TYPES,
    REFERENCE_TYPES,
    Branches,
    Select,
    Unknown,
    Value,
)
from buildgraph.loading.model.targets import (
    EnvironmentGroup,
    GeneratedFile,
    PackageGroup,
    Rule,
    UnseenTarget,
)
from buildgraph.query.answer import Answer
from buildgraph.query.outputs.format import Format
from buildgraph.query.outputs.records import (
    TRISTATES,
    Field,
    TargetRecord,
    contained_packages,
    records,
    split_license,
)
from buildgraph.query.values import flattened, respelt

Message = dict[str, Any]

# For a type of attribute: its name in the message, and the field that holds its value.
_TYPES = {
    "bool": ("BOOLEAN", "booleanValue"),
    "int": ("INTEGER", "intValue"),
    "int_list": ("INTEGER_LIST", "intListValue"),
    "label": ("LABEL", "stringValue"),
    "label_keyed_string_dict": ("LABEL_KEYED_STRING_DICT", "labelKeyedStringDictValue"),
    "label_list": ("LABEL_LIST", "stringListValue"),
    "label_list_dict": ("LABEL_LIST_DICT", "labelListDictValue"),
    "license": ("LICENSE", "license"),
    "nodep_label": ("STRING", "stringValue"),
    "nodep_label_list": ("STRING_LIST", "stringListValue"),
    "output": ("OUTPUT", "stringValue"),
    "output_list": ("OUTPUT_LIST", "stringListValue"),
    "string": ("STRING", "stringValue"),
    "string_dict": ("STRING_DICT", "stringDictValue"),
    "string_keyed_label_dict": ("LABEL_DICT_UNARY", "labelDictUnaryValue"),
    "string_list": ("STRING_LIST", "stringListValue"),
    "string_list_dict": ("STRING_LIST_DICT", "stringListDictValue"),
    "tristate": ("TRISTATE", "tristateValue"),
}


def streamed_jsonproto(answer: Answer, form: Format) -> Iterator[str]:
    return map(json.JSONEncoder(separators=(",", ":")).encode, messages(answer, form))


def messages(answer: Answer, form: Format) -> Iterator[Message]:
    return (target_message(record, form) for record in records(answer, form))


def target_message(record: TargetRecord, form: Format) -> Message:
    kind, key, fields = _described(record, form)
    if form.proto_locations and not kind.endswith("_GROUP"):
        fields["location"] = record.location
    return {"type": kind, key: _filled({"name": form.spell(record.target.label), **fields})}


def _filled(message: Message) -> Message:
    return {key: value for key, value in message.items() if value != []}


def _described(record: TargetRecord, form: Format) -> tuple[str, str, Message]:
    target = record.target
    if isinstance(target, Rule):
        return "RULE", "rule", _rule(target, record, form)
    if isinstance(target, UnseenTarget):
        return "RULE", "rule", {"ruleClass": "unknown"}
    if isinstance(target, GeneratedFile):
        return "GENERATED_FILE", "generatedFile", {"generatingRule": form.spell(target.rule)}
    if isinstance(target, PackageGroup):
        fields: Message = {"containedPackage": contained_packages(target)}
        fields["includedPackageGroup"] = list(map(form.spell, target.includes))
        return "PACKAGE_GROUP", "packageGroup", fields
    if isinstance(target, EnvironmentGroup):
        fields = {"environment": list(map(form.spell, target.environments))}
        fields["default"] = list(map(form.spell, target.defaults))
        return "ENVIRONMENT_GROUP", "environmentGroup", fields
    fields = {"packageGroup": list(map(form.spell, record.groups))}
    fields["visibilityLabel"] = list(map(form.spell, record.visibility))
    if record.is_build_file:
        fields["subinclude"] = list(map(form.spell, record.package.loads))
        fields["feature"] = record.features
        fields["packageContainsErrors"] = bool(record.package.errors)
    return "SOURCE_FILE", "sourceFile", fields


def _rule(rule: Rule, record: TargetRecord, form: Format) -> Message:
    fields = sorted(record.fields(rule, form.proto_default_values), key=lambda field: field.name)
    if form.proto_output_rule_attrs != "all":
        wanted = form.proto_output_rule_attrs.split(",")
        fields = [field for field in fields if field.name in wanted]
    message: Message = {"ruleClass": rule.rule_class.kind}
    message["attribute"] = [_attribute(field, form) for field in fields]
    if form.proto_rule_inputs_and_outputs:
        message["ruleInput"] = list(map(form.spell, record.inputs(rule)))
        message["ruleOutput"] = list(map(form.spell, rule.outputs))
    message["defaultSetting"] = record.features
    if form.proto_instantiation_stack:
        message["instantiationStack"] = [": ".join(call) for call in record.locations.stack(rule)]
    return message


def _attribute(field: Field, form: Format) -> Message:
    value = respelt(field.value, field.type, form.spell) if form.consistent_labels else field.value
    type_name, holder = _TYPES[field.type]
    message: Message = {"name": field.name, "type": type_name}
    if type(value) is not Select:
        message |= _value(field.type, value)
    elif form.proto_flatten_selects:
        message |= _value(field.type, flattened(value, field.type))
    else:
        selectors = [_selector(field.type, part) for part in value.parts]
        message |= {
            "type": "SELECTOR_LIST",
            "selectorList": {"type": type_name, "elements": selectors},
        }
    message["explicitlySpecified"] = field.explicit
    if field.type in LABEL_TYPES or holder in ("stringValue", "stringListValue"):
        message["nodep"] = field.type in REFERENCE_TYPES
    return message


def _selector(kind: str, part: Value) -> Message:
    if type(part) is not Branches:
        known = flattened(Select((part,))) if type(part) is Unknown else part
        part = Branches({DEFAULT_CONDITION: known})
    entries = [
        {"label": key, **_value(kind, flattened(branch)), "isDefaultValue": branch is None}
        for key, branch in part.choices.items()
    ]
    has_default = any(key.endswith(DEFAULT_CONDITION) for key in part.choices)
    return {"entries": entries, "hasDefaultValue": has_default, "noMatchError": part.no_match_error}


def _value(kind: str, value: Value) -> Message:
    holder = _TYPES[kind][1]
    if kind == "license":
        exceptions, types = split_license(value)
        return {holder: _filled({"licenseType": types, "exception": exceptions})}
    if value is None or value == [] or value == {}:
        return {}
    if kind == "bool":
        return {
            "intValue": int(value),
            "stringValue": str(bool(value)).lower(),
            holder: bool(value),
        }
    if kind == "tristate":
        state = TRISTATES.get(value, "AUTO")
        return {"intValue": int(value), "stringValue": state.lower(), holder: state}
    if isinstance(value, dict):
        value = [_filled({"key": key, "value": item}) for key, item in value.items()]
    return {holder: value}
