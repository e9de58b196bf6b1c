"""Runs the commands under test, on a copy."""

import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple


class ScoringError(Exception):
    """There can be no figure."""


@contextmanager
def copy_of(checkout: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "workspace")
        shutil.copytree(checkout, root, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        yield root


class Tool(NamedTuple):
    setup_command: str
    preset: str
    """If given, a policy that only extends it takes the place of the set-up command."""
    sync_command: str

    def set_up(self, root: Path) -> None:
        """A policy that the checkout has may have been learned from the answers, so it goes."""
        policy = root / "buildgen.toml"
        policy.unlink(missing_ok=True)
        if self.preset:
            policy.write_text(f"extends = [{self.preset!r}]\n", "utf-8")
        elif self.setup_command:
            self._run(self.setup_command, root, statuses=(0,))

    def sync(self, root: Path) -> None:
        self._run(self.sync_command, root, statuses=(0, 1))  # 1 leaves findings to a person

    def _run(self, command: str, root: Path, statuses: tuple[int, ...]) -> None:
        variables = os.environ | {"BUILDGEN_CACHE_DIR": str(root.with_name("cache"))}
        try:
            done = subprocess.run(
                shlex.split(command), cwd=root, env=variables, capture_output=True
            )
        except (OSError, ValueError) as error:
            raise ScoringError(f"`{command}` cannot be run: {error}") from error
        errors = done.stderr.decode(errors="replace")
        # A crash of Python has the status 1 too.
        if done.returncode not in statuses or "Traceback (most recent call last)" in errors:
            raise ScoringError(f"`{command}` failed with status {done.returncode}:\n{errors}")
