import json
import random
from itertools import combinations

import pytest
from support.workspace import build_file, rule

from buildgen._graph.cuts import Line, cut_cycle
from buildgen._graph.search import components


def import_cycles(workspace, *arguments):
    return json.loads(workspace.run("cycles", "--json", *arguments).stdout)["rings"]


def is_acyclic(files, lines):
    edges = {path: [] for path in files}
    for line in lines:
        edges[line.path] += line.imported
    return len(components(files, edges.__getitem__)) == len(files)


def random_import_cycle(seed, size, extra):
    chance = random.Random(seed)
    files = [f"m{number}.py" for number in range(size)]
    lines = [Line(path, 1, (files[number - 1],), False) for number, path in enumerate(files)]
    for number in range(extra):
        path, *imported = chance.sample(files, chance.choice([2, 2, 3]))
        lines.append(Line(path, number + 2, tuple(imported), chance.random() < 0.3))
    return files, lines


def test_an_import_cycle_is_listed_with_the_line_that_breaks_it(workspace):
    workspace.write(
        {
            "p/BUILD": build_file(rule("p", srcs=["a.py", "b.py", "c.py"])),
            "p/a.py": "def f():\n    from p import b, c\n",
            "p/b.py": "import p.a\n",
            "p/c.py": "import p.a\n",
            "p/outside.py": "import p.a\nimport p.outside\n",
        }
    )
    result = workspace.run("cycles")
    assert result.exit_code == 0
    assert result.stdout.splitlines() == [
        "Import cycle of 3 files in 1 target",
        "    p/a.py",
        "    p/b.py",
        "    p/c.py",
        "  To break it, remove 1 import line (the fewest possible):",
        "    p/a.py:2 imports p/b.py, p/c.py (lazy)",
        "",
        "1 import cycle; 0 cycles of targets.",
    ]


def test_paths_keep_the_import_cycles_with_a_member_there(workspace):
    workspace.write({"p/a.py": "import q.b", "q/b.py": "import p.a", "r/c.py": "import p.a"})
    assert [import_cycle["files"] for import_cycle in import_cycles(workspace, "q")] == [
        ["p/a.py", "q/b.py"]
    ]
    assert import_cycles(workspace, "r") == []
    assert workspace.run("cycles", "nowhere").exit_code == 2


def test_of_equal_cuts_the_lazy_one_is_chosen(workspace):
    for lazy, eager in ("ab", "ba"):
        workspace.write(
            {f"{lazy}.py": f"def f():\n  import {eager}", f"{eager}.py": f"import {lazy}"}
        )
        assert [cut["path"] for cut in import_cycles(workspace)[0]["breaks"]] == [f"{lazy}.py"]


def test_a_large_import_cycle_says_that_its_cut_is_a_guess(workspace):
    workspace.write({f"m{n}.py": f"import m{(n + 1) % 20}\nimport m{n ^ 1}\n" for n in range(20)})
    assert "found by a heuristic" in workspace.run("cycles").stdout
    assert import_cycles(workspace)[0]["exact"] is False


def test_cycles_among_declared_targets(workspace):
    alias = 'alias(name = "old", actual = ":a")\n'
    workspace.write(
        {"p/BUILD": build_file(rule("a", ":b"), rule("b", ":old"), rule("c", ":c"), alias)}
    )
    assert workspace.run("cycles").stdout.splitlines() == [
        "Cycle of 2 targets, which Bazel refuses",
        "    //p:a -> //p:b (p/BUILD:8)",
        "    //p:b -> //p:a (p/BUILD:14)",
        "",
        "Cycle of 1 target, which Bazel refuses",
        "    //p:c -> //p:c (p/BUILD:20)",
        "",
        "0 import cycles; 2 cycles of targets.",
    ]


@pytest.mark.parametrize("seed", range(25))
def test_no_smaller_cut_breaks_a_small_import_cycle(seed):
    files, lines = random_import_cycle(seed, size=5, extra=7)
    cut = cut_cycle(files, lines)
    assert cut.is_least
    assert is_acyclic(files, set(lines) - set(cut.lines))
    for smaller in combinations(lines, len(cut.lines) - 1):
        assert not is_acyclic(files, set(lines) - set(smaller))


@pytest.mark.parametrize("seed", range(5))
def test_the_heuristic_breaks_an_import_cycle_with_no_needless_line(seed):
    files, lines = random_import_cycle(seed, size=40, extra=80)
    cut = cut_cycle(files, lines)
    rest = set(lines) - set(cut.lines)
    assert is_acyclic(files, rest)
    assert not any(is_acyclic(files, rest | {line}) for line in cut.lines)


def test_one_line_breaks_a_plain_import_cycle_of_5000():
    cut = cut_cycle(*random_import_cycle(0, size=5000, extra=0))
    assert (len(cut.lines), cut.is_least) == (1, True)
