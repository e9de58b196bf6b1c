"""The files that a source reads go in `data`."""

import pytest
from support.pytest_projects import TEST, project, py_tests
from support.workspace import build_file, rule

IMPORTS = "import os, pkgutil, importlib.resources as res\nfrom pathlib import Path\n"
FILES = {"shop/a.json": "", "shop/m.json": "", "shop/b.txt": "", "shop/data/c.json": ""}
FILES |= {"shop/data/deep/d.txt": ""}


def hand_written(text, *rules, **attrs):
    build = build_file(rule("m", **attrs), *rules)
    return FILES | {"shop/BUILD": build, "shop/m.py": IMPORTS + text}


def globbed(workspace, package, name):
    return workspace.rules(package)[name]["srcs"]


@pytest.mark.parametrize(
    ("text", "file"),
    [
        ("open(os.path.join(os.path.dirname(os.path.abspath(__file__)), 'a.json'))", "a.json"),
        ("HERE = Path(__file__).resolve().parent\nopen(HERE / 'a.json')", "a.json"),
        ("Path(__file__).parents[1].joinpath('shop', 'a.json').read_text()", "a.json"),
        ("Path(__file__).with_name('a.json').read_text()", "a.json"),
        ("Path(__file__).with_suffix('.json').read_text()", "m.json"),
        ("open(os.path.splitext(__file__)[0] + '.json')", "m.json"),
        ("open(f'{os.path.dirname(__file__)}/data/c.json')", "data/c.json"),
        ("class A:\n  d = Path(__file__).parent\n  def f(self): open(self.d / 'a.json')", "a.json"),
        ("SCHEMA = Path(__file__).parent / 'a.json'", "a.json"),
        ("res.files(__package__).joinpath('a.json').read_text()", "a.json"),
        ("(res.files('shop.data') / 'c.json').read_text()", "data/c.json"),
        ("res.read_text('shop', 'a.json')", "a.json"),
        ("pkgutil.get_data(__name__, 'data/c.json')", "data/c.json"),
    ],
)
def test_a_file_that_is_named(workspace, text, file):
    assert "missing-data" in workspace.write(hand_written(text)).sync().stdout
    assert workspace.attr("//shop:m", "data") == [file]


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("os.listdir(Path(__file__).parent / 'data')", "data/**"),
        ("def f(x): open(Path(__file__).parent / 'data' / x)", "data/**"),
        ("def f(x): open(os.path.dirname(__file__) + '/data/%s.json' % x)", "data/**/*.json"),
        ("list(Path(__file__).parent.glob('*.json'))", "*.json"),
        ("list(Path(__file__).parent.joinpath('data').rglob('*.txt'))", "data/**/*.txt"),
    ],
)
def test_a_folder_comes_through_a_filegroup(workspace, text, pattern):
    workspace.write(hand_written(text)).sync()
    [group] = workspace.attr("//shop:m", "data")
    assert globbed(workspace, "shop", group[1:]) == f"glob(['{pattern}'], allow_empty=True)"
    assert workspace.write({"shop/data/new.json": ""}).codes() == []


@pytest.mark.parametrize(
    "text",
    [
        "open(Path(__file__).parent / 'absent.json')",
        "open(Path(__file__).parent / 'a.json', 'w')",
        "(Path(__file__).parent / 'a.json').write_text('')",
        "os.remove(Path(__file__).parent / 'a.json')",
        "open(Path(__file__).parent / 'a.json')  # buildgen: ignore",
        "def f(x): open(Path(__file__).parent / x)",
        "import sys\nsys.path.append(os.path.join(os.path.dirname(__file__), 'data'))",
        "open(Path(__file__).parents[1] / 'MODULE.bazel')",
        "open(Path(__file__).parents[9] / 'a.json')",
        "open('shop/a.json')",
    ],
)
def test_a_hand_written_target_gets_only_what_is_proven(workspace, text):
    assert workspace.write(hand_written(text)).codes() == []


READS = "open(Path(__file__).parent / 'data' / 'c.json')"


@pytest.mark.parametrize(
    ("attrs", "other"),
    [
        ({"data": ["data"]}, ""),
        ({"data": [":all_data"]}, 'filegroup(name = "all_data", srcs = glob(["data/**"]))'),
        ({"data": [":packed"]}, 'genrule(name = "packed", outs = ["x"], cmd = "")'),
        ({"deps": [":holder"]}, rule("holder", srcs=[], data=["data/c.json"])),
    ],
)
def test_what_a_hand_written_target_may_have_already_is_not_added(workspace, attrs, other):
    assert workspace.write(hand_written(READS, other, **attrs)).codes() == []


