"""Small projects that pytest runs."""

from support.hub import hub

GUARD = 'if __name__ == "__main__":\n    raise SystemExit(pytest.main([__file__]))\n'
UNITTEST_GUARD = 'if __name__ == "__main__":\n    unittest.main()\n'
DROPPING_GUARD = 'if __name__ == "__main__":\n    pytest.main([__file__])\n'
TEST = "def test_it():\n    assert True\n"
CASE = "import unittest\nclass It(unittest.TestCase):\n    def test_it(self): pass\n"
RUNNER = "//tools:pytest_main.py"
OUTSIDE = 'load("@testing//:defs.bzl", "house_test")\n'
PROJECT = '[project]\nname = "shop"\nversion = "1.2"\n'


def project(*wheels, pyproject=""):
    """With pytest in its lock file."""
    return hub("pytest", *wheels) | {"pyproject.toml": PROJECT + pyproject}


def options(text):
    return f"[tool.pytest.ini_options]\n{text}\n"


def py_tests(workspace, package):
    return sorted(x for x, rule in workspace.rules(package).items() if rule["kind"] == "py_test")


def runner_attrs(workspace, package, name):
    test = workspace.rules(package)[name]
    return {key: test[key] for key in test.keys() - {"name", "deps"}}
