"""The manual is true: its commands run, its policies load, and it leaves out no key or code."""

import dataclasses
import json
import re
import shlex
import shutil
import tomllib
from itertools import takewhile
from pathlib import Path
from typing import get_args

import pytest
from support.git import commit, git, new_repository
from support.workspace import Workspace

from buildgen._findings import Code, RunCode
from buildgen._policy import schema
from buildgen._policy.layers import merged

ROOT = Path(__file__).parents[2]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
}
POLICY, FINDINGS = "docs/reference/policy.md", "docs/reference/findings.md"
DEFAULTS = tomllib.loads((ROOT / "policies" / "rules_python.toml").read_text("utf-8"))
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
TABLES = {
    "Top-level keys": schema.Policy,
    "`[[resolve_regexp]]`": schema.ResolveRegexp,
    "`[[macros]]`": schema.Macro,
    "`[[helpers]]`": schema.Helper,
    "`[[frameworks]]`": schema.Framework,
    "`[generate]`": schema.Generate,
    "`[[generate.rules]]`": schema.GenerateRule,
    "`[visibility]`": schema.Visibility,
    "`[[forbid]]`": schema.Forbid,
    "`[pip]`": schema.Pip,
}


def blocks(page, *languages):
    return [text for language, text in FENCE.findall(PAGES[page]) if language in languages]


def prose(text):
    return FENCE.sub("", text)


def commands(page):
    """The arguments of each example in a shell block. The guide's have a test of their own."""
    lines = [line for text in blocks(page, "sh") for line in text.splitlines()]
    for line in lines:
        if found := re.match(r"\s*(?:\w+=\S+ )*buildgen (\w.*)", line):
            words = shlex.split(found[1], comments=True)
            yield tuple(takewhile(lambda word: word not in ("|", ">", "&&"), words))


def rows(page, heading):
    """The other cells of each row whose first is code, between a heading and the next."""
    section = prose(PAGES[page]).partition(f"\n## {heading}\n")[2].partition("\n#")[0]
    found = re.findall(r"^\| `([\w-]+)` \| (.*) \|$", section, re.MULTILINE)
    return {name: cells.split(" | ") for name, cells in found}


def anchors(path):
    titles = re.findall(r"^#+ (.*)", prose(path.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    folder = tmp_path_factory.mktemp("origin")
    shutil.copytree(ROOT / "testdata" / "example", folder, dirs_exist_ok=True)
    return new_repository(folder, {})


@pytest.fixture
def example(origin, tmp_path):
    """A clone of the example, on a branch with one change."""
    folder = tmp_path / "example"
    git(tmp_path, "clone", origin, folder)
    git(folder, "switch", "--create", "change")
    commit(folder, {"shop/coupons.py": "DISCOUNTS = {}\n"})
    return Workspace(folder)


@pytest.mark.parametrize(
    "arguments", sorted({command for page in PAGES for command in commands(page)}), ids=" ".join
)
def test_example_commands_run(example, arguments):
    if arguments[0] == "bot":  # a real run needs a forge
        arguments += ("--dry-run",)
    result = example.run(*arguments)
    assert result.exit_code in (0, 1), result.output


@pytest.mark.parametrize(
    "policy",
    [
        pytest.param(text, id=f"{page}-{number}")
        for page in PAGES
        for number, text in enumerate(blocks(page, "toml"), start=1)
    ],
)
def test_example_policies_load(workspace, policy):
    result = workspace.write({"buildgen.toml": policy}).run("check")
    assert result.exit_code in (0, 1), result.output


@pytest.mark.parametrize("page", PAGES)
def test_relative_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(PAGES[page])):
        name, _, anchor = link.partition("#")
        path = (ROOT / page).parent / name if name else ROOT / page
        if not path.exists() or (anchor and anchor not in anchors(path)):
            broken.append(link)
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert [page for page in PAGES if f"]({page})" not in PAGES["README.md"]] == ["README.md"]


def test_the_manual_stays_short():
    """Past this, move detail to the code that it describes."""
    assert sum(len(text.split()) for text in PAGES.values()) < 17_000


def test_every_table_of_the_policy_has_a_section():
    tables = {value for value in vars(schema).values() if dataclasses.is_dataclass(value)}
    assert tables == set(TABLES.values())


@pytest.mark.parametrize(("heading", "table"), TABLES.items(), ids=list(TABLES))
def test_the_policy_page_has_just_the_keys_that_exist(heading, table):
    keys = {field.metadata.get("alias", field.name) for field in dataclasses.fields(table)}
    with_sections = {
        title.strip("`[]").rpartition(".")[2] for title in TABLES if title.startswith("`")
    }
    assert set(rows(POLICY, heading)) == keys - with_sections


@pytest.mark.parametrize(("heading", "table"), TABLES.items(), ids=list(TABLES))
def test_the_policy_page_has_the_true_defaults(heading, table):
    documented = rows(POLICY, heading)
    preset = DEFAULTS["generate"] if table is schema.Generate else {}
    for field in dataclasses.fields(table):
        default = preset.get(field.name, field.default)
        if default not in (dataclasses.MISSING, None, ""):
            assert documented[field.name][0] == f"`{json.dumps(default)}`", field.name


@pytest.mark.parametrize(
    ("prefix", "table"),
    [("", schema.Policy), ("generate.", schema.Generate), ("pip.", schema.Pip)],
)
def test_the_policy_page_says_which_lists_extend(prefix, table):
    (listed,) = re.findall(r"lists\sextend:(.*?)\.\s", PAGES[POLICY], re.DOTALL)
    for key in (field.name for field in dataclasses.fields(table) if field.default_factory is list):
        extends = merged({key: ["old"]}, {key: ["new"]})[key] == ["old", "new"]
        assert extends == (f"`{prefix}{key}`" in listed), key


def test_the_findings_page_has_every_code_with_its_severity():
    headings = re.findall(r"^## (.*)", PAGES[FINDINGS], re.MULTILINE)
    documented = {
        code: cells[0] for heading in headings for code, cells in rows(FINDINGS, heading).items()
    }
    errors = dict.fromkeys(get_args(Code) + get_args(RunCode), "error")
    assert documented == errors | DEFAULTS["severity"] | {"stale-baseline": "warning"}


def test_the_committed_schema_is_current(workspace):
    committed = json.loads((ROOT / "docs" / "buildgen.schema.json").read_text("utf-8"))
    current = json.loads(workspace.run("schema").stdout)
    assert committed == current, "run `buildgen schema > docs/buildgen.schema.json`"
