"""Windows links folders with junctions, which Python does not count as symlinks.

No other system has them, so here each symlink to a folder answers as a junction would.
"""

import contextlib
import os
import stat
from types import SimpleNamespace

import pytest
from support.workspace import build_file, rule

from buildgen._watch.events import Events
from buildgen._workspace import links

TOOL = {"BUILD": build_file(rule("tool")), "tool.py": "import absent\n"}


def as_on_windows(status):
    if stat.S_ISLNK(status.st_mode):
        return SimpleNamespace(st_mode=stat.S_IFDIR, st_reparse_tag=0xA0000003)
    return SimpleNamespace(st_mode=status.st_mode, st_reparse_tag=0)


class Entry:
    def __init__(self, entry):
        self.name, self.path, self.is_file = entry.name, entry.path, entry.is_file
        self._status = as_on_windows(entry.stat(follow_symlinks=False))

    def __fspath__(self):
        return self.path

    def is_symlink(self):
        return False

    def is_dir(self, follow_symlinks):
        return stat.S_ISDIR(self._status.st_mode)

    def stat(self, follow_symlinks):
        return self._status


@pytest.fixture(autouse=True)
def junctions(monkeypatch):
    @contextlib.contextmanager
    def scandir(path):
        with os.scandir(path) as entries:
            yield map(Entry, entries)

    windows = SimpleNamespace(**vars(os))
    windows.scandir, windows.lstat = scandir, lambda path: as_on_windows(os.lstat(path))
    windows.path = SimpleNamespace(**vars(os.path) | {"islink": lambda path: False})
    for module in ("_workspace.tree", "_workspace.links", "_watch.layout", "_watch.events"):
        monkeypatch.setattr(f"buildgen.{module}.os", windows)
    monkeypatch.setattr(links, "HAS_JUNCTIONS", True)


@pytest.fixture
def output(workspace, tmp_path):
    return type(workspace)(tmp_path / "output").write(TOOL).root


@pytest.mark.parametrize("name", ["bazel-out", "bazel-workspace", "elsewhere"])
def test_one_that_leads_out_of_the_workspace_is_not_entered(workspace, output, name):
    (workspace.root / name).symlink_to(output)
    assert workspace.codes() == []


def test_one_within_the_workspace_is_read_and_never_edited(workspace):
    workspace.write({"shop/cart.py": "x = 1\n"})
    (workspace.root / "mirror").symlink_to("shop")
    assert {finding["path"] for finding in workspace.findings()} == {"shop/cart.py"}


def test_bazels_own_do_not_wake_the_watcher(workspace, output):
    (workspace.root / "bazel-out").symlink_to(output)
    with contextlib.closing(Events(workspace.root)) as events:
        (workspace.root / "bazel-out").unlink()
        (workspace.root / "bazel-bin").symlink_to(output)
        workspace.write({"last.txt": ""})
        seen = set()
        while "last.txt" not in seen:
            seen |= events.take()
        assert (seen, events.are_complete) == ({"last.txt"}, True)
