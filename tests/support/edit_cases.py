"""Edits with their expected text, written as a diff, and the real buildifier to judge them."""

import shutil
import subprocess
from textwrap import dedent

import pytest


def case(title, edits, diff):
    """Lines that start with `-` are only in the old text, and with `+` only in the new."""
    lines = dedent(diff).removeprefix("\n").splitlines()
    if not any(line.startswith(("+", "-")) for line in lines):
        lines = [f"  {line}" for line in lines]
    old, new = (
        "".join(line[2:] + "\n" for line in lines if not line.startswith(other)).encode()
        for other in "+-"
    )
    return pytest.param(old, edits if isinstance(edits, list) else [edits], new, id=title)


def buildified(texts, folder):
    """Each text as buildifier would leave it, from one run of it."""
    program = shutil.which("buildifier") or pytest.skip("buildifier is not on PATH")
    paths = [folder / f"{index}.BUILD" for index in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(text)
    subprocess.run([program, "-type=build", *paths], check=True, stdin=subprocess.DEVNULL)
    return [path.read_bytes() for path in paths]
