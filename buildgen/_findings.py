"""What buildgen tells its user about a workspace."""

from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "off"]

Code = Literal[
    # Drift, which `sync` fixes.
    "missing-dep",
    "unused-dep",
    "missing-target",
    "deleted-source",
    "moved-source",
    "regrouped-source",
    "wrong-macro",
    "wrong-attribute",
    "wrong-visibility",
    "missing-data",
    # Drift in a managed file, and else for a person.
    "runs-no-test",
    # For a person.
    "unresolved-import",
    "unowned-import",
    "ambiguous-import",
    "cycle",
    "lazy-cycle",
    "not-visible",
    "testonly-import",
    "forbidden-import",
    "stale-exception",
    "unsure-dep",
    "guessed-dep",
    "unseen-source",
    "empty-target",
    "unknown-version",
    "cannot-edit",
    "bad-source",
    "bad-build-file",
    "bad-lock-file",
    "bad-project-file",
    "bad-path",
    "unsupported-directive",
]
RunCode = Literal["stale-baseline", "write-failed"]
"""About a run rather than the workspace, so that no policy changes their severity."""


class Place(NamedTuple):
    """A line of a file, counting from 1."""

    path: str
    line: int


class Finding(NamedTuple):
    """Drift that `sync` fixes, or something that a person must settle."""

    code: Code | RunCode
    path: str
    line: int
    """The cause: the import that needs a dep, or the dep that serves nothing. Counts from 1."""
    message: str
    target: str = ""
    subject: str = ""
    """The label, module or file at issue. With code, path and target it outlasts moved lines."""
    details: tuple[str, ...] = ()
    remedy: str = ""
    build_file: str = ""
    """The file in which `sync` fixes this; empty if it cannot."""
    severity: Severity = "error"
    done: str = ""
    """For drift, what `sync` says once it has fixed it."""

    @property
    def is_drift(self) -> bool:
        return bool(self.build_file)

    @property
    def identity(self) -> tuple[str, str, str, str]:
        return self.code, self.path, self.target, self.subject
