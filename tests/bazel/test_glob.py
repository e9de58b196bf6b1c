import itertools
import json

import pytest
from support.bazel import offline_bazel

from buildgen._bazel.glob import glob
from buildgen._bazel.reader import Reader

FILES = [
    *("a.py", "ab.py", "a_test.py", "b.txt", ".hidden.py", "[x].py", "p(1).py", "p1.py", "a b.py"),
    *("lib.py", "lib/a.py", "lib/.dot.py", "lib/deep/a.py", "lib/deep/lib/c.txt", "libs/a.py"),
    *(".cache/a.py", ".cache/lib/b.py", "é.py", "BUILD"),
]
PATTERNS = [
    *("*", "**", "*.py", ".*", ".*.py", "**/*", "**/*.py", "*/*.py", "*/a.py", "**/a.py", "a*"),
    *("lib/**", "lib/*", "lib/**/*.py", "lib*/**", "**/lib/**", "**/lib/*", "**/deep/**/*.txt"),
    *("*a*b*", "*_test.py", "**/*_test.py", "a.py", "lib", "lib/a.py", "a.py/**", "[x].py"),
    *("[x]*", "p(1).py", "p(1)*", "*(1).py", "*c*/**", "**/**/a.py", "**/*a.py", "é*", "a*a.py"),
    *("*/**", "*/**/*.py", "**/*e/a.py", "**/*b/a.py", "*.py/**", "lib/**/*", "**/.*"),
]


def test_agrees_with_bazel(tmp_path):
    for name in FILES:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    cases = [([pattern], [], 1) for pattern in PATTERNS]
    cases += [(["**"], [pattern], 1) for pattern in PATTERNS]
    cases += [(["*", "lib/*"], ["*.py"], 0), (["*.txt", "b*", "lib/**"], ["**/c*", "x"], 1)]
    text = "".join(
        f"filegroup(name = 'g{number}', srcs = glob({include}, {exclude}, {no_folders}))\n"
        for number, (include, exclude, no_folders) in enumerate(cases)
    )
    (tmp_path / "BUILD").write_text(text, encoding="utf-8")
    with offline_bazel(tmp_path) as bazel:
        result = bazel.run("query", ":all", "--output=streamed_jsonproto")
    assert result.returncode == 0, result.stderr
    output = result.stdout.encode("latin-1").decode()  # Bazel takes each byte for a character.
    rules = [json.loads(line)["rule"] for line in output.splitlines()]
    real = {rule["name"]: sorted(rule.get("ruleInput", [])) for rule in rules}
    package = Reader(lambda path: b"").package("", "BUILD", text.encode(), [*FILES, "WORKSPACE"])
    differences = {
        str(case): set(real[f"//:{rule.name}"]) ^ {f"//:{name}" for name in rule.values("srcs")}
        for case, rule in zip(cases, package.rules, strict=True)
    }
    assert not "\n".join(f"{case}: {found}" for case, found in differences.items() if found)


@pytest.mark.parametrize(
    ("include", "exclude", "expected"),
    [
        (["a*.py"], ["*_test.py"], ["a b.py", "a.py", "ab.py"]),
        (["lib/*.py"], [], ["lib/a.py"]),
        (["lib/*"], [], ["lib/.dot.py", "lib/a.py"]),
        (["**/b.py"], [], [".cache/lib/b.py"]),
        (["lib/**/a.py"], ["a.py"], ["lib/a.py", "lib/deep/a.py"]),
        (["b.txt", "*.txt", "a.py"], [], ["a.py", "b.txt"]),
        (["[x].py", "[ab].py", "?.py", "", "../a.py"], [], ["[x].py"]),
    ],
)
def test_matches(include, exclude, expected):
    assert glob(FILES, include, exclude) == expected


def test_patterns_that_would_backtrack_for_ever_end():
    name, path = "a" * 200, "/".join(itertools.repeat("a", 200))
    assert glob([name], ["*a" * 60 + "*b*"], []) == []
    assert glob([path], ["**/a/" * 60 + "**/b/**"], []) == []
    assert glob([name, path], ["*a" * 60, "**/a/" * 60 + "**"], []) == [path, name]
