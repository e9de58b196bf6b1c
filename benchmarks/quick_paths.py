"""Measures what each quick path earns, by running buildgen with it and without.

    python benchmarks/quick_paths.py WORKSPACE SOURCE LINE

It works on a copy, and syncs that first. "One edit" adds the import LINE to the file SOURCE, which
must then need a new dep. "New files" is the first sync of 1,000 made-up sources. The cost is the
count of instructions under valgrind, in one process: unlike time, that is the same on every run.
The status is 1 if a path earns less than 3%. For each `plain.py`, a `test_plain.py` holds the quick
and the general way equal.
"""

import argparse
import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from shapes import layered

LEAST_GAIN = 0.03
SETTINGS = {"MODULE.bazel": "", "buildgen.toml": "strict_deps = true\n"}
VALGRIND = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null"]

# For each quick path, the run that it serves, and code that sends all input the slow way.
QUICK_PATHS = {
    "_edit/plain.py": (
        "one edit",
        "from buildgen._edit import document; document.read_plain_call = lambda code: None",
    ),
    "_edit/plain_rule.py": (
        "new files",
        "from buildgen._edit import rules; rules.plain_rule_code = lambda edit, style: None",
    ),
    "_policy/patterns.py": (
        "one edit",
        "from buildgen._policy import patterns; patterns.plain_paths = lambda lines: None",
    ),
    "_policy/plain.py": (
        "new files",
        "from buildgen._policy import plain; plain.plainly_valid = lambda data: None",
    ),
    "_python/plain.py": (
        "cold check",
        "from buildgen._python import skim, walk\n"
        "skim.read_plain_imports = walk.read_plain_imports = lambda text, position, *_: position",
    ),
    "_starlark/plain.py": (
        "cold check",
        "from buildgen._bazel import build_file; from buildgen._starlark.parse import parse\n"
        "build_file.parse_build_file = parse",
    ),
}


def run(*arguments: str, prelude: str = "", counted: bool = False) -> int:
    program = f"import gc; gc.disable()\n{prelude}\nfrom buildgen._cli.main import main; main()"
    command = [*VALGRIND * counted, sys.executable, "-c", program, *arguments, "--jobs=1"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode not in (0, 1) or "Traceback" in done.stderr:
        sys.exit(done.stderr)
    found = re.search(r"I +refs: +([\d,]+)", done.stderr)
    return int(found[1].replace(",", "")) if found else 0


def cost(kind: str, prelude: str, source: Path, line: str) -> int:
    if kind == "cold check":
        return run("check", "--no-cache", prelude=prelude, counted=True)
    if kind == "new files":
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            for name, content in [*SETTINGS.items(), *layered(1000)]:
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                Path(name).write_text(content)
            return run("sync", "--no-cache", prelude=prelude, counted=True)
    text = source.read_bytes()
    source.write_bytes(text + f"\n{line}\n".encode())
    count = run("sync", prelude=prelude, counted=True)
    source.write_bytes(text)
    run("sync")
    return count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("source", type=Path)
    parser.add_argument("line")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(shutil.copytree(arguments.workspace, f"{scratch}/tree", symlinks=True))
        os.environ |= {"BUILDGEN_CACHE_DIR": f"{scratch}/cache", "PYTHONHASHSEED": "0"}
        run("sync")
        run("sync")
        edit = arguments.source, arguments.line
        cost("one edit", "", *edit)  # the first partial plan reads more than later ones
        usual = {kind: cost(kind, "", *edit) for kind in ("one edit", "cold check", "new files")}
        gains = []
        for name, (kind, prelude) in QUICK_PATHS.items():
            gains.append(cost(kind, prelude, *edit) / usual[kind] - 1)
            print(f"{name:22} {kind:10} {usual[kind] / 1e9:5.1f}e9, without it {gains[-1]:+.0%}")
    sys.exit(min(gains) < LEAST_GAIN)


if __name__ == "__main__":
    main()
