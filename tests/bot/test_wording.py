import pytest

from buildgen._bot import wording
from buildgen._findings import Finding


def change(path, message="needs a dep"):
    return Finding("dep", path, 2, message, build_file="BUILD")


def test_lists_changes_with_their_imports_and_findings_with_their_remedies():
    cycle = Finding("cycle", "b.py", 0, "a ring", details=("b imports a",), remedy="Split it.")

    body = wording.body([cycle, change("a.py")], {"a.py": b"#\r\n  import b\r\n"}, 65_536)

    assert "### Changes (1)\n\n- `needs a dep` at `a.py:2`\n  - `import b`\n" in body
    assert "- error at `b.py:0`: `cycle: a ring`\n  - `b imports a`\n  - `Split it.`\n" in body


@pytest.mark.parametrize(
    ("text", "span"),
    [
        ("@team <b>[x](y)", "`@team <b>[x](y)`"),
        ("a` @team ``b`", "``` a` @team ``b` ```"),
        ("a\n\n/merge\r# b", "`a\\n\\n/merge\\r# b`"),
        ("é\udcff\u202e", "`é\\udcff\\u202e`"),
    ],
)
def test_names_stay_text(text, span):
    assert f"\n- {span} at `a.py:2`\n" in wording.body([change("a.py", text)], {}, 65_536)


@pytest.mark.parametrize(("changes", "others"), [(5000, 0), (1, 5000), (5000, 5000)])
def test_is_cut_to_the_limit_and_keeps_room_for_both_lists(changes, others):
    findings = [change("é" * 30)] * changes + [Finding("cycle", "b.py", 1, "x" * 9999)] * others

    body = wording.body(findings, {}, 65_536)

    assert 60_000 < len(f"{body}\n\n{wording.marker('0' * 64, '0' * 64)}".encode()) <= 65_536
    assert "more, which `buildgen check` lists" in body
    assert f"### Changes ({changes})\n\n- `needs" in body
    assert ("- error at" in body) == bool(others)
