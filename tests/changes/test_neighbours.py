"""New targets and packages look like the hand-written ones around them."""

import pytest
from support.repository import code
from support.workspace import LOAD, build_file, rule

NEW = {"p/new.py": code("new")}


def package(*rules, folder="p", head=None):
    names = [text.partition('srcs = ["')[2].partition('"')[0] for text in rules]
    text = build_file(*rules) if head is None else "\n".join([head, *rules])
    return {f"{folder}/BUILD": text} | {f"{folder}/{x}": code("f") for x in names if x}


def two(**attrs):
    return [rule(name, **attrs) for name in "ab"]


@pytest.mark.parametrize(
    "attrs",
    [{"tags": ["team"]}, {"visibility": ["//q:__pkg__"]}, {"imports": [".."]}, {"testonly": True}],
)
def test_an_attribute_that_all_have(workspace, attrs):
    files = package(*two(**attrs), folder="src/p") | {"src/p/new.py": code("new")}
    workspace.write(files).sync()
    assert attrs.items() <= workspace.rules("src/p")["new"].items()


def test_an_expression_that_all_have(workspace):
    rules = [text.replace('"X"', 'TAGS + ["b"]') for text in two(tags="X")]
    workspace.write(package('TAGS = ["a"]\n', *rules) | NEW).sync()
    assert workspace.attr("//p:new", "tags") == "TAGS + ['b']"


@pytest.mark.parametrize(
    "rules",
    [
        [rule("a", tags=["x"])],
        [rule("a", tags=["x"]), rule("b", tags=["x"]), rule("c")],
        two(tags=["x"], kind="py_binary"),
        two(deprecation="Use another."),
    ],
)
def test_what_is_no_habit_of_its_like(workspace, rules):
    workspace.write(package(*rules) | NEW).sync()
    assert workspace.rules("p")["new"].keys() == {"kind", "name", "srcs"}


def test_testonly_is_not_taken_by_what_other_code_imports(workspace):
    user = package(rule("user"), folder="q") | {"q/user.py": "import p.new\n"}
    workspace.write(package(*two(testonly=True)) | NEW | user).sync()
    assert workspace.deps("//q:user") == ["//p:new"]


def test_the_pattern_of_names(workspace):
    rules = [rule(f"py_{name}", srcs=[f"{name}.py"]) for name in "ab"]
    workspace.write(package(*rules) | NEW).sync()
    assert "py_new" in workspace.rules("p")


def test_a_macro_with_the_argument_that_all_give_it(workspace):
    macro = "def owned(name, team, **kwargs):\n    native.py_library(name = name, **kwargs)\n"
    files = package(*two(kind="owned", team="red"), head='load(":m.bzl", "owned")\n')
    workspace.write(files | NEW | {"p/m.bzl": macro}).sync()
    assert {"kind": "owned", "team": "red"}.items() <= workspace.rules("p")["new"].items()


@pytest.mark.parametrize(("dep", "mark"), [("@runtime", ""), ("//q:plugin", "  # keep")])
def test_a_dep_that_all_have_without_an_import(workspace, dep, mark):
    rules = [rule(name, dep).replace(f'{dep}"],', f'{dep}"],{mark}') for name in "ab"]
    workspace.write(package(*rules) | package(rule("plugin"), folder="q") | NEW).sync()
    assert workspace.read("p/BUILD").endswith(f'    deps = ["{dep}"],{mark}\n)\n')


def test_a_dep_that_all_import_is_no_habit(workspace):
    files = package(rule("a", "//q:x"), rule("b", "//q:x")) | package(rule("x"), folder="q")
    workspace.write(files | NEW | dict.fromkeys(("p/a.py", "p/b.py"), "import q.x\n")).sync()
    assert workspace.deps("//p:new") == []


def test_a_habit_gives_way_to_an_import(workspace):
    files = package(rule("p", srcs=["__init__.py"]), rule("a", ":p"), rule("b", ":p"))
    workspace.write(files | NEW | {"p/__init__.py": "import p.new\n"}).sync()
    assert (workspace.deps("//p:p"), workspace.deps("//p:new")) == ([":new"], [])


def test_a_file_joins_the_large_library_that_alone_imports_it(workspace):
    large = rule("core", srcs=["x.py", "y.py", "z.py"])
    files = package(large, *two()) | {"p/x.py": "import p.new\n", "p/y.py": "", "p/z.py": ""}
    workspace.write(files | NEW).sync()
    assert "new.py" in workspace.attr("//p:core", "srcs")


def test_a_helper_with_the_name_of_a_test_gets_no_test(workspace):
    files = {"p/test_utils.py": code("fake"), "p/test_a.py": "import p.test_utils\n"}
    workspace.write(files).sync()
    assert workspace.rules("p")["test_utils"]["kind"] == "py_library"
    assert workspace.attr("//p:test_utils", "testonly") is True


