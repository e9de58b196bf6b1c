"""What every output format is given."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from buildgen._findings import Finding

SUMMARIES = {
    "missing-dep": "A target lacks a dep that one of its imports needs.",
    "unused-dep": "A target has a dep that serves nothing.",
    "missing-target": "A Python file is in no target.",
    "deleted-source": "A target lists a file that does not exist.",
    "moved-source": "A file has moved, and its target or a reference has not followed.",
    "regrouped-source": "A file belongs in another managed library.",
    "wrong-macro": "A target does not use the macro that policy requires.",
    "wrong-attribute": "A target lacks an attribute that policy requires.",
    "wrong-visibility": "A target's visibility does not follow its importers.",
    "missing-data": "A target lacks a file that it reads at run time.",
    "runs-no-test": "Nothing would start the tests of a file.",
    "unresolved-import": "Nothing provides an imported module.",
    "unowned-import": "An imported file is in no target.",
    "ambiguous-import": "Several targets could serve an import.",
    "cycle": "A needed dep would close a cycle.",
    "lazy-cycle": "The dep for a lazy or type-only import would close a cycle.",
    "not-visible": "A needed dep is not visible.",
    "testonly-import": "Code that is not for tests imports testonly code.",
    "forbidden-import": "An import breaks an architecture rule.",
    "stale-exception": "An exception to an architecture rule is no longer needed.",
    "unsure-dep": "No import needs a dep, but it may be used at run time.",
    "guessed-dep": "Only the name of a dep suggests that it serves an import.",
    "unseen-source": "It cannot be seen which target has a Python file.",
    "empty-target": "A target has lost its sources but cannot be removed.",
    "unknown-version": "Code asks for a project's version, which no file has in plain text.",
    "cannot-edit": "A needed edit is not safe to make by machine.",
    "bad-source": "A Python file cannot be read.",
    "bad-build-file": "A BUILD file cannot be read.",
    "bad-lock-file": "A lock file or manifest cannot be read.",
    "bad-project-file": "A pyproject.toml or a configuration file of pytest cannot be read.",
    "bad-path": "A path cannot be listed, or named by a label.",
    "unsupported-directive": "A Gazelle directive has no effect.",
    "stale-baseline": "A finding in the baseline is fixed.",
    "write-failed": "A BUILD file could not be changed.",
}


class Result(NamedTuple):
    """The findings to show, and the command that fixes the drift among them."""

    root: Path
    findings: Sequence[Finding]
    fix_command: str
    in_baseline: int
    files_written: int = 0

    @property
    def drift(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_drift]

    def path_in_repository(self, path: str) -> str:
        """Forges count paths from the top of the git repository, not of the workspace."""
        tops = (folder for folder in (self.root, *self.root.parents) if (folder / ".git").exists())
        return "/".join((*self.root.relative_to(next(tops, self.root)).parts, path))

    def remedy(self, finding: Finding) -> str:
        return finding.remedy or f"Run `{self.fix_command}`."

    def full_text(self, finding: Finding) -> str:
        return "\n".join(map(printable, (finding.message, *finding.details, self.remedy(finding))))


def place(finding: Finding) -> str:
    return f"{shown_path(finding.path)}:{finding.line}"


def shown_path(path: str) -> str:
    """GitHub Actions takes a line of the log that begins with `::` for a command."""
    return printable(f"./{path}" if path.lstrip().startswith("::") else path)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def printable(text: str) -> str:
    """A file name may hold a newline or an escape code, which must not act on the log."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
