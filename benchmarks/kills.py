"""Kills a large `sync` at random moments, and checks that no BUILD file is damaged.

After each kill, every BUILD file must be old or new, and the next sync must leave exactly what an
undisturbed one leaves. Writing is a small part of a run, so most kills are aimed at it.

    python benchmarks/kills.py --kills 200 --packages 60
"""

import argparse
import contextlib
import os
import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from multiprocessing import get_context
from multiprocessing.process import BaseProcess
from pathlib import Path

from click.testing import CliRunner

from buildgen._cli.main import cli

SHARE_AIMED_AT_WRITING = 0.7

Contents = dict[str, bytes]


def drifted_workspace(packages: int) -> Contents:
    """Each package lacks a dep and a target, and every fifth has no BUILD file yet."""
    files = {"MODULE.bazel": 'bazel_dep(name = "rules_python", version = "1.6.0")\n'}
    for number in range(packages):
        folder, lower = f"p{number:05}", f"p{number // 2:05}"
        files[f"{folder}/core.py"] = f"import {lower}.core\n"
        files[f"{folder}/extra.py"] = f"import {folder}.core\nimport {lower}.extra\n"
        if number % 5 != 4:
            files[f"{folder}/BUILD"] = (
                'load("@rules_python//python:defs.bzl", "py_library")\n\n'
                'package(default_visibility = ["//visibility:public"])\n\n'
                'py_library(\n    name = "core",\n    srcs = ["core.py"],\n)\n'
            )
    return {name: text.encode() for name, text in files.items()}


def read(root: Path) -> Contents:
    files = (path for path in root.rglob("*") if path.is_file())
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in files}


def restore(root: Path, contents: Contents) -> None:
    shutil.rmtree(root, ignore_errors=True)
    for name, data in contents.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)


def sync_quietly(root: Path) -> int:
    with contextlib.chdir(root):
        return CliRunner().invoke(cli, ["sync"], catch_exceptions=False).exit_code


def start_sync(root: Path) -> BaseProcess:
    """A fork has buildgen loaded already, so that no kill is spent on Python's start-up."""
    sync = get_context("fork").Process(target=lambda: sys.exit(sync_quietly(root)))
    sync.start()
    return sync


def is_finished_by_a_sync(root: Path, new: Contents) -> bool:
    sync = start_sync(root)
    sync.join()
    return sync.exitcode == 0 and read(root) == new


def wait_for_change(sync: BaseProcess, path: Path) -> None:
    """A folder changes when a file is staged in it, and a BUILD file when it is replaced."""
    before = path.stat().st_mtime_ns
    while sync.is_alive() and path.stat().st_mtime_ns == before:
        time.sleep(0.0002)


def kill_a_sync(root: Path, old: Contents, seconds: float, chance: random.Random) -> None:
    sync = start_sync(root)
    if chance.random() < SHARE_AIMED_AT_WRITING:
        build_file = root / chance.choice([name for name in old if name.endswith("BUILD")])
        wait_for_change(sync, chance.choice([build_file, build_file.parent]))
    else:
        time.sleep(chance.uniform(0, seconds))
    sync.kill()
    sync.join()


def phase(now: Contents, old: Contents, new: Contents) -> str:
    if now == old:
        return "before writing"
    if now == new:
        return "after writing"
    has_replaced = any(now.get(name) != old.get(name) for name in new)
    return "while renaming" if has_replaced else "while staging"


def run(root: Path, kills: int, packages: int, chance: random.Random) -> Counter[str]:
    old = drifted_workspace(packages)
    restore(root, old)
    if sync_quietly(root):
        sys.exit("the undisturbed sync failed")
    new = read(root)
    restore(root, old)
    began = time.perf_counter()
    start_sync(root).join()
    seconds = time.perf_counter() - began

    tally = Counter({"damaged": 0, "not finished by the next sync": 0})
    for _ in range(kills):
        restore(root, old)
        kill_a_sync(root, old, seconds, chance)
        now = read(root)
        tally[f"killed {phase(now, old, new)}"] += 1
        tally["damaged"] += any(now.get(name) not in (old.get(name), new[name]) for name in new)
        tally["not finished by the next sync"] += not is_finished_by_a_sync(root, new)
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--packages", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["BUILDGEN_CACHE_DIR"] = f"{scratch}/cache"
        root = Path(scratch, "workspace")
        tally = run(root, options.kills, options.packages, random.Random(options.seed))
    for outcome, count in sorted(tally.items()):
        print(f"{count:5}  {outcome}")
    sys.exit(bool(tally["damaged"] or tally["not finished by the next sync"]))


if __name__ == "__main__":
    main()
