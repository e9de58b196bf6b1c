"""A deletion that git shows takes along all that can be edited."""

import pytest
from support.repository import code
from support.workspace import build_file, rule

TOOL = {
    "p/BUILD": build_file(rule("tool", kind="py_binary"), rule("stays")),
    "p/tool.py": code("tool"),
    "p/stays.py": code("stays"),
}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('filegroup(name = "g", srcs = ["a", "//p:tool"])', {"srcs": ["a"]}),
        ('test_suite(name = "g", tests = [":a", "//p:tool"])', {"tests": [":a"]}),
        ('sh_test(name = "g", data = ["//p:tool"])', {"data": []}),
        ('filegroup(name = "g", srcs = ["a", "//p:tool.py"])', {"srcs": ["a"]}),
    ],
)
def test_references_in_plain_lists_go(repository, before, after):
    repository.commit(TOOL | {"q/BUILD": before}).write({"p/tool.py": None}).sync()
    assert after.items() <= repository.rules("q")["g"].items()
    assert list(repository.rules("p")) == ["stays"]
    assert "py_binary(" not in repository.read("p/BUILD")


def test_what_only_stood_for_it_goes_too(repository):
    rules = 'alias(name = "a", actual = "//p:tool")\n', 'test_suite(name = "s", tests = [":a"])\n'
    files = {"q/BUILD": build_file(*rules, rule("user", ":a")), "q/user.py": ""}
    repository.commit(TOOL | files).write({"p/tool.py": None}).sync()
    assert repository.rules("q") == {
        "user": {"kind": "py_library", "name": "user", "srcs": ["user.py"]}
    }


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("q/BUILD", '\ngenrule(name = "g", outs = ["o"], tools = ["//p:tool"])'),
        ("q/BUILD", '\nsh_test(name = "g", data = ["//p:tool"], args = ["$(location //p:tool)"])'),
        ("q/BUILD", 'filegroup(name = "g", srcs = [\n"//p:tool",  # keep\n])'),
        ("q/defs.bzl", '\nTOOLS = ["//p:tool"]'),
    ],
)
def test_else_the_finding_names_the_line(repository, path, text):
    repository.commit(TOOL | {"q/BUILD": ""} | {path: text.encode()}).write({"p/tool.py": None})
    before = repository.contents()
    assert f"{path}:2" in repository.sync(status=1).stdout
    assert repository.contents() == before


def test_a_mark_on_its_own_dep_ends_with_it(repository):
    marked = rule("tool", ":stays").replace('stays"],', 'stays"],  # keep')
    repository.commit(TOOL | {"p/BUILD": build_file(marked, rule("stays"))})
    repository.write({"p/tool.py": None}).sync()
    assert list(repository.rules("p")) == ["stays"]


@pytest.mark.parametrize(("is_new", "stays"), [(False, False), (True, True)])
def test_only_a_new_rule_may_have_come_to_generate_it(repository, is_new, stays):
    generator = 'load("@r//:r.bzl", "api_codegen")\napi_codegen(name = "g")\n' + TOOL["p/BUILD"]
    repository.commit(TOOL if is_new else TOOL | {"p/BUILD": generator})
    repository.write({"p/BUILD": generator, "p/tool.py": None}).sync()
    assert ("tool" in repository.rules("p")) == stays


ALONE = build_file(rule("tool"))


def test_a_package_that_is_left_empty_goes_with_its_own_group(repository):
    text = (
        "# Copyright.\n\n" + ALONE + 'package_group(name = "users")\nexports_files(["tool.py"])\n'
    )
    repository.commit({"p/BUILD": text, "p/tool.py": code("tool")}).write(
        {"p/tool.py": None}
    ).sync()
    assert list(repository.contents()) == ["MODULE.bazel"]


@pytest.mark.parametrize(
    "files",
    [
        {"p/defs.bzl": ""},
        {"p/BUILD": ALONE + 'exports_files(["a.txt"])\n', "p/a.txt": ""},
        {"p/BUILD": "# gazelle:exclude x\n" + ALONE},
        {"BUILD": 'filegroup(name = "g", srcs = glob(["**/*.txt"]))', "p/a.txt": ""},
        {
            "p/BUILD": ALONE + 'package_group(name = "users")\n',
            "q/BUILD": 'package(default_visibility = ["//p:users"])',
        },
    ],
)
def test_a_build_file_that_is_still_needed_stays(repository, files):
    repository.commit({"p/BUILD": ALONE, "p/tool.py": code("tool")} | files)
    repository.write({"p/tool.py": None}).sync()
    assert "tool" not in repository.read("p/BUILD")


