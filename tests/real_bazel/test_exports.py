"""A file that buildgen puts in `data` is one that Bazel lets the target see."""

import pytest
from support.workspace import build_file, rule

POLICY = {"buildgen.toml": "add_data = true\n"}
READS = "from pathlib import Path\n(Path(__file__).parents[1] / 'rates' / 'a.json').read_text()\n"


@pytest.mark.parametrize(("files", "data"), [('["a.json"]', ["//rates:a.json"]), ("NAMES", [])])
def test_an_export_with_an_empty_visibility_is_private(workspace, bazel, files, data):
    export = f'NAMES = ["a.json"]\n\nexports_files({files}, visibility = [])\n'
    workspace.write(POLICY | {"rates/BUILD": export, "rates/a.json": ""})
    workspace.write({"shop/BUILD": build_file(rule("m_test", kind="py_test"))})
    workspace.write({"shop/m_test.py": READS}).run("sync")
    assert workspace.attr("//shop:m_test", "data") == data
    analysis = bazel.run("build", "--nobuild", "//...")
    assert analysis.returncode == 0, analysis.stderr


def test_a_private_export_serves_its_own_package(workspace, bazel):
    export = 'exports_files(glob(["*.json"]), visibility = [])\n'
    workspace.write({"rates/BUILD": build_file(export, rule("m")), "rates/a.json": ""})
    workspace.write(POLICY | {"rates/m.py": READS}).sync()
    assert workspace.attr("//rates:m", "data") == ["a.json"]
    analysis = bazel.run("build", "--nobuild", "//...")
    assert analysis.returncode == 0, analysis.stderr
