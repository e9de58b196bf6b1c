"""The directives that say where BUILD files are written, and what they are called."""

import pytest
from support.gazelle import CODE, build_files, directives, srcs, synced
from support.hub import hub
from support.pytest_projects import TEST
from support.repository import code

UPDATE_ONLY, CREATE = "generation_mode update_only", "generation_mode create_and_update"


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("file", {"x": ["x.py"], "y": ["b/y.py"]}),
        ("package", {"a": ["b/y.py", "x.py"]}),
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_update_only_gives_files_to_the_package_above(workspace, mode, expected, step):
    files = {"a/BUILD": "", "a/x.py": CODE, "a/b/y.py": CODE}
    synced(workspace, files, *[UPDATE_ONLY, f"python_generation_mode {mode}"][::step])
    assert build_files(workspace) == ["BUILD", "a/BUILD"]
    assert srcs(workspace, "a") == expected


def test_update_only_is_inherited_until_it_is_reset(workspace):
    files = dict.fromkeys(("a/b/x.py", "c/d/x.py", "e/f/x.py"), CODE)
    files["a/BUILD"] = directives("python_generation_mode file")
    files["c/BUILD"] = directives(CREATE)
    files["e/BUILD"] = directives("python_generation_mode project", CREATE)
    synced(workspace, files, UPDATE_ONLY)
    assert build_files(workspace) == ["BUILD", "a/BUILD", "c/BUILD", "c/d/BUILD", "e/BUILD"]


def test_update_only_gives_no_package_to_a_runner_or_a_proto(workspace):
    files = {"a/x_test.py": "import p.m_pb2\n" + TEST, "p/m.proto": ""}
    synced(workspace, hub("pytest") | files, UPDATE_ONLY)
    assert build_files(workspace) == ["BUILD"]
    assert {"x_test", "m_py_pb2"} <= workspace.rules().keys()


def test_update_only_gives_no_package_to_a_moved_file(repository):
    files = {"a/BUILD": "", "a/x.py": code("x"), "a/y.py": code("y")}
    files["BUILD"] = directives(UPDATE_ONLY, "python_generation_mode file")
    repository.commit(files).sync()
    repository.commit().move("a/x.py", "a/b/x.py").sync()
    assert build_files(repository) == ["BUILD", "a/BUILD"]
    assert srcs(repository, "a")["x"] == ["b/x.py"]


def test_policy_overrides_update_only(workspace):
    files = {"a/buildgen.toml": "generate.new_packages = true\n", "a/x.py": CODE}
    synced(workspace, files, UPDATE_ONLY)
    assert build_files(workspace) == ["BUILD", "a/BUILD"]


def test_new_build_files_take_the_first_name(workspace):
    files = {"a/x.py": CODE, "b/BUILD": directives("build_file_name BUILD"), "b/c/x.py": CODE}
    synced(workspace, files, "build_file_name BUILD.bazel,BUILD")
    assert build_files(workspace) == ["BUILD", "a/BUILD.bazel", "b/BUILD", "b/c/BUILD"]


def test_lang_may_keep_gazelle_to_go_while_buildgen_keeps_python(workspace):
    synced(workspace, {"a/x.py": CODE}, "lang go,proto")
    assert "a/BUILD" in build_files(workspace)
