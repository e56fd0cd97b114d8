"""The proof, on edits that no step would make."""

import pytest

from buildgraph.diagnostics import BuildgraphError, Span
from buildgraph.edit.deviations import Comparison
from buildgraph.edit.draft import Draft
from buildgraph.edit.intent import Exactly, Intent
from buildgraph.edit.proposal import Proposal
from buildgraph.text.edits import Edit
from tests.support.proof import prove

FILES = {
    "lib/BUILD": """
package(default_visibility = [":users"])
package_group(name = "users", packages = ["//app"])
cc_library(name = "core", copts = ["-a", "-b"], testonly = False)
alias(name = "front", actual = ":core")
exports_files(["data.txt"])
""",
    "lib/data.txt": "",
    "lib/unloaded.bzl": "X = [1]",
    "app/BUILD": """
cc_library(name = "app", deps = select({"//conditions:default": ["//lib:front"]}))
genrule(name = "gen", srcs = ["//lib:data.txt"], outs = ["o"], cmd = "$(location //lib:data.txt)")
""",
}


@pytest.fixture
def edit(make_workspace):
    draft = Draft.of(make_workspace(FILES))

    def proved(*replacements, **proposed):
        edits = []
        for path, old, new in replacements:
            start = FILES[path].index(old)
            edits.append(Edit(Span(path, start, start + len(old)), new))
        try:
            prove(draft, Proposal(edits, **proposed))
        except BuildgraphError as error:
            return str(error)
        return ""

    return proved


def expecting(subject, attribute, value):
    intent = Intent()
    intent.expect(subject, attribute, value)
    return intent


def test_edit_without_effect(edit):
    assert edit(("lib/BUILD", '["-a", "-b"]', '["-a"] + ["-b"]')) == ""


@pytest.mark.parametrize(
    ("replacement", "message"),
    [
        (("lib/BUILD", '"-a", "-b"', '"-b", "-a"'), "also change 'copts' of //lib:core"),
        (("lib/BUILD", '":users"', '"//visibility:public"'), "'default_visibility' of //lib"),
        (("lib/BUILD", '"//app"', '"//..."'), "'packages' of //lib:users"),
        (("lib/BUILD", "cc_library", "cc_binary"), "of //lib:core"),
        (("lib/BUILD", '"front"', '"back"'), "also remove //lib:front"),
        (("lib/BUILD", '"front"', '"back"'), "also declare //lib:back"),
        (("lib/BUILD", "alias", "alas"), "//lib would no longer load"),
        (("app/BUILD", '"//lib:front"', ""), "also change 'deps' of //app:app"),
        (("lib/unloaded.bzl", "]", ""), "would no longer parse"),
    ],
)
def test_unintended_change(edit, replacement, message):
    assert message in edit(replacement)


def test_intended_change_that_is_not_made(edit):
    assert "would not change as asked" in edit(intent=expecting("//lib:core", "copts", []))
    assert "would not remove" in edit(intent=Intent(removed={"//lib:core"}))
    assert "would not declare" in edit(intent=Intent(added={"//lib:more"}))


@pytest.mark.parametrize(
    ("old", "new", "expected", "message"),
    [
        ("False", "True", ("//lib:core", "testonly", True), "//app:app is not testonly"),
        ('"//app"', "", ("//lib:users", "packages", []), "not visible"),
        ('":users"', "", ("//lib", "default_visibility", []), "not visible"),
        ('":core"', '":front"', ("//lib:front", "actual", "//lib:front"), "cycle"),
    ],
)
def test_fault_in_a_target_that_did_not_change(edit, old, new, expected, message):
    assert message in edit(("lib/BUILD", old, new), intent=expecting(*expected))


def test_deleted_file_that_is_still_named(edit):
    assert "no such file" in edit(deleted={"lib/data.txt"})


def test_renaming_must_reach_every_use(edit):
    intent = Intent(rename=lambda name: name.replace("data.txt", "new.txt"))
    edits = [("lib/BUILD", "data.txt", "new.txt"), ("app/BUILD", 'data.txt"', 'new.txt"')]
    proposed = {"intent": intent, "moved": {"lib/data.txt": "lib/new.txt"}}
    assert "'cmd' of //app:gen" in edit(*edits, **proposed)
    assert edit(*edits, ("app/BUILD", "data.txt)", "new.txt)"), **proposed) == ""


@pytest.mark.parametrize(
    "intent",
    [
        Intent(values={("//lib:core", "copts"): Exactly(["-c"])}),
        Intent(removed={"//lib:core"}),
        Intent(rename=lambda name: name.replace("//lib:core", "//lib:other")),
        Intent(texts={("//lib:core", "copts"): {"-a": "-c"}}),
    ],
)
def test_a_verdict_does_not_outlast_its_intent(make_workspace, intent):
    workspace = make_workspace(FILES)
    first = Comparison(workspace, workspace, intent).deviations
    assert not Comparison(workspace, workspace, Intent(), ["//app", "//lib"]).deviations
    assert Comparison(workspace, workspace, intent).deviations == first != []


def test_a_verdict_does_not_outlast_its_state(make_workspace):
    workspace = make_workspace(FILES)
    assert not Comparison(workspace, workspace, Intent(), ["//lib"]).deviations
    edited = workspace.edited({"lib/BUILD": FILES["lib/BUILD"].replace("-b", "-c").encode()})
    found = Comparison(workspace, edited, Intent()).deviations
    assert [each[:2] for each in found] == [("//lib:core", "copts")]
