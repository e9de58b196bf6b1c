"""Architecture rules, and imports of test code."""

import pytest
from support.workspace import build_file, rule

CODE = "x = 1\n"
UPWARDS = {"core/a.py": "import app.b\n", "app/b.py": CODE}


def forbid(*exceptions, head=""):
    text = '[[forbid]]\nfrom = "//core/..."\nto = "//app/..."\nreason = "core stays reusable"\n'
    return {"buildgen.toml": f"{head}{text}except = {list(exceptions)}\n"}


def test_a_forbidden_import_gets_no_dep_and_gives_the_reason(workspace):
    result = workspace.write(UPWARDS | forbid()).sync(status=1)
    assert "core stays reusable" in result.stdout
    assert workspace.codes() == ["forbidden-import"]
    assert workspace.deps("//core:a") == []


def test_a_dep_that_is_there_already_is_reported_and_stays(workspace):
    workspace.write(UPWARDS).sync()
    workspace.write(forbid()).sync(status=1)
    assert workspace.codes() == ["forbidden-import"]
    assert workspace.deps("//core:a") == ["//app:b"]


@pytest.mark.parametrize("exception", ["//core:a", "//core/... -> //app:b"])
def test_an_exception_holds_until_no_import_needs_it(workspace, exception):
    workspace.write(UPWARDS | forbid(exception)).sync()
    assert workspace.deps("//core:a") == ["//app:b"]
    workspace.write({"core/a.py": CODE}).sync(status=1)
    (finding,) = workspace.findings()
    assert finding["code"] == "stale-exception"
    assert (finding["path"], finding["line"]) == ("buildgen.toml", 5)


def test_a_cycle_does_not_hide_a_forbidden_import(workspace):
    workspace.write(UPWARDS | forbid() | {"app/b.py": "import core.a\n"}).sync(status=1)
    assert workspace.codes() == ["forbidden-import"]
    assert workspace.deps("//app:b") == ["//core:a"]


def test_an_exception_inside_a_cycle_is_not_stale(workspace):
    files = UPWARDS | {"app/b.py": "import core.a\n"}
    workspace.write(files | forbid("//core:a -> //app:b")).sync()
    assert workspace.attr("//app:b", "srcs") == ["b.py", "//core:a.py"]


def test_a_transitive_dep_does_not_excuse_an_import(workspace):
    files = {
        "core/BUILD": build_file(rule("a", "//mid:m")),
        "mid/BUILD": build_file(rule("m", "//app:b")),
        "app/BUILD": build_file(rule("b")),
        "mid/m.py": "import app.b\n",
    }
    workspace.write(UPWARDS | files | forbid(head="strict_deps = false\n"))
    assert workspace.codes() == ["forbidden-import"]


@pytest.mark.parametrize(
    "build",
    [
        build_file(rule("b", testonly=True)),
        build_file(rule("b")).replace("package(", "package(default_testonly = True, "),
    ],
)
def test_only_test_code_may_import_testonly_code(workspace, build):
    workspace.write(UPWARDS | {"app/BUILD": build, "core/a_test.py": "import app.b\n"})
    workspace.sync(status=1)
    assert workspace.codes() == ["testonly-import"]
    assert workspace.deps("//core:a") == []
    assert workspace.deps("//core:a_test") == ["//app:b"]
