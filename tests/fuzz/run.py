"""Fuzzes one parser with atheris, from the root of the repository:

    python -m tests.fuzz.run TARGET CORPUS_FOLDER -max_total_time=900

Other flags go to libFuzzer. An input that takes more than `-timeout` seconds counts as a hang.
"""

import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["buildgraph"]):
    from buildgraph.diagnostics import encode
    from tests.fuzz.targets import TARGETS

    # Some modules are imported on first use, which must happen here for them to be instrumented.
    for each in TARGETS.keys() & sys.argv[1:2]:
        TARGETS[each].run(encode(TARGETS[each].samples[0]))


def main():
    if len(sys.argv) < 3 or sys.argv[1] not in TARGETS:
        sys.exit(f"{__doc__}\nThe targets are {', '.join(TARGETS)}.")
    program, name, folder, *flags = sys.argv
    target, corpus = TARGETS[name], Path(folder)
    corpus.mkdir(parents=True, exist_ok=True)
    for number, sample in enumerate(target.samples):
        (corpus / f"sample-{number}").write_bytes(encode(sample))
    dictionary = corpus.with_suffix(".dict")
    escaped = ("".join(f"\\x{byte:02x}" for byte in encode(word)) for word in target.dictionary)
    dictionary.write_text("".join(f'"{word}"\n' for word in escaped))
    defaults = [
        f"-dict={dictionary}",
        f"-artifact_prefix={corpus}-",
        "-max_len=2048",
        "-timeout=30",
    ]
    atheris.Setup([program, *defaults, "-print_final_stats=1", *flags, folder], target.run)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
