"""A workspace under git, for the changes that only history shows."""

import shutil

from support.git import git
from support.workspace import Workspace


class Repository(Workspace):
    def commit(self, files=()):
        self.write(dict(files))
        if not (self.root / ".git").exists():
            git(self.root, "init", "--initial-branch=main", "--template=")
        git(self.root, "add", "--all")
        git(self.root, "commit", "--allow-empty", "--message", "Change files")
        return self

    def move(self, old, new):
        (self.root / new).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(self.root / old, self.root / new)
        return self

    def sync(self, *arguments, status=0):
        """Also confirm that no drift is left without the history."""
        result = super().sync(*arguments, status=status)
        if "--since" not in arguments:
            hidden = (self.root / ".git").rename(self.root.parent / "history")
            assert [f for f in self.findings(*arguments) if f["fixable"]] == []
            hidden.rename(self.root / ".git")
        return result


def code(word):
    """A source that is like no other."""
    return f"def {word}():\n    return '{word}'\n"
