"""A long run: python -m tests.judge.java FIRST_SEED WORKSPACES [--changes N]"""

import argparse
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.judge.java.javac import javac
from tests.judge.java.trial import verdicts
from tests.judge.trial import FAULTS

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("first_seed", type=int)
parser.add_argument("workspaces", type=int)
parser.add_argument("--changes", type=int, default=10, help="for each workspace")
parser.add_argument("--only", type=int, help="the number of one change, to see it again")
parser.add_argument("--all", action="store_true", help="show all that does not hold")
options, counts = parser.parse_args(), Counter()
with tempfile.TemporaryDirectory() as folder, javac(Path(folder)) as compiler:
    os.environ.update(XDG_CACHE_HOME=f"{folder}/cache", XDG_STATE_HOME=f"{folder}/state")
    for seed in range(options.first_seed, options.first_seed + options.workspaces):
        for each in verdicts(compiler, Path(folder), seed, options.changes, options.only):
            counts["sound" if each.change.sound else "blind", each.result] += 1
            is_missed = each.result != "held" and (each.change.sound or options.all)
            if each.result in FAULTS or is_missed:
                print(each, end="\n\n", flush=True)
print("\n".join(f"{n:5} {kind}, {result}" for (kind, result), n in sorted(counts.items())))
sys.exit(any(result in FAULTS for _, result in counts))
