"""The outputs of `cquery` that hold a `CqueryResult`, of Bazel's analysis_v2.proto."""

from __future__ import annotations

import json
from collections.abc import Iterator

from buildgraph.diagnostics import decode
from buildgraph.graph.config.configuration import Configuration
from buildgraph.query.answer import Answer
from buildgraph.query.configured import ConfiguredGraph
from buildgraph.query.locations import Locations
from buildgraph.query.outputs.format import Format
from buildgraph.query.outputs.messages import Message, target_message
from buildgraph.query.outputs.ordering import ordered
from buildgraph.query.outputs.records import TargetRecord
from buildgraph.query.outputs.wire import delimited, encoded


def proto(answer: Answer, form: Format) -> Iterator[str]:
    return (decode(encoded({field: entry})) for field, entry in _entries(answer, form))


def streamed_proto(answer: Answer, form: Format) -> Iterator[str]:
    return (decode(delimited({field: entry}, "")) for field, entry in _entries(answer, form))


def jsonproto(answer: Answer, form: Format) -> list[str]:
    result: dict[str, list[Message]] = {}
    for field, entry in _entries(answer, form):
        result.setdefault(field, []).append(entry)
    return json.dumps(result, indent=2).splitlines()


def _entries(answer: Answer, form: Format) -> Iterator[tuple[str, Message]]:
    """Each target once for each of its configurations, and then those."""
    graph, met = answer.graph, dict[Configuration, Message]()
    assert isinstance(graph, ConfiguredGraph)
    graph.load(answer.nodes)
    locations = Locations(graph, form.relative_locations)
    for node, own in (each for x in ordered(answer, form) for each in graph.configured(x)):
        target = target_message(TargetRecord(answer, node, locations), form)
        if not form.proto_include_configurations:
            yield "target", target
        elif own is None:
            yield "results", {"target": target, "configuration": {"checksum": "null"}}
        else:
            if own not in met:
                met[own] = {"id": len(met) + 1, **_described(own)}
            result = {"target": target, "configuration": {"checksum": met[own]["checksum"]}}
            yield "results", result | {"configurationId": met[own]["id"]}
    yield from (("configurations", described) for described in met.values())


def _described(configuration: Configuration) -> Message:
    cpu, mode = configuration.value("cpu") or "", configuration.value("compilation_mode")
    described: Message = {
        "mnemonic": f"{cpu}-{mode}" + "-exec" * configuration.is_host,
        "platformName": cpu,
        "checksum": configuration.checksum(),
    }
    return described | ({"isTool": True} if configuration.is_host else {})