def test_references_to_a_deleted_folder_go(repository):
    others = 'filegroup(name = "g", srcs = ["//p:tool"])\nalias(name = "a", actual = "//p:stays")\n'
    repository.commit(TOOL | {"q/BUILD": others}).write(dict.fromkeys(TOOL)).sync()
    assert repository.rules("q") == {"g": {"kind": "filegroup", "name": "g", "srcs": []}}


def test_a_kept_dep_on_a_deleted_folder_is_a_finding(repository):
    user = build_file(rule("user", "//p:stays").replace('stays"],', 'stays"],  # keep'))
    repository.commit(TOOL | {"q/BUILD": user, "q/user.py": ""}).write(dict.fromkeys(TOOL))
    assert "q/BUILD:8: cannot-edit: //p:stays is gone" in repository.sync(status=1).stdout


@pytest.mark.parametrize("new", [{}, {"p/b.csv": "other\n"}])
def test_deleted_data_goes_unless_a_new_file_may_stand_for_it(repository, new):
    files = {"p/BUILD": build_file(rule("stays", data=["a.csv"])), "p/stays.py": "", "p/a.csv": "1"}
    repository.commit(files).write({"p/a.csv": None} | new).sync(status=len(new))
    assert repository.attr("//p:stays", "data") == ["a.csv"] * len(new)


def test_the_source_of_a_rule_in_a_comprehension_is_a_finding(repository):
    text = '[py_library(name = x, srcs = [x + ".py"]) for x in ["tool", "stays"]]\n'
    repository.commit(TOOL | {"p/BUILD": text}).write({"p/tool.py": None}).sync(status=1)
    assert repository.codes() == ["cannot-edit"]


def with_variables(variables, user=""):
    return (
        f'load(":defs.bzl", "{"macro" if "macro" in variables else "requirement"}")\n'
        f"\n{variables}\n\n"
        'py_binary(\n    name = "tool",\n    srcs = ["tool.py"],\n    deps = DEPS,\n)\n\n'
        f'py_library(\n    name = "stays",\n    srcs = ["stays.py"],\n{user})\n'
    )


NEED = {
    "p/defs.bzl": """
        def requirement(name):
            return "@pypi//" + name

        def macro(name):
            native.filegroup(name = name)
            return name
    """
}


def test_variables_that_only_it_used_go_with_their_loads(repository):
    variables = 'IDLE = 1\n\nBASE = [requirement("six")]\n\nDEPS = BASE + [":stays"]'
    repository.commit(TOOL | NEED | {"p/BUILD": with_variables(variables)})
    repository.write({"p/tool.py": None}).sync()
    assert repository.read("p/BUILD") == (
        'IDLE = 1\n\npy_library(\n    name = "stays",\n    srcs = ["stays.py"],\n)\n'
    )


@pytest.mark.parametrize(
    ("variables", "user"),
    [
        ('DEPS = [requirement("six")]', "    data = DEPS,\n"),
        ('DEPS = [requirement("six")]  # keep', ""),
        ('# For the tool.\nDEPS = [requirement("six")]', ""),
        ('DEPS = [macro("six")]', ""),
        ('DEPS = [macro(x) for x in ["six"]]', ""),
        ('DEPS = []\n\nDEPS += [requirement("six")]', ""),
        ('DEPS = []\n\nDEPS.append(requirement("six"))', ""),
        ('DEPS = []\n\nDEPS = [requirement("six")]', ""),
    ],
)
def test_a_variable_stays_if_it_may_matter(repository, variables, user):
    text = with_variables(variables, user)
    repository.commit(TOOL | NEED | {"p/BUILD": text})
    repository.write({"p/tool.py": None}).sync()
    assert list(repository.rules("p")) == ["stays"]
    assert repository.read("p/BUILD").startswith(text.partition("py_binary(")[0])
