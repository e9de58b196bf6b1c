"""Times the first sync and a cold check on synthetic workspaces of two sizes.

    python benchmarks/scaling.py [--files 100000] [SHAPE ...]

Each shape is timed at the full size, and at a tenth of it before and after, since the speed of a
shared machine drifts. The status is 1 if a time grows more than twelvefold, or a process needs
more than 700 MB.

Set TMPDIR=/dev/shm where idle files drop out of the page cache: only the large run would read them
again, and a cold check of 100,000 files would grow 12 to 14 times.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from shapes import SHAPES, Files

MOST_GROWTH = 12
MOST_MEGABYTES = 700


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cost(command: str, root: Path) -> Cost:
    """Of a run with an empty cache. Memory is the peak of its largest process."""
    with tempfile.TemporaryDirectory() as cache:
        began = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-m", "buildgen", command],
            cwd=root,
            env={**os.environ, "BUILDGEN_CACHE_DIR": cache},
            stdout=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"buildgen {command} could not run")
    return Cost(seconds, usage.ru_maxrss / 1024)


def measure(files: Files) -> tuple[int, dict[str, Cost]]:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        (root / "MODULE.bazel").touch()
        count = 0
        for name, text in files:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
            count += name.endswith(".py")
        return count, {command: cost(command, root) for command in ("sync", "check")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--files", type=int, default=100_000)
    arguments = parser.parse_args()
    is_linear = True
    for name in arguments.shapes or SHAPES:
        _, before = measure(SHAPES[name](arguments.files // 10))
        count, large = measure(SHAPES[name](arguments.files))
        _, after = measure(SHAPES[name](arguments.files // 10))
        for command, (seconds, megabytes) in large.items():
            small = mean([before[command].seconds, after[command].seconds])
            growth = seconds / small
            is_linear &= growth <= MOST_GROWTH and megabytes <= MOST_MEGABYTES
            print(
                f"{name:15} {count:7,} files  {command:5} {small:6.1f} s -> "
                f"{seconds:6.1f} s  x{growth:4.1f}  {megabytes:5.0f} MB",
                flush=True,
            )
    sys.exit(not is_linear)


if __name__ == "__main__":
    main()
