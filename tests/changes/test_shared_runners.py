"""The main file that many tests share is no reason for one of them to stay."""

import pytest
from support.pytest_projects import GUARD
from support.repository import code
from support.workspace import build_file, rule

RUNNER = "//tools:run.py"
MACRO = f"""
    def pytest_test(name, srcs, **kwargs):
        native.py_test(name = name, srcs = srcs + ["{RUNNER}"], main = "{RUNNER}", **kwargs)
"""


def written_out(name, **attrs):
    attrs |= {"main": RUNNER, "args": [f"$(location {name}.py)"]}
    return rule(name, kind="py_test", srcs=[f"{name}.py", RUNNER], **attrs)


def by_macro(name, **attrs):
    return rule(name, kind="pytest_test", **attrs)


def shop(form):
    text = build_file(form("a_test", shard_count=2), form("b_test"))
    return {
        "tools/BUILD": 'exports_files(["run.py"])',
        "tools/run.py": code("run"),
        "tools/m.bzl": MACRO,
        "shop/BUILD": 'load("//tools:m.bzl", "pytest_test")\n' * (form is by_macro) + text,
        "shop/a_test.py": code("test_a"),
        "shop/b_test.py": code("test_b"),
    }


@pytest.mark.parametrize("form", [written_out, by_macro])
def test_it_goes_with_its_own_source(repository, form):
    repository.commit(shop(form)).write({"shop/a_test.py": None}).sync()
    assert list(repository.rules("shop")) == ["b_test"]


@pytest.mark.parametrize("form", [written_out, by_macro])
def test_it_moves_with_its_own_source(repository, form):
    repository.commit(shop(form)).move("shop/a_test.py", "web/c_test.py").sync()
    assert repository.read("web/BUILD").endswith(form("c_test", shard_count=2))
    assert list(repository.rules("shop")) == ["b_test"]


@pytest.mark.parametrize("package", ["shop", "web"])
def test_a_new_test_gets_the_runner_of_its_neighbours(workspace, package):
    workspace.write(shop(written_out) | {f"{package}/c_test.py": code("test_c")}).sync()
    test = workspace.rules(package)["c_test"]
    assert (test["srcs"], test["main"]) == (["c_test.py", RUNNER], RUNNER)
    assert test["args"] == ["$(location c_test.py)"]


def telling(*args, runner=RUNNER):
    def form(name, **attrs):
        attrs |= {"main": runner, "args": [text.format(name) for text in args]}
        return rule(name, kind="py_test", srcs=[f"{name}.py", runner], **attrs)

    return form


@pytest.mark.parametrize("text", ["shop/{}.py", "--file=shop/{}.py", "shop.{}", "{}.py"])
def test_a_new_test_names_its_source_as_they_do(workspace, text):
    workspace.write(shop(telling("-q", text)) | {"shop/c_test.py": code("test_c")}).sync()
    assert workspace.attr("//shop:c_test", "args") == ["-q", text.format("c_test")]


def test_a_runner_that_cannot_be_told_its_file_is_not_taken(workspace):
    workspace.write(shop(telling("--suite={}_all")) | {"shop/c_test.py": code("test_c")})
    assert "runs-no-test" in workspace.sync(status=1).stdout
    workspace.write({"shop/c_test.py": code("test_c") + GUARD}).sync()
    assert workspace.rules("shop")["c_test"].keys() == {"kind", "name", "srcs"}


@pytest.mark.parametrize("text", ["$(location {}.py)", "$(rootpath //:{}.py)"])
def test_a_label_of_its_source_is_relative_whatever_theirs(workspace, text):
    files = {path.removeprefix("shop/"): x for path, x in shop(telling(text)).items()}
    workspace.write(files | {"web/c_test.py": code("test_c")}).sync()
    assert workspace.attr("//web:c_test", "args") == [text.replace("//:", "").format("c_test")]


def test_the_args_of_a_runner_are_not_taken_without_it(workspace):
    files = shop(telling("$(location {}.py)", runner="own.py")) | {"shop/own.py": code("own")}
    workspace.write(files | {"web/c_test.py": code("test_c") + GUARD}).sync()
    assert "args" not in workspace.rules("web")["c_test"]


