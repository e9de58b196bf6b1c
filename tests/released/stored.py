"""Reads what the releases left in testdata/released/."""

import ast
import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from support.workspace import Workspace

PROJECT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Release:
    folder: Path

    def __str__(self):
        return self.folder.name

    def json(self, name):
        return json.loads((self.folder / name).read_bytes())

    def copy(self, name, parent):
        """Its stored results took a `py_test` that runs nothing for a sound one, which was wrong.

        So the copy's tests start themselves, and every other result has to hold. Likewise, its
        example of an unsupported directive is now followed, so the copy's has a bad pattern.
        """
        root = shutil.copytree(self.folder / "workspaces" / name, parent / name)
        for path in (*root.rglob("*_test.py"), *root.rglob("check_*.py")):
            if b"def test_it" in (data := path.read_bytes()) and b"__main__" not in data:
                path.write_bytes(data + b'if __name__ == "__main__":\n    test_it()\n')
        for path in root.rglob("BUILD"):
            path.write_bytes(path.read_bytes().replace(b"_regexp py a.* ", b"_regexp py a(.* "))
        return Workspace(root)

    def synced(self, name):
        """The BUILD files of a workspace, as this release's `sync` left them."""
        before, written = (Workspace(self.folder / x / name) for x in ("workspaces", "synced"))
        return build_files(before) | build_files(written)


RELEASES = [Release(path.parent) for path in sorted(PROJECT.glob("testdata/released/*/runs.json"))]
FIRST = Release(PROJECT / "testdata/released/a069b5f")


def build_files(workspace):
    """What each BUILD file says, without its layout and comments."""
    files = workspace.contents().items()
    return {path: _code(data) for path, data in files if Path(path).stem == "BUILD"}


def _code(data):
    try:
        return ast.unparse(ast.parse(data))
    except SyntaxError:  # one is broken on purpose
        return data
