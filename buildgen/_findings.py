"""What buildgen tells its user about a workspace."""

from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "off"]


class Finding(NamedTuple):
    """Drift that `sync` fixes, or something that a person must settle."""

    code: str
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

    @property
    def is_drift(self) -> bool:
        return bool(self.build_file)
