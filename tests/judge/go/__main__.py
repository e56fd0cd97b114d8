"""A long run of Go's judge: python -m tests.judge.go FIRST_SEED WORKSPACES [--changes N]"""

import argparse
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.judge.go.trial import FAULTS, verdicts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first_seed", type=int)
    parser.add_argument("workspaces", type=int)
    parser.add_argument("--changes", type=int, default=15, help="for each workspace")
    parser.add_argument("--only", type=int, help="the number of one change, to see it again")
    parser.add_argument("--refusals", action="store_true", help="show each refusal too")
    options = parser.parse_args()
    counts = Counter()
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"XDG_CACHE_HOME": f"{folder}/cache", "XDG_STATE_HOME": f"{folder}/state"}
        for seed in range(options.first_seed, options.first_seed + options.workspaces):
            for verdict in verdicts(Path(folder), seed, options.changes, options.only):
                counts[verdict.kind, verdict.result] += 1
                if verdict.result in (*FAULTS, *["refused"] * options.refusals):
                    print(verdict, end="\n\n", flush=True)
    for (kind, result), count in sorted(counts.items()):
        print(f"{count:5} {kind}, {result}")
    return any(result in FAULTS for _, result in counts)


if __name__ == "__main__":
    sys.exit(main())
