"""Starts a Bazel workspace in a project that has none, for the lock file that is there."""

import json
import re
import sys
from pathlib import Path

from buildgen._bazel.rules import MANAGED_MARK
from buildgen._errors import BuildgenError
from buildgen._project.pyproject import Project, read_project
from buildgen._resolve.environment import allowed_versions
from buildgen._resolve.projects import PROJECT_FILES
from buildgen._workspace.files import Files
from buildgen._workspace.root import ROOT_MARKERS
from buildgen._workspace.tree import BUILD_NAMES

_RULES_PYTHON = "2.3.2"
_RULES_PYCROSS = "2.0.0-alpha.2"
_TOOLCHAINS = ("3.9", "3.10", "3.11", "3.12", "3.13", "3.14")
_HUB = "pip"  # rules_python reserves `pypi`
_PYCROSS_EXTENSIONS = {"poetry.lock": "poetry", "pdm.lock": "pdm", "pylock.toml": "pylock"}
_PLAIN_NAME = re.compile(r"[\w.-]+", re.ASCII)
_NEW_LOCK = "requirements_lock.txt"
_UV_EXPORT = f"uv export --all-groups --no-emit-workspace -o {_NEW_LOCK}"

_OPENING = """\
bazel_dep(name = "platforms", version = "1.0.0")
{pycross}bazel_dep(name = "rules_python", version = "{rules_python}")

python = use_extension("@rules_python//python/extensions:python.bzl", "python")
python.defaults(python_version = "{version}")
python.toolchain(python_version = "{version}")

"""
_PIP = """\
pip = use_extension("@rules_python//python/extensions:pip.bzl", "pip")
pip.parse(
    hub_name = "{hub}",
    python_version = "{version}",
    {attribute} = {lock},
)
use_repo(pip, "{hub}")
"""
_PYCROSS = """\
{tool} = use_extension("@rules_pycross//pycross/extensions:{tool}.bzl", "{tool}")
{tool}.workspace(
    name = "{hub}",
    lock_file = {lock},
)
{tool}.repo(
    dependency_groups = [
        "*",
        "transitive",
    ],
    workspace = "{hub}",
)
use_repo({tool}, "{hub}")
"""


def project_root(start: Path) -> Path:
    """The nearest folder with the files of a project, else `start`. It must be in no workspace."""
    folders = (start.resolve(), *start.resolve().parents)
    for marker in (folder / name for folder in folders for name in ROOT_MARKERS):
        if marker.is_file():
            raise BuildgenError(f"{marker} exists; run `buildgen init` without --module")
    return next((x for x in folders if any((x / y).is_file() for y in PROJECT_FILES)), folders[0])


def starting_files(root: Path) -> dict[str, bytes]:
    """MODULE.bazel, and the BUILD file that makes the lock file a label."""
    files = Files(str(root))
    try:
        project = read_project(
            files.text("pyproject.toml").encode(errors="replace"), "pyproject.toml"
        )
    except (ValueError, RecursionError) as error:
        raise BuildgenError(f"pyproject.toml: {error}") from error
    lock, version = _lock_file(root, files), _python_version(files, project)
    tool = _PYCROSS_EXTENSIONS.get(lock)
    text = (_OPENING + (_PYCROSS if tool else _PIP)).format(
        pycross=f'bazel_dep(name = "rules_pycross", version = "{_RULES_PYCROSS}")\n' * bool(tool),
        rules_python=_RULES_PYTHON,
        version=version,
        hub=_HUB,
        tool=tool,
        attribute="uv_lock" if lock == "uv.lock" else "requirements_lock",
        lock=json.dumps(f"//:{lock}"),
    )
    has_package = any((root / name).is_file() for name in BUILD_NAMES)
    package = {} if has_package else {BUILD_NAMES[0]: f"{MANAGED_MARK}\n".encode()}
    return {"MODULE.bazel": text.encode(), **package}


