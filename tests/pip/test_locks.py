import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import convert

from buildgen._pip.locks import Lock, parse_lock

COMPILED = b"""\
# Made by pip-compile
--index-url https://index.example/simple
-c constraints.txt
-r ../base.txt

PyYAML==6.0.2 \\
    --hash=sha256:00 \\
    --hash=sha256:11
    # via -r requirements.in
celery[redis,auth]==5.4.0 ; python_version >= "3.9" \\
    --hash=sha256:22
"""
UV = b"""\
version = 1

[[package]]
name = "shop"
source = { editable = "." }

[[package]]
name = "tools"
source = { virtual = "tools" }

[[package]]
name = "typing-extensions"
source = { registry = "https://index.example/simple" }
"""
PYLOCK = b"""\
lock-version = "1.0"

[[packages]]
name = "shop"
directory = { path = ".", editable = true }

[[packages]]
name = "typing-extensions"
"""


@pytest.mark.parametrize(
    "data",
    [
        COMPILED,
        b"\xef\xbb\xbf" + COMPILED,
        COMPILED.replace(b"\n", b"\r\n"),
        COMPILED.replace(b"\n", b" \n"),
        COMPILED.rstrip(),
        COMPILED.rstrip() + b" \\",
        b"# caf\xe9 \\\n" + COMPILED,
    ],
)
def test_compiled_requirements(data):
    markers = (("celery", '(python_version >= "3.9")'),)
    expected = Lock(("celery", "pyyaml"), ("base.txt",), markers=markers)
    assert parse_lock("deps/lock.txt", data) == expected


@pytest.mark.parametrize(
    "line",
    [
        "My.Lib",
        "my-lib>=1,<2  # why",
        "my-lib (>=1) ; os_name == 'nt'",
        "my-lib==1!2.0+cpu --hash=sha256:00",
        "my-lib[a] @ https://files.example/other-1.0-py3-none-any.whl#sha256=00",
        "my-lib@git+ssh://git@git.example/other.git@main",
        "my-lib @ ../other",
        "-e git+https://git.example/other.git@v1#egg=my-lib&subdirectory=src",
        "--editable=./other#egg=my_lib-1.0",
        "./wheels/my_lib-1.0-py3-none-any.whl[a] ; os_name == 'nt'",
        "my_lib-1.0-py3-none-any.whl",
        "wheels\\my_lib-1.0-py3-none-any.whl",
        "https://files.example/my_lib-1.0%2Bcpu-py3-none-any.whl?x=1",
        "https://files.example/my_lib-1.0-py3-none-any.whl#sha256=00 --hash=sha256:00",
    ],
)
def test_ways_to_name_a_distribution(line):
    assert parse_lock("lock.txt", line.encode())._replace(markers=()) == Lock(("my_lib",))


@pytest.mark.parametrize(
    "line",
    [
        "my-lib[a,b] @ https://files.example/other.zip#sha256=00 ; os_name == 'nt' --hash=a:00",
        "My.Lib @ git+https://git.example/other.git@v1#egg=other ; os_name == 'nt'",
        "my_lib @ file:///wheels/my_lib-1.0-py3-none-any.whl ; os_name == 'nt' \\\n --hash=a:00",
        "my-lib @ ./wheels/my_lib-1.0-py3-none-any.whl; os_name == 'nt'",
    ],
)
def test_rules_python_takes_the_name_before_a_url(line):
    expected = Lock(("my_lib",), markers=(("my_lib", "(os_name == 'nt')"),))
    assert parse_lock("lock.txt", line.encode(), needs_name_first=True) == expected


@pytest.mark.parametrize(
    "line",
    [
        "git+https://git.example/other.git#egg=secret",
        "./secret-1.0-py3-none-any.whl[a] ; os_name == 'nt'",
        "secret-1.0-py3-none-any.whl",
        "https://files.example/secret-1.0-py3-none-any.whl --hash=sha256:00",
        "secret@https://files.example/other.zip",
    ],
)
def test_rules_python_takes_a_name_from_nowhere_else(line):
    lock = parse_lock("lock.txt", f"a==1\n{line}".encode(), needs_name_first=True)
    [(number, reason)] = lock.problems
    assert (lock.distributions, number) == (("a",), 2)
    assert "NAME @ URL" in reason
    assert "secret" not in reason


