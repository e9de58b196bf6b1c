"""A copy of buildgen's own files, from which pip can install it."""

import shutil
from pathlib import Path

_PROJECT = Path(__file__).parents[2]


def copy_of_buildgen(folder, *more):
    """`more` names further files and folders of the project."""
    caches = shutil.ignore_patterns("__pycache__")
    for name in ("buildgen", "policies", "pyproject.toml", "README.md", *more):
        if (_PROJECT / name).is_dir():
            shutil.copytree(_PROJECT / name, folder / name, ignore=caches)
        else:
            shutil.copy(_PROJECT / name, folder)
    return folder
