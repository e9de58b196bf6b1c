"""Change small workspaces at random, and hold cached, watched and uncached results equal.

    python benchmarks/equal_results.py --changes 5000 --seed 0

Each seed makes one workspace and its changes; the seeds count up from `--seed`. A difference ends
the run, and is shown with the changes that led to it. It needs the `test` extra, and git.
"""

import argparse
import shutil
import sys
import tempfile
import traceback
from collections import Counter
from itertools import count
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.equality.trial import Trial


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--changes", type=int, default=5000, help="in all")
    parser.add_argument("--seed", type=int, default=0, help="the first")
    parser.add_argument("--each", type=int, default=100, help="changes for each seed")
    parser.add_argument("--keep", type=Path, help="a new folder for the workspaces that differ")
    options = parser.parse_args()
    seen, made = Counter(), 0
    for seed in count(options.seed):
        with tempfile.TemporaryDirectory() as folder:
            trial = Trial(Path(folder).resolve(), seed)
            try:
                trial.run(min(options.each, options.changes - made))
            except Exception:
                traceback.print_exc()
                if options.keep:
                    shutil.copytree(folder, options.keep)
                    (options.keep / "log.txt").write_text("\n".join(trial.log))
                return f"To repeat it: --seed {seed} --changes {trial.step} --each {trial.step}"
        seen, made = seen + trial.seen, made + trial.step
        print(f"seed {seed}: {trial.step} changes, {len(trial.results)} results", file=sys.stderr)
        if made >= options.changes:
            break
    for name, number in seen.most_common():
        print(f"{number:7,} {name}")
    print(f"No difference in {made:,} changes.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