def siblings(*, lists_init):
    files = {}
    for year, name in enumerate("abc", 2020):
        head = (
            f"# Copyright {year} The Authors.\n\n# All about {name}.\n\n{LOAD}\n"
            f'package(default_visibility = [":own", "//app:__pkg__", "//app/{name}:__subpackages__"'
            '])\n\nlicenses(["notice"])  # Apache\n\npackage_group(name = "own")\n'
        )
        init = [rule(name, srcs=["__init__.py"], srcs_version="PY3")] * lists_init
        files |= package(rule("x", srcs_version="PY3"), *init, folder=f"app/{name}", head=head)
        files[f"app/{name}/__init__.py"] = ""
    return files | package(rule("app", srcs=["__init__.py"]), folder="app")


@pytest.mark.parametrize("lists_init", [True, False])
def test_a_new_package_opens_as_its_siblings_do(workspace, lists_init):
    new = {"app/d/__init__.py": "", "app/d/y.py": code("y"), "app/__init__.py": "import app.d.y\n"}
    workspace.write(siblings(lists_init=lists_init) | new).sync()
    assert workspace.read("app/d/BUILD") == "\n".join(
        [
            "# Copyright 2022 The Authors.\n",
            'load("@rules_python//python:defs.bzl", "py_library")\n',
            "package(default_visibility = [\n"
            '    "//app:__pkg__",\n    "//app/d:__subpackages__",\n])\n',
            'licenses(["notice"])  # Apache\n',
            *[rule("d", srcs=["__init__.py"], srcs_version="PY3")] * lists_init,
            rule("y", srcs_version="PY3"),
        ]
    )
    assert workspace.deps("//app:app") == ["//app/d:y"]


def test_only_a_new_empty_init_gets_a_target_by_habit(repository):
    repository.commit(siblings(lists_init=True) | {"app/old/__init__.py": ""})
    repository.write({"app/new/__init__.py": ""}).sync()
    assert list(repository.rules("app/new")) == ["new"]
    assert "app/old/BUILD" not in repository.contents()


def test_a_new_package_lets_in_its_importers_and_has_its_own_init(workspace):
    user = package(rule("user"), rule("other"), folder="q", head=LOAD)
    new = NEW | {"q/user.py": "import p.new\n", "p/__init__.py": "X = 1\n"}
    workspace.write(user | new).sync()
    assert workspace.attr("//p:new", "visibility") == ["//q:__pkg__"]
    assert workspace.deps("//p:new") == [":p"]


def test_among_managed_packages_a_new_one_is_managed(workspace):
    workspace.write({"a/x.py": code("x"), "b/x.py": code("x")}).sync()
    workspace.write(package(rule("x"), folder="c") | NEW).sync()
    assert workspace.read("p/BUILD.bazel").startswith("# buildgen: managed")


def test_one_hand_written_package_sets_no_example_for_a_whole_project(workspace):
    project = {f"m{number}/x.py": code("x") for number in range(6)}
    workspace.write(package(rule("x"), folder="tools") | project).sync()
    assert workspace.read("m0/BUILD").startswith("# buildgen: managed")


def test_a_pattern_that_policy_states_comes_first(workspace):
    rules = [rule(f"py_{name}", srcs=[f"{name}.py"]) for name in "ab"]
    policy = {"buildgen.toml": 'generate.library_name = "{stem}"'}
    workspace.write(package(*rules) | NEW | policy).sync()
    assert "new" in workspace.rules("p")


def test_location_is_not_taken_without_its_data(workspace):
    rules = [rule(x, args=["$(location c)"], data=["c", x + ".json"], size="small") for x in "ab"]
    said = workspace.write(package(*rules) | NEW).sync().stdout
    assert workspace.rules("p")["new"].keys() == {"kind", "name", "srcs", "size"}
    assert "with size as its neighbours have" in said


def test_data_gives_way_to_an_import(workspace):
    files = package(*two(data=[":tool"]), rule("tool", kind="py_binary"))
    workspace.write(files | NEW | {"p/tool.py": "import p.new\n"}).sync()
    assert (workspace.deps("//p:tool"), workspace.attr("//p:new", "data")) == ([":new"], [])


def each_sibling(*rules, **options):
    return {k: v for x in "abc" for k, v in package(*rules, folder=f"s/{x}", **options).items()}


def test_data_that_it_cannot_see_is_not_taken(workspace):
    samples = {"fx/BUILD": 'filegroup(name = "db", visibility = ["//s/a:__pkg__"])'}
    workspace.write(each_sibling(rule("x", data=["//fx:db"])) | samples | {"s/d/n.py": code("n")})
    workspace.sync()
    assert workspace.attr("//s/d:n", "data") == []


def test_two_peers_do_not_switch_a_new_target_off(workspace):
    workspace.write(package(*two(tags=["manual"])) | NEW).sync()
    assert workspace.attr("//p:new", "tags") == []


