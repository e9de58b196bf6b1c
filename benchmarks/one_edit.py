"""Compares a sync after one edit with a cold check, a warm check and `check --since`.

    python benchmarks/one_edit.py WORKSPACE SOURCE LINE [--extends PRESET]
    TMPDIR=/dev/shm python benchmarks/one_edit.py --files 100000

It works on a synced copy, or on the shape `layered`, and adds the import LINE to the file SOURCE
and takes it away again in turn. The copy is then put under git, and the edits are repeated.
Time a plain `pip install .`: an editable install under PYTHONDONTWRITEBYTECODE compiles on every
run, which adds about 0.2 seconds.
"""

import argparse
import itertools
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from shapes import layered, module

RUNS = 5
SETTLING_SECONDS = 2.2  # the cache trusts the times of a file that is so old


def seconds(*arguments: str) -> float:
    began = time.perf_counter()
    command = [sys.executable, "-P", "-m", "buildgen", *arguments]
    if subprocess.run(command, stdout=subprocess.DEVNULL).returncode not in (0, 1):
        sys.exit(f"buildgen {arguments[0]} could not run")
    return time.perf_counter() - began


def median(measure: Callable[[], float]) -> float:
    return statistics.median(measure() for _ in range(RUNS))


def git(*arguments: str) -> None:
    identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)


def measure(source: Path, line: str, cache: Path) -> dict[str, float]:
    original = source.read_bytes()
    texts = itertools.cycle([original + f"\n{line}\n".encode(), original])

    def after_edit(*arguments: str) -> float:
        source.write_bytes(next(texts))
        taken = seconds(*arguments)
        seconds("sync")
        return taken

    seconds("sync")
    time.sleep(SETTLING_SECONDS)
    shutil.rmtree(cache)
    times = {"cold check": seconds("check"), "warm check": median(lambda: seconds("check"))}
    times["sync after one edit"] = median(lambda: after_edit("sync"))
    git("init")
    git("add", "--all")
    time.sleep(SETTLING_SECONDS)
    git("commit", "--message", "All")
    git("status")
    times["sync under git"] = median(lambda: after_edit("sync"))
    git("commit", "--all", "--allow-empty", "--message", "In step")

    def since() -> float:
        taken = after_edit("check", "--since", "HEAD")
        git("commit", "--all", "--message", "One edit")
        return taken

    return times | {"check --since under git": median(since)}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("edit", nargs="*", metavar="WORKSPACE SOURCE LINE")
    parser.add_argument("--extends", metavar="PRESET", help="use this preset as the whole policy")
    parser.add_argument("--files", type=int, default=100_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root, cache = Path(scratch, "workspace"), Path(scratch, "cache")
        if arguments.edit:
            workspace, source, line = arguments.edit
            shutil.copytree(workspace, root, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        else:
            for name, text in [("MODULE.bazel", ""), *layered(arguments.files)]:
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_text(text)
            source = module(arguments.files // 2).replace(".", "/") + ".py"
            line = f"import {module(arguments.files // 5)}"
        if arguments.extends:
            (root / "buildgen.toml").write_text(f'extends = ["{arguments.extends}"]\n')
        os.environ["BUILDGEN_CACHE_DIR"] = str(cache)
        os.chdir(root)
        times = measure(Path(source), line, cache)
    for name, taken in times.items():
        print(f"{name:24} {taken:7.3f} s")
    for slower, quicker in (
        ("sync after one edit", "warm check"),
        ("sync after one edit", "cold check"),
        ("check --since under git", "sync under git"),
    ):
        print(f"{slower} / {quicker}: {times[slower] / times[quicker]:.2f}")


if __name__ == "__main__":
    main()
