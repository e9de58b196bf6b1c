"""What `lint-imports` cannot check of the source's layout."""

import ast
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): ast.parse(path.read_bytes())
    for path in (ROOT / "buildgen").rglob("*.py")
}


def folder(module):
    return module.rpartition(".")[0]


def test_a_class_that_crosses_a_folder_says_what_it_is():
    crossing = {
        (node.module, alias.name)
        for module, tree in MODULES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and folder(node.module) != folder(module)
        for alias in node.names
    }
    docstrings = {
        (module, node.name): ast.get_docstring(node)
        for module, tree in MODULES.items()
        for node in tree.body
        if isinstance(node, ast.ClassDef) and (module, node.name) in crossing
    }
    assert len(docstrings) > 50
    assert [name for name, text in docstrings.items() if not text] == []


def test_every_folder_is_in_the_wheel():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    assert set(map(folder, MODULES)) <= set(settings["packages"])