def test_the_root_that_it_takes_serves_at_once(workspace):
    new = {"s/d/n.py": code("n"), "s/d/o.py": "import n\n"}
    workspace.write(each_sibling(rule("x", imports=["."])) | new).sync()
    assert workspace.deps("//s/d:o") == [":n"]


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ('load("//:m.bzl", "ALL")', "ALL"),
        ('ALL = ["//visibility:public"]', '["//visibility:public"]'),
    ],
)
def test_a_default_visibility_from_a_variable(workspace, head, expected):
    files = each_sibling(rule("x"), head=f"{head}\npackage(default_visibility = ALL)\n")
    files |= {"BUILD": "", "m.bzl": 'ALL = ["//visibility:public"]', "s/d/n.py": code("n")}
    workspace.write(files).sync()
    assert f"package(default_visibility = {expected})" in workspace.read("s/d/BUILD")
    assert ("m.bzl" in workspace.read("s/d/BUILD")) == ("load" in head)


@pytest.mark.parametrize("folder", ["third_party/x", "far/away"])
def test_a_stranger_is_no_example(workspace, folder):
    workspace.write(package(rule("x"), folder=folder, head="# Copyright Foo.\n") | NEW).sync()
    assert workspace.read("p/BUILD").startswith("# buildgen: managed")


def project(name):
    """Its BUILD file lies above the folder with its sources."""
    sources = [f"{name}/{x}.py" for x in ("__init__", "a", "b")]
    files = {f"{name}/py/{path}": "" if "__" in path else code("f") for path in sources}
    return files | {f"{name}/py/BUILD": build_file(rule(name, srcs=sources, imports=["."]))}


def test_a_new_subfolder_joins_where_people_build_those_from_above(repository):
    new = {"shop/py/shop/more/__init__.py": "", "shop/py/shop/more/c.py": code("c")}
    repository.commit(project("shop")).write(new).sync()
    assert repository.attr("//shop/py:shop", "srcs")[3:] == [
        "shop/more/__init__.py",
        "shop/more/c.py",
    ]


def test_a_new_project_is_laid_out_as_the_others_are(workspace):
    new = {path: text for path, text in project("tax").items() if path.endswith(".py")}
    workspace.write(project("shop") | project("mail") | new).sync()
    assert workspace.rules("tax/py") == {
        "tax": workspace.rules("shop/py")["shop"]
        | {"name": "tax", "srcs": ["tax/__init__.py", "tax/a.py", "tax/b.py"]}
    }


def test_a_file_joins_the_library_that_has_most_of_its_folder(workspace):
    files = project("shop") | {"shop/py/shop/new.py": code("new"), "shop/py/tool.py": code("tool")}
    files["shop/py/BUILD"] += rule("tool")
    workspace.write(files).sync()
    assert "shop/new.py" in workspace.attr("//shop/py:shop", "srcs")


@pytest.mark.parametrize(
    ("new", "imported", "roots"),
    [
        ("kit/new.py", "", ["."]),
        ("other/new.py", "import other.new\n", ["."]),
        ("other/new.py", "", None),
    ],
)
def test_a_root_that_few_name_goes_to_a_library_that_needs_it(workspace, new, imported, roots):
    rules = [rule("base", srcs=["kit/base.py"], imports=["."])]
    rules += [rule(x, ":base", srcs=[f"kit/{x}.py"]) for x in "ab"]
    files = {f"p/kit/{x}.py": "import kit.base\n" for x in "ab"} | {"p/kit/b.py": imported}
    files |= {"buildgen.toml": "generate.new_packages = false", f"p/{new}": code("new")}
    workspace.write(package(*rules) | files).sync()
    assert workspace.rules("p")["new"].get("imports") == roots


@pytest.mark.parametrize("key", ["exclude", "generate.skip"])
def test_an_import_of_a_file_that_is_left_out_names_the_policy(workspace, key):
    files = {"buildgen.toml": f'{key} = ["/p/new.py"]', "p/a.py": "import p.new\n"}
    said = workspace.write(package(*two()) | NEW | files).sync(status=1).stdout
    assert f'Take "/p/new.py" out of `{key}`' in said


@pytest.mark.parametrize(("importer", "is_built"), [("p/a.py", True), ("docs/conf.py", False)])
def test_a_file_that_waits_for_an_import_gets_a_target_with_it(workspace, importer, is_built):
    policy = 'exclude = ["/docs/"]\ngenerate.skip_until_imported = ["/p/new.py"]'
    assert workspace.write(package(*two()) | NEW | {"buildgen.toml": policy}).findings() == []
    workspace.write({importer: "import p.new\n"}).sync()
    assert ("new" in workspace.rules("p")) == is_built


@pytest.mark.parametrize("importer", ["scratch.py", "off/s.py", ".github/s.py"])
def test_code_that_is_not_built_asks_for_no_target(repository, importer):
    files = {"p/BUILD": build_file(rule("a")), "p/a.py": "", "p/x.py": "X = 1\n"}
    files["buildgen.toml"] = 'generate.skip_until_imported = ["/p/x.py"]'
    files |= {".gitignore": "scratch.py\n", "off/buildgen.toml": 'generate.mode = "off"'}
    repository.commit(files).write({importer: "import p.x\n"}).sync()
    assert list(repository.rules("p")) == ["a"]
