"""Times the first sync and a cold check on synthetic workspaces of two sizes.

    python benchmarks/scaling.py [--files 100000] [SHAPE ...]

Each shape is made at the full size and at a tenth of it. The status is 1 if a time grows more than
twelvefold, or a process needs more than 1.5 GB.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

MOST_GROWTH = 12
MOST_MEGABYTES = 1500
FILES_PER_FOLDER = 20
LOAD = 'load("@rules_python//python:defs.bzl", "py_library")\n'
PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'

Files = Iterator[tuple[str, str]]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def module(number: int) -> str:
    folder = number // FILES_PER_FOLDER
    return f"area{folder // 50}.part{folder}.m{number}"


def sources(count: int, imported: Callable[[int], list[int]]) -> Files:
    for number in range(count):
        imports = "".join(f"import {module(other)}\n" for other in imported(number))
        yield module(number).replace(".", "/") + ".py", f"import os\n{imports}\nVALUE = {number}\n"


def drawn_by_hand(count: int) -> Files:
    """BUILD files with a target for each source, and no deps yet."""
    for first in range(0, count, FILES_PER_FOLDER):
        folder = module(first).rpartition(".")[0].replace(".", "/")
        numbers = range(first, min(first + FILES_PER_FOLDER, count))
        yield f"{folder}/BUILD", build_file([f"m{number}" for number in numbers])


def build_file(names: list[str]) -> str:
    rules = (f'\npy_library(\n    name = "{n}",\n    srcs = ["{n}.py"],\n)\n' for n in names)
    return f"{LOAD}\n{PUBLIC}" + "".join(rules)


def layered(size: int) -> Files:
    """Each file imports up to five earlier ones."""
    choose = random.Random(0)
    return sources(size, lambda n: choose.sample(range(n), min(n, 5)))


def hub(size: int) -> Files:
    """Every file imports the same one."""
    return sources(size, lambda n: [0] if n else [])


def chain(size: int) -> Files:
    """One chain of imports through targets that people drew."""
    yield from sources(size // 5, lambda n: [n - 1] if n else [])
    yield from drawn_by_hand(size // 5)


def ring(size: int) -> Files:
    """One ring, which gets one target."""
    return sources(size // 20, lambda n: [(n + 1) % (size // 20)])


def drawn_ring(size: int) -> Files:
    """One ring through targets that people drew, which is a finding."""
    yield from ring(size)
    yield from drawn_by_hand(size // 20)


def one_build_file(size: int) -> Files:
    """One BUILD file in which every target lacks a dep."""
    names = [f"m{number}" for number in range(size // 20)]
    for number, name in enumerate(names):
        yield f"flat/{name}.py", f"import flat.m{number // 2}\n" if number else "VALUE = 0\n"
    yield "flat/BUILD", build_file(names)


SHAPES = {s.__name__: s for s in (layered, hub, chain, ring, drawn_ring, one_build_file)}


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
        _, small = measure(SHAPES[name](arguments.files // 10))
        count, large = measure(SHAPES[name](arguments.files))
        for command, (seconds, megabytes) in large.items():
            growth = seconds / small[command].seconds
            is_linear &= growth <= MOST_GROWTH and megabytes <= MOST_MEGABYTES
            print(
                f"{name:15} {count:7,} files  {command:5} {small[command].seconds:6.1f} s -> "
                f"{seconds:6.1f} s  x{growth:4.1f}  {megabytes:5.0f} MB",
                flush=True,
            )
    sys.exit(not is_linear)


if __name__ == "__main__":
    main()
