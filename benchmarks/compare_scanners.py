"""Reports each Python file under FOLDERS on which the skim and the reference scanner differ.

python benchmarks/compare_scanners.py FOLDER... [--loader NAME] [--speed]
"""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from buildgen._python import reference, skim, syntax
from buildgen._python.source import Source
from buildgen._python.text import decode


def differences(quick: Source, exact: Source) -> Iterator[str]:
    for field, ours, theirs in zip(Source._fields, quick, exact, strict=True):
        if ours != theirs and field in ("imports", "names"):
            ours, theirs = sorted({*ours} - {*theirs}), sorted({*theirs} - {*ours})
            yield f"{field}: only the skim has {ours}, only the reference has {theirs}"
        elif ours != theirs:
            yield f"{field}: the skim has {ours}, the reference has {theirs}"


def compare(path: Path, loaders: tuple[str, ...]) -> str:
    data, is_package = path.read_bytes(), path.name == "__init__.py"
    exact = reference.scan(data, is_package=is_package, loaders=loaders)
    if exact.problem:
        print(f"{path}:{exact.problem.line}: not compared: {exact.problem.message}")
        return "not compared"
    quick = skim.scan(data, is_package=is_package, loaders=loaders)
    for difference in differences(quick, exact):
        print(f"{path}: {difference}")
    return "equal" if quick == exact else "different"


def report_speed(paths: list[Path], loaders: tuple[str, ...]) -> None:
    files = [(path.read_bytes(), path.name == "__init__.py") for path in paths]
    start = time.process_time()
    for data, is_package in files:
        skim.scan(data, is_package=is_package, loaders=loaders)
    skimming = time.process_time() - start
    texts = [decode(data)[0] for data, _ in files]
    start = time.process_time()
    for text in texts:
        syntax.parse(text)
    parsing = time.process_time() - start
    print(f"CPU seconds for {len(files)} files: skim {skimming:.2f}, ast.parse {parsing:.2f}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--loader", action="append", default=[], help="a function that imports")
    parser.add_argument("--speed", action="store_true", help="time the skim against ast.parse")
    args = parser.parse_args()
    paths = [p for folder in args.folders for p in sorted(folder.rglob("*.py")) if p.is_file()]
    if args.speed:
        report_speed(paths, tuple(args.loader))
        return 0
    counts = Counter(compare(path, tuple(args.loader)) for path in paths)
    print(", ".join(f"{counts[key]} {key}" for key in ("equal", "different", "not compared")))
    return 1 if counts["different"] else 0


if __name__ == "__main__":
    sys.exit(main())
