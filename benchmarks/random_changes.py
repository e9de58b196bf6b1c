"""Change a plain Python project at random, sync after each change, and let Bazel judge.

    pip install --target /tmp/rich rich
    python benchmarks/random_changes.py /tmp/rich

The `.py` files of FOLDER are copied, twice. In one copy the BUILD files stay managed. In the other
they are taken over, their targets get attributes by hand, and most changes move or rename files
and folders: no attribute may be lost. It needs the `test` extra, git, and `bazel-real` on PATH.
"""

import argparse
import ast
import os
import random
import sys
import tempfile
from collections import Counter
from itertools import count, islice
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.bazel import offline_bazel
from support.hand_written import HandWritten
from support.workspace import Workspace


class Changes:
    """Nothing repairs the imports of a file that moves or goes: they are left to be reported."""

    def __init__(self, root, seed):
        self._root = root
        self._random = random.Random(seed)

    def make(self, kinds=()):
        path = self._any_file()
        every = self.add_file, self.delete_file, self.move_file, self.add_import, self.remove_import
        change = self._random.choice(kinds or every)
        change(path)
        return f"{change.__name__} {path.relative_to(self._root)}"

    def add_file(self, neighbour):
        self._new_path(neighbour).write_text(self._import_of(self._any_file()))

    def delete_file(self, path):
        path.unlink()

    def move_file(self, path):
        path.rename(self._new_path(self._any_file()))

    def add_import(self, path):
        """Half of these go back to an importer, and so close a cycle."""
        importers = [p for p in self._files() if f"{path.stem} import ".encode() in p.read_bytes()]
        closes_cycle = importers and self._random.random() < 0.5
        other = self._random.choice(importers) if closes_cycle else self._any_file()
        path.write_bytes(path.read_bytes() + b"\n" + self._import_of(other).encode())

    def remove_import(self, path):
        tree = ast.parse(path.read_bytes())
        if imports := [n for n in tree.body if isinstance(n, ast.Import | ast.ImportFrom)]:
            tree.body.remove(self._random.choice(imports))
            path.write_text(ast.unparse(tree) + "\n", encoding="utf-8")

    def _files(self):
        return sorted(self._root.rglob("*.py"))

    def _any_file(self):
        """By folder first, so that one large folder does not get nearly every change."""
        files = self._files()
        folder = self._random.choice(sorted({path.parent for path in files}))
        return self._random.choice([path for path in files if path.parent == folder])

    def _new_path(self, neighbour):
        name = f"new_{self._random.randrange(10**6)}"
        folder = neighbour.parent / name if self._random.random() < 0.2 else neighbour.parent
        folder.mkdir(exist_ok=True)
        return folder / f"{name}.py"

    def _import_of(self, path):
        parts = path.relative_to(self._root).with_suffix("").parts
        names = [part for part in parts if part != "__init__"]
        form = "import {}\n" if all(map(str.isidentifier, names)) else '__import__("{}")\n'
        return form.format(".".join(names))


def sync(workspace, what):
    """Returns the findings that are left for a person."""
    result = workspace.run("sync")
    if result.exit_code > 1 or "write-failed" in result.output:
        sys.exit(f"sync failed after {what}:\n{result.output}")
    findings = workspace.findings()
    if drift := [finding for finding in findings if finding["fixable"]]:
        sys.exit(f"drift after {what}: {drift}")
    return findings


def managed_steps(workspace, seed):
    changes = Changes(workspace.root, seed)
    while True:
        yield sync(workspace, changes.make())


def hand_written_steps(workspace, seed):
    tree, others = HandWritten(workspace.root, seed), Changes(workspace.root, seed)
    for number in count():
        if number % 4:
            what = tree.change()
        else:
            what = others.make([others.add_file, others.add_import, others.remove_import])
        findings = sync(workspace, what)
        if losses := list(tree.losses()):
            sys.exit(f"lost after {what}: {losses}")
        tree.commit()
        yield findings


TREES = {"managed": managed_steps, "hand-written": hand_written_steps}


def run(workspace, tree, options):
    findings = sync(workspace, "the first sync")
    with offline_bazel(workspace.root) as bazel:
        steps = islice(TREES[tree](workspace, options.seed), options.changes)
        for number, findings in enumerate(steps, 1):  # noqa: B007
            if number % options.every == 0:
                analysis = bazel.run("build", "--nobuild", "//...")
                if analysis.returncode:
                    sys.exit(f"Bazel refuses change {number}:\n{analysis.stderr}")
                print(f"{tree}, {number} changes: no drift or loss, and Bazel agrees", flush=True)
    print("left for a person:", dict(Counter(finding["code"] for finding in findings)))


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--changes", type=int, default=200)
    parser.add_argument("--every", type=int, default=20, help="changes between runs of Bazel")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--mode", choices=["file", "package"], default="file", help="if managed")
    parser.add_argument("--tree", choices=TREES, action="append", help="default: both")
    options = parser.parse_args()
    paths = options.folder.rglob("*.py")
    files = {path.relative_to(options.folder): path.read_bytes() for path in paths}
    for tree in options.tree or TREES:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["BUILDGEN_CACHE_DIR"] = os.path.join(scratch, "cache")
            workspace = Workspace.create(Path(scratch, "workspace")).write(files)
            mode = options.mode if tree == "managed" else "file"
            run(workspace.write({"buildgen.toml": f'generate.mode = "{mode}"\n'}), tree, options)


if __name__ == "__main__":
    main()