@pytest.mark.parametrize("line", ["-e git+https://git.example/a.git#egg=a", "-e ./a", "--pre"])
def test_rules_python_makes_no_wheel_of_an_option(line):
    assert parse_lock("lock.txt", line.encode(), needs_name_first=True) == Lock()


@pytest.mark.parametrize(
    "line", ["", "-e .", "-e .[test]", "libs/shop", "-e file:///shop", "--pre"]
)
def test_lines_that_add_nothing(line):
    assert parse_lock("lock.txt", line.encode()) == Lock()


@pytest.mark.parametrize("line", ["-r b.txt", "-rb.txt", "--requirement=./b.txt", '-r "b.txt"'])
def test_includes_are_relative_to_the_file(line):
    assert parse_lock("deps/a.txt", line.encode()).includes == ("deps/b.txt",)


@pytest.mark.parametrize(
    "line",
    [
        "-r",
        "-r ../secret.txt",
        "-r /secret.txt",
        "-r https://me:secret@files.example/a.txt",
        "git+https://me:secret@git.example/a.git",
        "secret.whl",
        "https://files.example/archive/secret-1.0.tar.gz",
        "./secret-1.0.zip",
        "two secret words",
        "- secret",
        "secret==",
    ],
)
def test_a_bad_line_is_located_and_not_quoted(line):
    lock = parse_lock("lock.txt", f"a==1 \\\n --hash=x\n{line}\nb==2".encode())
    [(number, reason)] = lock.problems
    assert (lock.distributions, lock.includes, number) == (("a", "b"), (), 3)
    assert "secret" not in reason


@pytest.mark.parametrize(
    ("path", "data"), [("a/uv.lock", UV), ("pylock.toml", PYLOCK), ("pylock.dev.toml", PYLOCK)]
)
def test_toml_locks_leave_out_the_project(path, data):
    assert parse_lock(path, data) == Lock(("typing_extensions",))
    assert parse_lock(path, b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")) == parse_lock(
        path, data
    )


@pytest.mark.parametrize(
    ("path", "data", "line", "reason"),
    [
        ("lock.txt", b"a==1\n<<<<<<< HEAD\nb==1\n=======\nb==2\n>>>>>>> x\n", 2, "conflict"),
        ("uv.lock", b"version = 1\n<<<<<<< HEAD\n", 2, "conflict"),
        ("lock.txt", "a==1".encode("utf-16"), 1, "is in UTF-16"),
        ("uv.lock", b"version = 1\nname = = 2\n", 2, "TOML"),
        ("uv.lock", b"version = 1\npackage = 3", 1, "name"),
        ("uv.lock", b"version = 1\n[[package]]\nname = 'a\"b'", 1, "name"),
        ("pyproject.toml", b"[project]", 1, "not a lock file"),
        pytest.param("uv.lock", b"a = " + b"[" * 10_000, 1, "", id="nesting"),
    ],
)
def test_broken_files(path, data, line, reason):
    [problem] = parse_lock(path, data).problems
    assert problem[0] == line
    assert reason in problem[1]


PIECES = [*"a1-=@;#[]()\\\n ./:'é\0", "-r", "-e ", ".whl", ".zip", "#egg=", "://", "version="]


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.sampled_from(["a.txt", "uv.lock"]), st.lists(st.sampled_from(PIECES)))
def test_any_text_gives_a_lock_that_survives_json(path, pieces):
    lock = parse_lock(path, "".join(pieces).encode())
    assert convert(json.loads(json.dumps(lock)), Lock) == lock


def test_pinned_lines_load_no_heavy_library():
    code = (
        "import sys, buildgen._pip.manifest, buildgen._pip.metadata, buildgen._pip.locks as locks\n"
        f"locks.parse_lock('lock.txt', {COMPILED!r})\n"
        "print(sorted({'packaging', 'yaml', 'tomllib'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
