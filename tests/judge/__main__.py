"""A long run of the judge: python -m tests.judge FIRST_SEED WORKSPACES [--changes N]"""

import argparse
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.judge.trial import FAULTS, Judge
from tests.support.bazel import real_bazel


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first_seed", type=int)
    parser.add_argument("workspaces", type=int)
    parser.add_argument("--changes", type=int, default=20, help="for each workspace")
    parser.add_argument("--only", type=int, help="the number of one change, to see it again")
    parser.add_argument("--mutants", type=int, default=0, help="spoil each change so many times")
    parser.add_argument("--reshaping", action="store_true", help="split, merge, inline and create")
    parser.add_argument("--cleaning", action="store_true", help="unused, delete, tighten and more")
    options = parser.parse_args()
    counts = Counter()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        os.environ |= {"XDG_CACHE_HOME": f"{folder}/cache", "XDG_STATE_HOME": f"{folder}/state"}
        (scratch / "workspace").mkdir()
        with real_bazel(scratch / "workspace") as bazel:
            judge = Judge(bazel, scratch)
            for seed in range(options.first_seed, options.first_seed + options.workspaces):
                choices = options.changes, options.only, options.mutants, options.reshaping
                for verdict in judge.verdicts(seed, *choices, options.cleaning):
                    sound = verdict.change.sound
                    counts["sound" if sound else "blind", verdict.result] += 1
                    if verdict.result in FAULTS or (sound and verdict.result == "refused"):
                        print(verdict, end="\n\n", flush=True)
    for (kind, result), count in sorted(counts.items()):
        print(f"{count:5} {kind}, {result}")
    return any(result in FAULTS for _, result in counts)


if __name__ == "__main__":
    sys.exit(main())
