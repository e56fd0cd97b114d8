"""A long run against Bazel 9: python -m tests.modules FIRST_SEED WORKSPACES"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from tests.modules.comparison import differences
from tests.support.bazel import real_bazel


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first_seed", type=int)
    parser.add_argument("workspaces", type=int)
    options = parser.parse_args()
    differing = 0
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = f"{folder}/cache"
        root = Path(folder, "workspace")
        root.mkdir()
        with real_bazel(root, release=9) as bazel:
            for seed in range(options.first_seed, options.first_seed + options.workspaces):
                lines = differences(bazel, seed)
                differing += bool(lines)
                print(f"seed {seed}: {'differs' if lines else 'equal'}", *lines[:20], sep="\n")
    print(f"{differing} of {options.workspaces} workspaces differ")
    return bool(differing)


if __name__ == "__main__":
    sys.exit(main())
