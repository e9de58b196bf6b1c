import re
import shlex

import pytest
from support.git import commit, git, new_repository, write

from buildgen._errors import BuildgenError
from buildgen._workspace.git import changes_since, read_at

ODD_NAMES = ["a b.py", "é.py", 'q"uote.py', "two\nlines.py", "-dash.py", ":colon.py", "*.py"]


@pytest.fixture
def repo(tmp_path):
    files = {f"{name}.py": name for name in ("same", "edited", "staged", "gone", "old")}
    return new_repository(tmp_path / "repo", files | {".gitignore": "ignored.py\n"})


def test_lists_every_kind_of_change_against_the_merge_base(repo):
    fork = git(repo, "rev-parse", "HEAD")
    commit(repo, {"only_on_main.py": ""})
    git(repo, "switch", "--create", "topic", fork)
    git(repo, "mv", "old.py", "new.py")
    commit(repo, {"committed.py": ""})
    write(repo, {"staged.py": "2", "edited.py": "2", "gone.py": None})
    write(repo, {"sub/untracked.py": "", "ignored.py": ""})
    git(repo, "add", "staged.py")

    changes = changes_since(repo, "main")

    assert changes.base == fork
    assert changes.paths == (
        "committed.py",
        "edited.py",
        "gone.py",
        "new.py",
        "old.py",
        "staged.py",
        "sub/untracked.py",
    )


def test_a_touched_file_is_no_change(repo):
    write(repo, {"same.py": "same"})
    assert changes_since(repo, "HEAD").paths == ()


def test_paths_are_relative_to_a_workspace_in_a_subfolder(repo, monkeypatch):
    base = commit(repo, {"ws/a.py": "old"})
    write(repo, {"ws/a.py": "new", "ws/b.py": "", "edited.py": "2", "outside.py": ""})
    monkeypatch.setenv("GIT_DIR", str(repo / ".git"))  # As in a hook.

    assert changes_since(repo / "ws", "HEAD").paths == ("a.py", "b.py")
    assert read_at(repo / "ws", base, ["a.py", "b.py", "same.py"]) == {"a.py": b"old"}


def test_odd_file_names(repo):
    start = git(repo, "rev-parse", "HEAD")
    end = commit(repo, {name: name for name in ODD_NAMES})

    assert changes_since(repo, start).paths == tuple(sorted(ODD_NAMES))
    assert read_at(repo, start, [*ODD_NAMES, "same.py"]) == {"same.py": b"same"}
    assert read_at(repo, end, ODD_NAMES) == {name: name.encode() for name in ODD_NAMES}


def test_reads_files_only(repo):
    new_repository(repo / "nested", {"n.py": ""})
    head = commit(repo, {"pkg/empty.py": "", "pkg/crlf.py": "a\r\n\r\n"})

    found = read_at(repo, head, ["pkg", "nested", "pkg/empty.py", "absent.py", "pkg/crlf.py"])

    assert found == {"pkg/empty.py": b"", "pkg/crlf.py": b"a\r\n\r\n"}
    assert read_at(repo, head, []) == {}


@pytest.mark.parametrize("revision", ["nowhere", "--all", "--output=written", "", "HEAD^{tree}"])
def test_refuses_what_is_no_commit(repo, revision):
    with pytest.raises(BuildgenError, match="is no commit"):
        changes_since(repo, revision)
    assert git(repo, "status", "--porcelain") == ""


def test_the_advice_to_a_shallow_clone_works(repo, tmp_path):
    git(repo, "switch", "--create", "topic")
    commit(repo, {"topic.py": ""})
    git(tmp_path, "clone", "--depth=1", repo.as_uri(), "shallow")
    clone = tmp_path / "shallow"

    with pytest.raises(BuildgenError, match="shallow clone") as refusal:
        changes_since(clone, "origin/main")
    git(clone, *shlex.split(re.search("`git (.*?)`", str(refusal.value))[1]))

    assert changes_since(clone, "origin/main").paths == ("topic.py",)


def test_outside_a_repository(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    with pytest.raises(BuildgenError, match="not a git repository"):
        changes_since(tmp_path, "main")


def test_without_git(repo, monkeypatch):
    monkeypatch.setenv("PATH", str(repo))
    with pytest.raises(BuildgenError, match="cannot run git"):
        changes_since(repo, "main")
