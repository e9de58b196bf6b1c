"""Measures the time from a save to the written BUILD file under `buildgen sync --watch`.

    python benchmarks/watching.py WORKSPACE SOURCE LINE [--extends PRESET]

It works on a copy, and adds the import LINE to the file SOURCE and takes it away again in turn.
Each save must change the BUILD file of SOURCE. The settling delay is taken off. A yardstick is the
time that one process needs to `ast.parse` every Python file of the workspace.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from buildgen._watch.watcher import SETTLING_SECONDS

PATIENCE_SECONDS = 60
PARSE_EVERYTHING = """
import ast, contextlib, os
for folder, _, names in os.walk("."):
    for name in names:
        if name.endswith(".py"):
            with contextlib.suppress(OSError, SyntaxError, ValueError):
                with open(os.path.join(folder, name), "rb") as file:
                    ast.parse(file.read())
"""


def yardstick(root: Path) -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, "-W", "ignore", "-c", PARSE_EVERYTHING], cwd=root, check=True)
    return time.perf_counter() - began


def await_report(watcher: subprocess.Popen[str]) -> None:
    said = ""
    for line in watcher.stderr:
        if line == "buildgen: watching for changes\n":
            return
        said += line
    sys.exit(f"the watcher has ended:\n{said}")


def time_save(source: Path, text: bytes, build_file: Path) -> float:
    before = build_file.stat().st_ino  # a sync writes by rename
    began = time.perf_counter()
    source.write_bytes(text)
    while build_file.stat().st_ino == before:
        if time.perf_counter() - began > PATIENCE_SECONDS:
            sys.exit(f"the save did not change {build_file}")
        time.sleep(0.001)
    return time.perf_counter() - began - SETTLING_SECONDS


def time_saves(root: Path, source: Path, line: str, saves: int) -> list[float]:
    candidates = (folder / name for folder in source.parents for name in ("BUILD.bazel", "BUILD"))
    build_file = next(filter(Path.is_file, candidates))
    original = source.read_bytes()
    texts = [original + f"\n{line}\n".encode(), original]
    command = [sys.executable, "-P", "-m", "buildgen", "sync", "--watch"]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    times = []
    with subprocess.Popen(command, cwd=root, text=True, **pipes) as watcher:
        try:
            for number in range(saves):
                await_report(watcher)
                time.sleep(1)  # as a person would
                times.append(time_save(source, texts[number % 2], build_file))
        finally:
            watcher.terminate()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("workspace", type=Path)
    parser.add_argument("source", type=Path)
    parser.add_argument("line")
    parser.add_argument("--extends", metavar="PRESET", help="use this preset as the whole policy")
    parser.add_argument("--saves", type=int, default=10)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = shutil.copytree(arguments.workspace, Path(scratch, "workspace"), symlinks=True)
        os.environ["BUILDGEN_CACHE_DIR"] = str(Path(scratch, "cache"))
        if arguments.extends:
            (root / "buildgen.toml").write_text(f'extends = ["{arguments.extends}"]\n')
        times = time_saves(root, root / arguments.source, arguments.line, arguments.saves)
        unit = yardstick(root)
    median = statistics.median(times)
    print(f"yardstick       {unit:.3f} s")
    print(f"settling delay  {SETTLING_SECONDS:.3f} s")
    print(f"save to write   {median:.3f} s more, {median / unit:.4f} yardsticks (median)")
    print(f"each save       {' '.join(f'{seconds:.3f}' for seconds in times)}")


if __name__ == "__main__":
    main()