def test_hand_written_data_is_never_removed(workspace):
    workspace.write(hand_written(READS, data=["b.txt"])).sync()
    workspace.write({"shop/m.py": "x = 1", "shop/b.txt": None}).sync()
    assert workspace.attr("//shop:m", "data") == ["b.txt", "data/c.json"]


def test_a_macro_that_takes_no_data_is_given_none(workspace):
    macro = "def lib(name, srcs):\n    native.py_library(name = name, srcs = srcs)"
    build = 'load(":m.bzl", "lib")\n' + rule("m", kind="lib")
    before = workspace.write(hand_written(READS) | {"shop/BUILD": build, "shop/m.bzl": macro})
    assert "data" not in before.run("sync", "--diff").stdout


def test_a_file_of_another_package_is_exported_to_its_reader_alone(workspace):
    workspace.write(hand_written(READS) | {"shop/data/BUILD": ""}).sync()
    assert workspace.attr("//shop:m", "data") == ["//shop/data:c.json"]
    assert 'visibility = ["//shop:__pkg__"]' in workspace.read("shop/data/BUILD")


def test_a_filegroup_that_people_wrote_is_used(workspace):
    group = rule("files", kind="filegroup", srcs=["c.json"])
    workspace.write(hand_written(READS) | {"shop/data/BUILD": build_file(group)}).sync()
    assert workspace.attr("//shop:m", "data") == ["//shop/data:files"]


def reader(text):
    return project() | {"t/test_a.py": f"{IMPORTS}{text}\n{TEST}"}


def test_a_new_package_does_not_cut_a_folder_off(workspace):
    files = {"t/cases/a.txt": "", "t/cases/bad.py": "import absent(", "t/cases/x/test_b.py": TEST}
    files["t/cases/x/b.txt"] = ""
    workspace.write(reader("os.walk(Path(__file__).parent / 'cases')") | files).sync()
    assert workspace.attr("//t:test_a", "data") == [":cases_files", "//t/cases/x:x_files"]
    assert workspace.attr("//t/cases/x:x_files", "visibility") == ["//t:__pkg__"]
    assert not (workspace.root / "t/cases/BUILD.bazel").exists()
    workspace.write({"t/cases/BUILD": ""}).sync()
    assert workspace.attr("//t:test_a", "data") == ["//t/cases:cases_files", "//t/cases/x:x_files"]


@pytest.mark.parametrize(
    ("text", "data"),
    [
        ("open('README.md')", ["//:README.md"]),
        ("from t.paths import ROOT\nopen(ROOT / 'docs' / 'a.md')", ["//:docs/a.md"]),
        ("load('sample.json')", ["sample.json"]),
        ("def f(tmp_path): tmp_path / 'README.md'", []),
    ],
)
def test_a_managed_test_gets_the_files_that_its_strings_name(workspace, text, data):
    files = {"README.md": "", "docs/a.md": "", "t/sample.json": ""}
    files["t/paths.py"] = f"{IMPORTS}ROOT = Path(__file__).parents[1]"
    workspace.write(reader(text) | files).sync()
    assert workspace.attr("//t:test_a", "data") == data


def test_managed_data_goes_with_its_files(workspace):
    text = "open('README.md')\nos.listdir(Path(__file__).parent / 'cases')"
    workspace.write(reader(text) | {"README.md": "", "t/cases/a.txt": ""}).sync()
    workspace.write({"README.md": None, "t/cases/a.txt": None}).sync()
    assert list(workspace.rules("t")) == ["test_a"]
    assert workspace.attr("//t:test_a", "data") == []
    assert "README" not in workspace.read("BUILD.bazel")


def test_data_that_sync_added_does_not_stop_a_merge(workspace):
    reads = IMPORTS + "open(Path(__file__).with_suffix('.json'))\n"
    workspace.write({"p/a.py": reads, "p/b.py": reads, "p/a.json": "", "p/b.json": ""}).sync()
    workspace.write({"p/a.py": f"{reads}import p.b", "p/b.py": f"{reads}import p.a"}).sync()
    assert [x["data"] for x in workspace.rules("p").values()] == [["a.json", "b.json"]]


