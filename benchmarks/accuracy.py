"""Measures buildgen against BUILD files that people maintain.

    python benchmarks/accuracy.py restore CHECKOUT    delete deps, sync, count those that come back
    python benchmarks/accuracy.py harm CHECKOUT       sync the intact tree, and look for damage
    python benchmarks/accuracy.py replay REPOSITORY   redo the BUILD edits of real commits

Each works on a copy, and runs the `buildgen` on PATH. The status is 1 if `harm` finds damage, and
2 if there can be no figure.
"""

import argparse
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from scoring.build_files import ROOT_MARKERS
from scoring.harm import harm
from scoring.history import candidates
from scoring.replay import replay
from scoring.restore import restore
from scoring.tool import ScoringError, Tool, copy_of


def require_workspace(checkout: Path) -> None:
    if not any((checkout / name).is_file() for name in ROOT_MARKERS):
        raise ScoringError(f"{checkout} is no workspace: it has none of {', '.join(ROOT_MARKERS)}")


def show(rows: Iterable[tuple[str, object]]) -> None:
    for name, value in rows:
        print(f"{name}: {value}", flush=True)


def run_restore(options: argparse.Namespace, tool: Tool) -> int:
    require_workspace(options.path)
    result = restore(options.path, tool, options.split)
    if options.verbose:
        show(("missed", f"{target} -> {dep}") for target, dep in result.missed)
        show(("extra", f"{target} -> {dep}") for target, dep in result.extra)
    show(result.figures().items())
    return 0


def run_harm(options: argparse.Namespace, tool: Tool) -> int:
    require_workspace(options.path)
    if not shutil.which("buildifier"):
        print("buildifier is not on PATH, so the format is not judged.", file=sys.stderr)
    with copy_of(options.path) as root:
        added, removed, damage = harm(root, tool)
    show([*damage, ("deps added", added), ("deps removed", removed), ("damage", len(damage))])
    return int(bool(damage))


def run_replay(options: argparse.Namespace, tool: Tool) -> int:
    commits = candidates(options.path, options.revision, options.span, options.split)
    judged, right, kinds = 0, 0, Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        results = replay(options.path, commits, Path(folder, "workspace"), tool)
        for commit, faults in islice(results, options.commits):
            judged, right = judged + 1, right + (not faults)
            kinds.update({kind for kind, _ in faults})
            if options.verbose:
                show((f"{commit[:9]} {kind}", place) for kind, place in faults)
    if not judged:
        raise ScoringError("no commit changes Python files so that its BUILD files must change")
    show([*sorted(kinds.items()), ("commits", judged), ("right", right)])
    return 0


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("measure", choices=("restore", "harm", "replay"))
    add("path", type=Path)
    add("--setup", default="buildgen init", help="default: %(default)s")
    add("--preset", default="", help="write a policy that extends this one, in place of --setup")
    add("--sync", default="buildgen sync", help="default: %(default)s")
    add("--split", default="", help="any text; picks other halves, or another sample of commits")
    add("--revision", default="HEAD", help="replay: the newest commit (default: %(default)s)")
    add("--span", type=int, default=4000, help="replay: how far back (default: %(default)s)")
    add("--commits", type=int, default=100, help="replay: how many (default: %(default)s)")
    add("-v", "--verbose", action="store_true", help="list what counts against the tool")
    options = parser.parse_args()
    if min(options.span, options.commits) < 1:
        parser.error("--span and --commits must be at least 1")
    return options


def main() -> int:
    options = parse_options()
    run = {"restore": run_restore, "harm": run_harm, "replay": run_replay}[options.measure]
    try:
        return run(options, Tool(options.setup, options.preset, options.sync))
    except (ScoringError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