WORDS = ["--file=shop/{}.py", "--file shop/{}.py", "shop/{}.py::Case", "shop.{}", "{}.py"]


@pytest.mark.parametrize("text", WORDS)
def test_a_word_in_args_follows_its_file(repository, text):
    repository.commit(shop(telling(text))).move("shop/a_test.py", "web/c_test.py").sync()
    assert repository.attr("//web:c_test", "args") == [text.replace("shop", "web").format("c_test")]
    assert repository.attr("//shop:b_test", "args") == [text.format("b_test")]


@pytest.mark.parametrize("text", [*WORDS, "--rootdir=shop/"])
def test_a_word_in_args_follows_its_folder(repository, text):
    repository.commit(shop(telling(text))).move("shop", "web").sync()
    assert repository.attr("//web:a_test", "args") == [text.replace("shop", "web").format("a_test")]


def test_a_word_that_only_looks_like_the_file_stays(repository):
    args = ["--out=conf.py", "serve"]
    rules = rule("conf") + rule("serve", ":conf", kind="py_binary", args=args)
    files = {"BUILD": build_file(rules), "conf.py": code("conf")}
    repository.commit(files | {"serve.py": "import conf\n" + code("serve")})
    repository.move("conf.py", "settings.py").move("serve.py", "run.py")
    repository.write({"run.py": "import settings\n" + code("serve")}).sync()
    assert repository.attr("//:run", "args") == args


@pytest.mark.parametrize(
    ("path", "label"), [("tools/main.py", "//tools:main.py"), ("shop/run.py", "run.py")]
)
def test_tests_stay_when_their_runner_moves(repository, path, label):
    repository.commit(shop(written_out)).move("tools/run.py", path).sync()
    test = repository.rules("shop")["a_test"]
    assert (sorted(test["srcs"]), test["main"]) == (sorted(["a_test.py", label]), label)


@pytest.mark.parametrize("folder", ["tools", "new"])
def test_a_runner_that_leaves_their_package_is_exported_to_them(repository, folder):
    files = shop(telling(runner="own.py")) | {"shop/own.py": code("own")}
    repository.commit(files).move("shop/own.py", f"{folder}/own.py").sync()
    test, label = repository.rules("shop")["b_test"], f"//{folder}:own.py"
    assert (test["srcs"], test["main"]) == (["b_test.py", label], label)
    assert '"own.py"' in repository.read(f"{folder}/BUILD")
    assert not repository.rules(folder)


def test_the_last_test_of_a_runner_in_its_package_goes(repository):
    files = shop(telling("$(location {}.py)", runner="own.py")) | {"shop/own.py": code("own")}
    repository.commit(files).write({"shop/a_test.py": None}).sync()
    repository.commit().write({"shop/b_test.py": None}).sync()
    assert list(repository.rules("shop")) == ["own"]


def test_without_a_runner_only_a_full_name_follows(repository):
    args = ["serve", "--output=golden.json", "--plugin=app.serve"]
    attrs = {"srcs": ["cli.py", "serve.py"], "main": "cli.py", "data": ["golden.json"]}
    files = {"app/cli.py": code("cli"), "app/serve.py": code("serve"), "app/golden.json": "[1, 2]"}
    repository.commit(files | {"app/BUILD": rule("cli", kind="py_binary", args=args, **attrs)})
    repository.move("app/serve.py", "app/run.py").move("app/golden.json", "app/want.json").sync()
    assert repository.attr("//app:cli", "args") == [*args[:2], "--plugin=app.run"]


def test_a_folder_inside_a_moved_package_follows_in_args(repository):
    files = shop(telling("shop/cases", "shop/none")) | {"shop/cases/a.txt": "a case\n"}
    repository.commit(files).move("shop", "web").sync()
    assert repository.attr("//web:a_test", "args") == ["web/cases", "shop/none"]


def test_the_file_name_of_a_source_follows_in_args(repository):
    attrs = {"srcs": ["run.py", "cases.py"], "main": "run.py", "args": ["cases.py"]}
    files = {"s/run.py": code("run"), "s/cases.py": code("cases")}
    repository.commit(files | {"s/BUILD": rule("t", kind="py_test", **attrs)})
    repository.move("s/cases.py", "s/checks.py").sync()
    assert repository.attr("//s:t", "args") == ["checks.py"]