def test_a_file_that_git_ignores_is_no_data(workspace):
    assert workspace.write(hand_written(READS) | {".gitignore": "data/"}).codes() == []


@pytest.mark.parametrize(
    ("table", "data"),
    [
        ('[tool.setuptools.package-data]\nshop = ["*.txt", "py.typed"]', ["b.txt"]),
        ('[tool.setuptools.package-data]\n"*" = ["data/*.json"]', [":data_json_files"]),
        ('[tool.poetry]\ninclude = [{ path = "shop/b.txt" }, "README.md"]', ["b.txt"]),
        ('[build-system]\nbuild-backend = "flit_core.buildapi"', ["b.txt", ":data_files"]),
        ('[build-system]\nbuild-backend = "setuptools.build_meta"', []),
    ],
)
def test_package_data_goes_on_the_package(workspace, table, data):
    files = {"shop/__init__.py": "x = 1", "shop/b.txt": "", "shop/py.typed": "", "README.md": ""}
    workspace.write(project(pyproject=table) | files | {"shop/data/c.json": ""}).sync()
    assert workspace.attr("//shop:shop", "data") == data


def test_a_label_follows_a_package_that_cuts_its_file_off(workspace):
    text = IMPORTS + "open(Path(__file__).parent / 'data/c.json')"
    workspace.write(FILES | {"shop/m.py": text}).sync()
    workspace.write({"shop/data/BUILD": ""}).sync()
    assert workspace.attr("//shop:m", "data") == ["//shop/data:c.json"]
    assert "exports_files" in workspace.read("shop/data/BUILD")


def test_a_guess_edits_no_other_hand_written_file(workspace):
    files = {"t/test_a.py": f"open('shop/a.json')\n{TEST}", "shop/BUILD": 'sh_library(name = "x")'}
    workspace.write(project() | FILES | files).sync()
    assert workspace.read("shop/BUILD") == files["shop/BUILD"]
    assert "//shop:a.json" not in workspace.attr("//t:test_a", "data")


def test_a_python_file_that_cannot_run_is_only_data(workspace):
    text = f"{IMPORTS}(Path(__file__).parent / 'samples/bad.py').read_text()\n{TEST}"
    workspace.write(project() | {"t/test_a.py": text, "t/samples/bad.py": "import absent"}).sync()
    assert "samples/bad.py" in workspace.attr("//t:test_a", "data")


def test_a_test_in_a_folder_that_is_read_as_data_still_runs(workspace):
    text = f"{IMPORTS}os.listdir(Path(__file__).parent / 'cases')\n{TEST}"
    workspace.write(project() | {"t/test_a.py": text, "t/cases/test_b.py": TEST}).sync()
    assert py_tests(workspace, "t/cases") == ["test_b"]


def test_a_test_that_globs_its_inputs_gets_what_lies_beside_them(workspace):
    text = f"{IMPORTS}CASES = list(Path(__file__).parent.glob('cases/*.in'))\n{TEST}"
    workspace.write(project() | {"t/test_a.py": text, "t/cases/a.in": "", "t/cases/a.out": ""})
    workspace.sync()
    [group] = (x for x in workspace.attr("//t:test_a", "data") if x.startswith(":"))
    assert globbed(workspace, "t", group[1:]) == "glob(['cases/**'], allow_empty=True)"


def test_init_leaves_old_reads_to_maintained_targets_and_new_ones_are_followed(repository):
    old = "open(Path(__file__).parent / 'a.json')\nopen(Path(__file__).parent / 'late.txt')\n"
    others = [f"m{n}" for n in range(9)]
    files = hand_written(old, *map(rule, others)) | {f"shop/{x}.py": "x = 1" for x in others}
    repository.commit(files).run("init")
    assert 'add_data = "changes"' in repository.read("buildgen.toml")
    assert repository.codes() == []
    new = "open(Path(__file__).parent / 'b.txt')\n"
    repository.write({"shop/m.py": IMPORTS + new + old, "shop/late.txt": ""}).sync()
    assert repository.attr("//shop:m", "data") == ["b.txt", "late.txt"]


def test_policy_can_keep_data_out_of_hand_written_targets(workspace):
    files = hand_written("open(Path(__file__).parent / 'a.json')")
    assert workspace.write(files | {"buildgen.toml": "add_data = false"}).codes() == []
