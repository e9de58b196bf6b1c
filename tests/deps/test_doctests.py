"""An import in an example counts as far as the example may be run."""

import pytest
from support.workspace import build_file, rule

EXAMPLE = '''"""
>>> from aid import (
...     thing)
>>> import gone
"""
'''
RUNNER = "import doctest\nimport lib\ndoctest.testmod(lib)\n"


def project(workspace, text, *rules, **files):
    sources = {f"{name}.py": content for name, content in files.items()}
    sources |= {"lib.py": text, "aid.py": "thing = 1\n"}
    workspace.write({"BUILD": build_file(rule("aid"), *rules), **sources}).sync()
    return workspace.deps("//:lib"), workspace.codes()


@pytest.mark.parametrize(
    ("text", "attrs", "expected"),
    [
        (EXAMPLE + "import doctest\ndoctest.testmod()", {}, [":aid"]),
        (EXAMPLE + "from doctest import testmod\ntestmod(verbose=True)", {}, [":aid"]),
        (EXAMPLE, {"kind": "py_test", "args": ["--doctest-modules"]}, [":aid"]),
        (EXAMPLE + "import doctest\ndoctest.testmod(other)", {}, []),
        ('""">>> import aid  # doctest: +SKIP"""\nimport doctest\ndoctest.testmod()', {}, []),
        (EXAMPLE, {}, []),
    ],
)
def test_a_target_that_runs_its_examples_gets_their_deps(workspace, text, attrs, expected):
    assert project(workspace, text, rule("lib", **attrs)) == (expected, [])


def test_examples_that_nothing_runs_keep_no_dep(workspace):
    assert project(workspace, EXAMPLE, rule("lib", ":aid")) == ([], [])


def test_examples_that_a_dependent_may_run_keep_their_dep(workspace):
    rules = rule("lib", ":aid"), rule("run", kind="py_test")
    assert project(workspace, EXAMPLE, *rules, run=RUNNER) == ([":aid"], [])
    assert (
        "a doctest that may be run imports it: see lib.py:2"
        in workspace.run("explain", "//:lib").stdout
    )


def test_a_runner_elsewhere_makes_the_dep_unsure(workspace):
    rules = rule("lib", ":aid"), rule("run", kind="py_test")
    assert project(workspace, EXAMPLE, *rules, run="import doctest") == ([":aid"], ["unsure-dep"])


def test_a_runner_keeps_the_libraries_with_examples_and_what_those_import(workspace):
    run = rule("run", ":aid", ":lib", ":other", kind="py_test")
    workspace.write({"pytest.ini": "[pytest]\naddopts = --doctest-modules\n"})
    project(workspace, EXAMPLE, rule("lib"), rule("other"), run, run="X = 1", other="X = 1")
    assert workspace.deps("//:run") == [":aid", ":lib"]


def test_examples_in_a_text_file(workspace):
    workspace.write({"guide.md": ">>> import aid\n"})
    lib = rule("lib", ":aid", kind="py_test", data=["guide.md"])
    assert project(workspace, "import doctest\ndoctest.testfile('guide.md')", lib) == ([":aid"], [])
