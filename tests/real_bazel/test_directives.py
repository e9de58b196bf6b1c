"""Bazel runs what Gazelle's directives make a sync write."""

from support.gazelle import directives

INIT = "from a import x\nVALUE = x.VALUE\n"
RUN_ALL = """
    import os, sys, unittest
    suite = unittest.defaultTestLoader.discover(os.path.dirname(__file__), "*_test.py")
    result = unittest.TextTestRunner().run(suite)
    sys.exit(not result.wasSuccessful() or result.testsRun != 2)
"""
CASE = """
    import unittest, a.y
    class It(unittest.TestCase):
        def test_it(self):
            assert a.VALUE == 1
"""


def test_an_included_init_and_a_shared_test(workspace, bazel):
    per_file = "python_generation_mode file", "python_generation_mode_per_file_include_init true"
    files = {"BUILD": directives("generation_mode update_only"), "a/BUILD": directives(*per_file)}
    files |= {"a/__init__.py": INIT, "a/x.py": "VALUE = 1\n", "a/y.py": "y = 1\n"}
    files |= {"t/BUILD": "", "t/__test__.py": RUN_ALL, "t/v_test.py": CASE, "t/w_test.py": CASE}
    workspace.write(files).sync()
    assert list(workspace.rules("t")) == ["t_test"]
    result = bazel.run("test", "//...")
    assert result.returncode == 0, result.stdout + result.stderr
