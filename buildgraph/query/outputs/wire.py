"""The messages of `messages.py` in the wire format of protocol buffers.

They need only numbers and byte strings, which take less code than the library and a schema would.
The bytes are given as the text that `encode` turns back into them.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from buildgraph.diagnostics import decode, encode
from buildgraph.query.answer import Answer
from buildgraph.query.outputs.format import Format
from buildgraph.query.outputs.messages import Message, messages


def _numbered(names: str, first: int = 1) -> dict[str, int]:
    """A `-` stands for a number that we do not use."""
    return {name: number for number, name in enumerate(names.split(), first) if name != "-"}


_ENTRY = _numbered("key value")
_CONFIGURATION = _numbered("id mnemonic platformName checksum isTool")

# The fields of each message, under the name of the field that holds it.
_FIELDS = {
    "target": _numbered("type rule sourceFile generatedFile packageGroup environmentGroup"),
    "rule": _numbered(
        "name ruleClass location attribute ruleInput ruleOutput defaultSetting - - - - -"
        " instantiationStack"
    ),
    "sourceFile": _numbered(
        "name location subinclude packageGroup visibilityLabel feature - - packageContainsErrors"
    ),
    "generatedFile": _numbered("name generatingRule location"),
    "packageGroup": _numbered("name containedPackage includedPackageGroup"),
    "environmentGroup": _numbered("name environment default"),
    "attribute": _numbered(
        "name type intValue - stringValue stringListValue license stringDictValue -"
        " labelListDictValue stringListDictValue - explicitlySpecified booleanValue tristateValue -"
        " intListValue - labelDictUnaryValue nodep selectorList labelKeyedStringDictValue"
    ),
    "selectorList": _numbered("type elements"),
    "elements": _numbered("entries hasDefaultValue noMatchError"),
    "entries": _numbered(
        "label intValue stringValue booleanValue tristateValue stringListValue license"
        " stringDictValue - labelListDictValue stringListDictValue - intListValue -"
        " labelDictUnaryValue isDefaultValue labelKeyedStringDictValue"
    ),
    "license": _numbered("licenseType exception"),
    "": _numbered("results configurations") | _numbered("target"),  # CqueryResult or QueryResult.
    "results": _numbered("target configuration configurationId"),
    "configuration": _CONFIGURATION,
    "configurations": _CONFIGURATION,
}
_TYPES = _numbered("RULE SOURCE_FILE GENERATED_FILE PACKAGE_GROUP ENVIRONMENT_GROUP") | _numbered(
    "INTEGER STRING LABEL OUTPUT STRING_LIST LABEL_LIST OUTPUT_LIST DISTRIBUTION_SET LICENSE"
    " STRING_DICT - LABEL_LIST_DICT STRING_LIST_DICT BOOLEAN TRISTATE INTEGER_LIST - -"
    " LABEL_DICT_UNARY SELECTOR_LIST LABEL_KEYED_STRING_DICT"
)
_ENUMS = {"type": _TYPES, "tristateValue": _numbered("NO YES AUTO", first=0)}


def proto(answer: Answer, form: Format) -> Iterator[str]:
    return (decode(_field(1, "target", target)) for target in messages(answer, form))


def streamed_proto(answer: Answer, form: Format) -> Iterator[str]:
    return (decode(delimited(target)) for target in messages(answer, form))


def delimited(message: Message, name: str = "target") -> bytes:
    """A message after its length."""
    body = encoded(message, name)
    return _varint(len(body)) + body


def encoded(message: Message, name: str = "") -> bytes:
    numbers = _FIELDS.get(name, _ENTRY)
    keys = sorted(message, key=numbers.__getitem__)
    return b"".join(_field(numbers[key], key, message[key]) for key in keys)


def _field(number: int, name: str, value: Any) -> bytes:
    if isinstance(value, list):
        return b"".join(_field(number, name, item) for item in value)
    if name in _ENUMS:
        value = _ENUMS[name][value]
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value % 2**64)
    key = _varint(number << 3 | 2)
    if isinstance(value, dict):
        return key + delimited(value, name)
    data = encode(value)
    return key + _varint(len(data)) + data


def _varint(number: int) -> bytes:
    data = bytearray()
    while number > 0x7F:
        data.append(number & 0x7F | 0x80)
        number >>= 7
    data.append(number)
    return bytes(data)
