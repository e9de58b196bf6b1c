"""Runs real Bazel 7, as conda-forge ships it, with no network."""

import shutil
import subprocess
import tempfile
import venv
from contextlib import contextmanager
from pathlib import Path

import pytest

STAND_INS = Path(__file__).parents[2] / "testdata" / "bazel_standin"
REPLACED = {
    "rules_python": STAND_INS / "rules_python",
    "rules_java_builtin": STAND_INS / "rules_java",
    "remote_coverage_tools": STAND_INS / "coverage",
}


class Bazel:
    def __init__(self, program, workspace, state, repositories):
        # Tests run on an interpreter with no packages, so that an undeclared import fails.
        venv.create(state / "python", symlinks=True)
        path = f"{state}/python/bin:/usr/bin:/bin"
        (state / "bazelrc").write_text(_options(REPLACED | repositories, path))
        prefix = program.resolve().parents[1]
        self._workspace = workspace
        self._environment = {"PATH": path, "HOME": str(state), "USER": "test"}
        self._command = [
            program,
            *(f"--no{place}_rc" for place in ("system", "home", "workspace")),
            f"--bazelrc={state}/bazelrc",
            f"--output_user_root={state}/out",
            f"--install_base={next(p for p in prefix.glob('share/bazel/install/*') if p.is_dir())}",
            f"--server_javabase={prefix}/lib/jvm",
            "--host_jvm_args=-Djava.net.preferIPv4Stack=true",
            "--host_jvm_args=-XX:TieredStopAtLevel=1",  # Short runs never repay full optimisation.
            "--max_idle_secs=300",
        ]

    def run(self, *args):
        """The finished process, with `returncode`, and `stdout` and `stderr` as text."""
        return subprocess.run(
            [*self._command, *args],
            cwd=self._workspace,
            env=self._environment,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=1200,
        )


@contextmanager
def offline_bazel(workspace, **repositories):
    """A Bazel for a workspace, whose server and outputs are gone afterwards.

    Bzlmod is off, so the workspace gets an empty WORKSPACE file if it has none. Each keyword
    makes a folder a repository, as in `pypi=folder`.
    """
    program = shutil.which("bazel-real")
    if program is None:
        pytest.skip("bazel-real is not on PATH")
    if not (workspace / "WORKSPACE.bazel").exists():
        (workspace / "WORKSPACE").touch()
    with tempfile.TemporaryDirectory(prefix="bazel") as state:
        bazel = Bazel(Path(program), workspace, Path(state).resolve(), repositories)
        try:
            yield bazel
        finally:
            bazel.run("shutdown")


def _options(repositories, path):
    everywhere = [
        "--noenable_bzlmod",
        "--experimental_repository_disable_download",
        "--repo_env=BAZEL_DO_NOT_DETECT_CPP_TOOLCHAIN=1",
        *(f"--override_repository={name}={folder}" for name, folder in repositories.items()),
    ]
    building = [
        "--extra_toolchains=@rules_python//:cc",
        "--experimental_convenience_symlinks=ignore",
        "--noincompatible_sandbox_hermetic_tmp",  # The interpreter and workspace are in there.
        "--test_output=errors",
        f"--test_env=PATH={path}",
    ]
    lines = [f"common '{flag}'" for flag in everywhere] + [f"build '{flag}'" for flag in building]
    return "\n".join(lines) + "\n"
