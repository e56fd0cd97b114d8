from pathlib import Path

import pytest


def generated(cli, build, files=None, flags=""):
    result = cli(f"build //p:out.txt {flags}", files={"p/BUILD": build, **(files or {})})
    assert result.exit == 0, result.err
    return Path(result.out.split()[-1]).read_text().strip()


def genrule(cmd, **attributes):
    attributes = {"srcs": ["a.txt"], "outs": ["out.txt"], "cmd": cmd, **attributes}
    return f'genrule(name = "g", {", ".join(f"{k} = {v!r}" for k, v in attributes.items())})\n'


BIN = "bazel-out/fastbuild/bin"
SOURCES = {"p/a.txt": "A", "p/b.txt": "B"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$< $(SRCS) $(location a.txt) $(execpath //p:a.txt)", "p/a.txt " * 3 + "p/a.txt"),
        ("$@ $(OUTS) $(location :out.txt)", " ".join([f"{BIN}/p/out.txt"] * 3)),
        ("$(@D) $(RULEDIR) $(BINDIR)", f"{BIN}/p {BIN}/p {BIN}"),
        ("$(rootpath out.txt) $(rlocationpath out.txt)", "p/out.txt __main__/p/out.txt"),
        ("$$((1 + 2)) $(outer) $$GIVEN", "3 in-fastbuild a b"),
    ],
)
def test_variables(cli, text, expected):
    flags = "'--define=outer=in-$(COMPILATION_MODE)' '--action_env=GIVEN=a b'"
    assert generated(cli, genrule(f"echo {text} > $@"), SOURCES, flags) == expected


@pytest.mark.parametrize("quote", ["", "'", '"'])
def test_a_path_is_one_word_of_plain_text_in_any_quotes(cli, quote):
    name = "it's $(a) `b`.txt"
    build = genrule(f"# Don't be misled.\ncat {quote}$<{quote} > $@", srcs=[name])
    assert generated(cli, build, {f"p/{name}": "found"}) == "found"


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (genrule("echo $HOME > $@"), "'$HOME' is no Make variable"),
        (genrule("echo $(BINDER) > $@"), "$(BINDER) is not defined (did you mean 'BINDIR'?)"),
        (genrule("echo $(SRCS > $@"), "'$(' is never closed"),
        (genrule("cat $(location b.txt) > $@"), "//p:b.txt, which is not among its inputs"),
        (genrule("cat $< > $@", srcs=["a.txt", "b.txt"]), "use $(SRCS)"),
        (genrule("cat $(location :both) > $@", srcs=[":both"]), "use $(locations :both)"),
        (genrule("true"), "did not create its output"),
        (genrule("false | cat > $@"), "Generating p/out.txt failed"),
        (genrule("cat p/b.txt > $@"), "p/b.txt: No such file"),
    ],
)
def test_faults(cli, rule, message):
    build = rule + 'filegroup(name = "both", srcs = ["a.txt", "b.txt"])'
    result = cli("build //p:g", files={"p/BUILD": build, **SOURCES})
    assert result.exit == 1
    assert "//p:g" in result.err
    assert message in result.err


def test_a_tool_is_built_for_the_host_and_finds_its_runfiles(cli):
    build = genrule(
        "$(location :tool) > $@; cat $(location :tool).runfiles/*/p/b.txt >> $@", tools=[":tool"]
    )
    build += 'cc_binary(name = "tool", srcs = ["tool.c"], data = ["b.txt"])'
    tool = '#include <stdio.h>\n#ifdef TARGET\n#error\n#endif\nint main(void) { printf("T"); }'
    assert generated(cli, build, {**SOURCES, "p/tool.c": tool}, "--copt=-DTARGET") == "TB"


def test_it_runs_again_when_its_command_or_an_input_changes(cli):
    assert generated(cli, genrule("cat $< > $@"), SOURCES) == "A"
    assert generated(cli, genrule("cat $< $< >> $@")) == "AA"
    assert generated(cli, genrule("cat $< $< >> $@"), {"p/a.txt": "C"}) == "CC"


def test_an_executable_output_can_be_run(cli, capfd):
    build = genrule("cp $< $@", executable=True)
    assert cli("run //p:g", files={"p/BUILD": build, "p/a.txt": "#!/bin/sh\nexit 5\n"}).exit == 5