def _lock_file(root: Path, files: Files) -> str:
    """Of several requirements files, the one with pytest and with the most in it."""
    locks = [name for name in ("uv.lock", *_PYCROSS_EXTENSIONS) if (root / name).is_file()]
    if usable := [name for name in locks if not _unfitness(name, files.text(name))]:
        return usable[0]
    paths = [*root.glob("*requirements*.txt"), *root.glob("requirements*.lock")]
    names = sorted(x.name for x in paths if x.is_file() and _PLAIN_NAME.fullmatch(x.name))
    is_package = any((root / "requirements" / name).is_file() for name in BUILD_NAMES)
    inner = () if is_package else sorted(root.glob("requirements/*.txt"))
    others = [f"requirements/{x.name}" for x in inner if _PLAIN_NAME.fullmatch(x.name)]
    pins = {name: _pins(files.text(name)) for name in (*names, *others)}
    # Those in the folder are each for one purpose, such as the docs.
    if pinned := [x for x in pins if pins[x] and (x in names or "pytest" in pins[x])]:
        return max(pinned, key=lambda name: ("pytest" in pins[name], len(pins[name])))
    cause, command = f"there is no lock file in {root}", _locking_command(root, files, names)
    if locks and (unfit := _unfitness(locks[0], files.text(locks[0]))):
        cause, command = unfit
    raise BuildgenError(
        f"{cause}. Make a usable lock file with this, and run buildgen again:\n\n  {command}"
    )


def _unfitness(name: str, text: str) -> tuple[str, str] | None:
    """Why the rule set would fail on a lock file, and the command that makes one which it takes."""
    if name == "uv.lock" and re.search(
        r"^\[\[package\]\]\s+name = .*\s+source = ", text, re.MULTILINE
    ):
        return "rules_python reads no uv.lock of a project with a dynamic version", _UV_EXPORT
    if name == "poetry.lock" and re.search(r'^lock-version = "(1\.|2\.0)', text, re.MULTILINE):
        return (
            "rules_pycross needs a poetry.lock of version 2.1 or later",
            "poetry lock --regenerate",
        )
    return None


def _pins(text: str) -> list[str]:
    """Empty unless every requirement has one version. rules_python follows no `-r`."""
    lines = re.findall(r"^(?:[A-Za-z0-9]|-r|--requirement).*", text, re.MULTILINE)
    pins = [re.match(r"(\w[\w.-]*)(\[.*\])? *(==|@)", line) for line in lines]
    return [pin[1].lower() for pin in pins if pin] if all(pins) else []


def _locking_command(root: Path, files: Files, requirements: list[str]) -> str:
    text = files.text("pyproject.toml")
    has_pytest = re.search(r"""(^|["'])pytest\b(?![.-])""", text, re.MULTILINE)
    if "[tool.poetry" in text:
        return "poetry lock" if has_pytest else "poetry add --group dev --lock pytest"
    if re.search(r"^\[project\]", text, re.MULTILINE):
        command = "uv lock" if has_pytest else "uv add --dev --no-sync pytest"
        is_dynamic = re.search(r"""^dynamic *= *\[[^]]*["']version["']""", text, re.MULTILINE)
        return f"{command} && {_UV_EXPORT}" if is_dynamic else command
    others = [x for x in ("requirements.in", "setup.py", "setup.cfg") if (root / x).is_file()]
    inputs = " ".join([*others[:1], *(x for x in requirements if x != _NEW_LOCK), "-"])
    return f"echo pytest | uv pip compile --universal {inputs} -o {_NEW_LOCK}"


def _python_version(files: Files, project: Project) -> str:
    """That of `.python-version`, else the allowed one nearest to the Python that runs this."""
    pinned = re.match(r"\D*(3\.\d+)", files.text(".python-version"))
    if pinned and pinned[1] in _TOOLCHAINS:
        return pinned[1]
    allowed = allowed_versions(project.requires_python) or _TOOLCHAINS
    if not (usable := [version for version in _TOOLCHAINS if version in allowed]):
        raise BuildgenError(
            f"rules_python has no Python for requires-python {project.requires_python}"
        )
    return min(usable, key=lambda version: abs(int(version[2:]) - sys.version_info.minor))
