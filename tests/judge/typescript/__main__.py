"""A long run of the judge: python -m tests.judge.typescript FIRST_SEED WORKSPACES"""

import argparse
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.judge.typescript.compiler import compiler
from tests.judge.typescript.trial import FAULTS, verdicts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first_seed", type=int)
    parser.add_argument("workspaces", type=int)
    parser.add_argument("--changes", type=int, default=10, help="for each workspace")
    parser.add_argument("--only", type=int, help="the number of one change, to see it again")
    parser.add_argument("--refusals", action="store_true", help="show them all")
    options = parser.parse_args()
    counts = Counter()
    with tempfile.TemporaryDirectory() as folder, compiler() as errors:
        os.environ |= {"XDG_CACHE_HOME": f"{folder}/cache", "XDG_STATE_HOME": f"{folder}/state"}
        root = Path(folder, "workspace").resolve()
        for seed in range(options.first_seed, options.first_seed + options.workspaces):
            for each in verdicts(errors, root, seed, options.changes, options.only):
                counts["sound" if each.change.sound else "blind", each.result] += 1
                is_shown = each.result == "refused" and (each.change.sound or options.refusals)
                if each.result in FAULTS or is_shown:
                    print(each, end="\n\n", flush=True)
    for (kind, result), count in sorted(counts.items()):
        print(f"{count:5} {kind}, {result}")
    return any(result in FAULTS for _, result in counts)


if __name__ == "__main__":
    sys.exit(main())
