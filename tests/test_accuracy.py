"""`benchmarks/accuracy.py` gives buildgen full marks on a small shop, and faulty tools less."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.git import commit, new_repository
from support.workspace import Workspace, build_file, rule

SCRIPT = Path(__file__).parents[1] / "benchmarks" / "accuracy.py"
BUILDGEN = f"{shlex.quote(sys.executable)} -m buildgen"
REAL = ("--setup", f"{BUILDGEN} init", "--sync", f"{BUILDGEN} sync")
SHOP = {
    "shop/cart.py": "from shop import price\n",
    "shop/price.py": "from . import tax\n",
    "shop/tax.py": "",
    "shop/idle.py": "",
    "shop/BUILD": """
        # The shop.
        py_library(
            name = "cart",
            srcs = ["cart.py"],
            deps = [":price"],
        )

        py_library(
            name = "price",
            srcs = glob(["pri*.py"]),
            deps = [
                ":idle",  # once used
                "//shop:tax",
            ],
        )

        py_library(
            name = "tax",
            srcs = ["tax.py"],
            deps = [],
        )

        py_library(
            name = "idle",
            srcs = ["idle.py"],
        )
    """,
}


def score(measure, workspace, *arguments):
    """The exit status, and the values that were printed under each name."""
    before = workspace.contents()
    command = [sys.executable, SCRIPT, measure, workspace.root, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert workspace.contents() == before
    lines = (done.stdout + done.stderr).splitlines()
    return done.returncode, dict(line.split(": ", 1) for line in lines if ": " in line)


def running(code):
    return "--setup", "", "--sync", shlex.join([sys.executable, "-c", code])


def replacing(old, new):
    path = "import pathlib; path = pathlib.Path('shop/BUILD'); "
    return running(f"{path}path.write_bytes(path.read_bytes().replace({old!r}, {new!r}))")


@pytest.fixture
def shop(workspace):
    return workspace.write(SHOP)


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_restore_forgives_only_the_unused_dep(shop, line_end):
    shop.write({"shop/BUILD": shop.read("shop/BUILD").encode().replace(b"\n", line_end)})
    figures = score("restore", shop, *REAL)[1]
    assert (figures["recall"], figures["precision"]) == ("100.0", "100.0")
    assert (figures["deleted"], figures["raw recall"]) == ("3", "66.7")


def test_restore_counts_misses_and_wrong_deps(shop):
    figures = score("restore", shop, *replacing(b"deps = []", b'deps = [":price"]'))[1]
    assert (figures["recall"], figures["precision"]) == ("50.0", "50.0")


def test_restore_forgives_an_extra_that_is_imported(shop):
    shop.write({"shop/tax.py": "import shop.price"})
    figures = score("restore", shop, *replacing(b"deps = []", b'deps = [":price"]'))[1]
    assert (figures["precision"], figures["raw precision"]) == ("100.0", "50.0")


def test_buildgen_does_no_harm(shop):
    shop.write({"shop/tax.py": "import shop.idle"})
    status, figures = score("harm", shop, "--setup", "", *REAL[2:])
    assert (status, figures["deps added"], figures["damage"]) == (0, "1", "0")


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        (b'[":price"]', b"[]", "lost dep"),
        (b"deps = []", b'deps = [":idle"]', "needless dep"),
        (b"deps = []", b'deps = [":cart"]', "cycle"),
        (b"# The shop.\n", b"", "lost comment"),
        (b"shop.\n", b"shop.\r\n", "line ends"),
        (b"shop.\n", b"shop.\n# More.\n", "second sync"),
        (b"deps = []", b"deps = [", "broken file"),
        (b"deps = []", b"deps=[]", "format"),
    ],
)
def test_harm_finds_each_kind_of_damage(shop, old, new, kind):
    if kind == "format" and not shutil.which("buildifier"):
        pytest.skip("buildifier is not on PATH")
    status, figures = score("harm", shop, *replacing(old, new))
    assert (status, kind in figures) == (1, True)


@pytest.mark.parametrize("dep", ['"@hub//six"', '"@hub_six//:pkg"', 'requirement("six")'])
def test_harm_finds_a_lost_wheel(shop, dep):
    files = {"shop/BUILD": shop.read("shop/BUILD").replace("[]", f"[{dep}]")}
    shop.write(files | {"shop/tax.py": "import six"})
    assert "lost dep" in score("harm", shop, *replacing(dep.encode(), b""))[1]


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """One commit adds a file and its import, one only a comment, and one deletes the file."""
    root = Workspace.create(tmp_path_factory.mktemp("history")).root
    old = rule("a", tags=["ours"]), rule("b", tags=["ours"])
    new = build_file(rule("a", ":c", tags=["ours"]), old[1], rule("c", tags=["ours"]))
    new_repository(root, {"shop/BUILD": build_file(*old), "shop/a.py": "", "shop/b.py": ""})
    commit(root, {"shop/BUILD": new, "shop/a.py": "import shop.c", "shop/c.py": "C = 1"})
    commit(root, {"shop/BUILD": new + "# The end.\n", "shop/b.py": "B = 1"})
    commit(root, {"shop/BUILD": build_file(*old), "shop/a.py": "", "shop/c.py": None})
    return Workspace(root)


def test_replay_passes_over_a_commit_that_needs_no_edit(history):
    assert score("replay", history, *REAL) == (0, {"commits": "2", "right": "2"})


def test_doing_nothing_replays_no_commit(history):
    figures = score("replay", history, *running(""))[1]
    faults = dict.fromkeys(["left source", "missed dep", "no target"], "1")
    assert figures == faults | {"commits": "2", "right": "0"}


@pytest.mark.parametrize(
    ("added", "kind"),
    [
        (rule("c"), "missed habit"),
        (rule("other", srcs=["c.py"]), "other name"),
        (rule("c", kind="py_binary"), "other macro"),
        (rule("c", srcs=["b.py", "c.py"]), "other sources"),
        (rule("c", ":b"), "needless dep"),
    ],
)
def test_replay_compares_a_new_target(history, added, kind):
    tool = running(f"open('shop/BUILD', 'a').write({added!r})")
    assert kind in score("replay", history, "--revision", "HEAD~2", *tool)[1]


@pytest.mark.parametrize("code", ["raise SystemExit(2)", "raise KeyError"])
def test_a_tool_that_fails_gives_no_figure(shop, code):
    status, figures = score("harm", shop, *running(code))
    assert (status, "damage" in figures, "failed" in figures["error"]) == (2, False, True)


@pytest.mark.parametrize("measure", ["restore", "harm", "replay"])
def test_a_folder_of_another_kind_is_an_error(tmp_path, measure):
    status, figures = score(measure, Workspace(tmp_path))
    assert (status, list(figures)) == (2, ["error"])
