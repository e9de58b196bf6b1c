"""Past a limit comes a refusal that names the file, within 1 GB and a bounded amount of work."""

import os
import resource

import pytest
from support.trust import APP_SYNCED, DRIFTED, run
from support.workspace import build_file, rule

from buildgen._workspace.files import MAX_FILE_BYTES

CAPS = {resource.RLIMIT_AS: 2**30, resource.RLIMIT_CPU: 60}  # the second ends a runaway
NESTED = "[" * 10_000 + "]" * 10_000

STARLARK = {
    "long_string": 'X = "x" * 10000000000',
    "long_list": "X = [0] * 10000000000",
    "power": 'X = "x" * 10**10',
    "long_range": "X = [n for n in range(1000000000)]",
    "brackets": f"X = {NESTED}",
    "doubling": 'X = "x"\n' + "X = X + X\n" * 64,
    "squaring": "X = 3\n" + "X = X * X\n" * 64,
    "long_sum": "X = " + "+".join("1" * 100_000),
}
PYTHON = {
    "brackets": f"X = {NESTED}",
    "indents": "".join(f"{' ' * depth}if X:\n" for depth in range(1000)) + " " * 1000 + "import os",
    "signs": "X = " + "-" * 100_000 + "1",
    "open_strings": "'''\"\"\"f'{" * 50_001 + "\nimport os",
}


def capped_sync(workspace):
    """The findings that are left."""
    assert run(workspace, "sync", limits=CAPS).returncode == 1
    assert workspace.read("app/BUILD") == APP_SYNCED
    return {finding["path"]: finding for finding in workspace.findings()}


def test_build_files(workspace):
    workspace.write(DRIFTED)
    for name, code in STARLARK.items():
        build = f"{code}\n" + build_file(rule("a").replace('.py"]', '.py"] + X'))
        workspace.write({f"{name}/BUILD": build, f"{name}/a.py": "import lib.old"})
    codes = {path: finding["code"] for path, finding in capped_sync(workspace).items()}
    assert codes == {f"{name}/BUILD": "bad-build-file" for name in STARLARK}


def test_sources(workspace):
    build = build_file(*(rule(name, "//lib:old") for name in PYTHON))
    workspace.write(DRIFTED | {f"odd/{name}.py": code for name, code in PYTHON.items()})
    workspace.write({"odd/BUILD": build})
    codes = {path: finding["code"] for path, finding in capped_sync(workspace).items()}
    assert codes == {f"odd/{name}.py": "bad-source" for name in PYTHON}
    assert workspace.read("odd/BUILD") == build


def test_files_that_are_too_large_are_not_read(workspace):
    workspace.write(DRIFTED | {"big/BUILD": "", "huge.py": ""})
    for name in ("big/BUILD", "huge.py"):
        os.truncate(workspace.root / name, 40 * MAX_FILE_BYTES)  # sparse, so it takes no room
    findings = capped_sync(workspace)
    assert findings.keys() == {"big/BUILD", "huge.py"}
    assert all("limit of 50,000,000 bytes" in finding["message"] for finding in findings.values())


def test_an_import_of_a_very_long_name(workspace):
    workspace.write(DRIFTED | {"long.py": "import " + ".".join("a" * 50_000)})
    assert "long.py" in capped_sync(workspace)


@pytest.mark.parametrize(
    "policy", [f"exclude = {NESTED}", *(f"[{'.'.join(['subtree.a'] * n)}]" for n in (300, 500))]
)
def test_a_deeply_nested_policy(workspace, policy):
    result = run(workspace.write({"buildgen.toml": policy}), "check", limits=CAPS)
    assert result.returncode == 2
    assert result.stderr.startswith("buildgen: buildgen.toml: ")


def test_a_policy_that_extends_the_same_files_over_and_over(workspace):
    for level in range(8):
        names = [f"p{level + 1}_{number}.toml" for number in range(12)] if level < 7 else []
        workspace.write({f"p{level}_{n}.toml": f"extends = {names}" for n in range(12)})
    workspace.write({"buildgen.toml": 'extends = ["p0_0.toml"]'})
    result = run(workspace, "check", limits=CAPS | {resource.RLIMIT_CPU: 10})
    assert result.returncode == 2
    assert "extends: more than" in result.stderr


def test_patterns_with_many_wildcards(workspace):
    pattern = "*a" * 20 + "*b"
    workspace.write({"a" * 100 + ".py": "A = 1", ".gitignore": pattern})
    workspace.write({"BUILD": f'filegroup(name = "f", srcs = glob(["{pattern}"]))'})
    assert run(workspace, "sync", limits=CAPS | {resource.RLIMIT_CPU: 10}).returncode == 0


def test_running_out_of_memory_is_a_message(workspace):
    prelude = "import buildgen._facts.survey as s; s.walk = lambda *_: bytes(2**31)"
    result = run(workspace, "check", prelude=prelude, limits=CAPS)
    assert (result.returncode, result.stderr) == (2, "buildgen: out of memory\n")
