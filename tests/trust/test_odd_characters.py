"""A message names what an editor does not show, in every sort of file that is read."""

import pytest
from support.trust import APP_BUILD, DRIFTED, PIP_MODULE

DEFINITIONS = "def f():\n    return 1\n" * 200
LOAD_NAMES = 'load(":names.bzl", "A")\n'
# The name, a sound text, and how a problem with it is reported.
FILES = {
    "BUILD": ("app/BUILD", "# Tools.\n" + APP_BUILD, "bad-build-file"),
    "bzl": ("app/names.bzl", '# Names.\nA = "a"\nB = 1\n', "bad-build-file"),
    "module": ("MODULE.bazel", PIP_MODULE, "bad-build-file"),
    "source": ("app/main.py", 'import os\nA = "a"\n', "bad-source"),
    "policy": ("buildgen.toml", 'managed=false\npython_version = "3.12"\n', "not valid TOML"),
    "project": ("pyproject.toml", '[project]\nname = "shop"\nversion="1"\n', "bad-project-file"),
    "baseline": ("buildgen-baseline.json", '{"version":1,\n "findings":[]}\n', "not valid JSON"),
    "lock": ("uv.lock", 'version=1\n[[package]]\nname = "six"\n', "bad-lock-file"),
}
ODD = {
    "\xa0": "U+00A0 (no-break space)",
    "\u200b": "U+200B (zero width space)",
    "\ufeff": "U+FEFF (zero width no-break space)",
    "\u201c": "U+201C (left double quotation mark)",
}
every_file = pytest.mark.parametrize("sort", FILES)
every_character = pytest.mark.parametrize("odd", ODD, ids=ODD.values())


@pytest.fixture
def said(workspace):
    """The line of a failing check that is about a file with some content."""
    workspace.write(DRIFTED | {"app/BUILD": LOAD_NAMES + APP_BUILD, "app/names.bzl": "A = 1\n"})
    workspace.write({"MODULE.bazel": PIP_MODULE, "requirements.txt": "six\n"})

    def check(name, content):
        if name.endswith(".lock"):
            workspace.write({"MODULE.bazel": PIP_MODULE.replace("requirements.txt", name)})
        data = content if isinstance(content, bytes) else content.encode()
        result = workspace.write({name: data}).run("check")
        lines = (line.removeprefix("buildgen: ") for line in result.output.splitlines())
        assert result.exit_code != 0
        return "\n".join(line for line in lines if line.startswith(f"{name}:"))

    return check


@every_file
@pytest.mark.parametrize("encoding", ["UTF-16", "UTF-32"])
def test_a_wide_encoding(said, sort, encoding):
    name, text, kind = FILES[sort]
    message = said(name, text.encode(encoding))
    assert kind in message
    assert f"is in {encoding}; save it as UTF-8" in message


@every_file
def test_utf_16_without_its_mark(said, sort):
    name, text, _ = FILES[sort]
    assert "or is in UTF-16; save it as UTF-8" in said(name, text.encode("utf-16-le"))


@pytest.mark.parametrize("name", ["requirements.txt", "pytest.ini"])
def test_other_files_in_utf_16(said, name):
    assert "is in UTF-16; save it as UTF-8" in said(name, "[pytest]\n".encode("utf-16"))


@pytest.mark.parametrize("sort", ["BUILD", "bzl", "module", "policy", "project"])
def test_carriage_returns_alone(said, sort):
    name, text, _ = FILES[sort]
    assert "ends its lines with a carriage return alone" in said(name, text.replace("\n", "\r"))


@every_file
@every_character
def test_a_character_outside_a_string(said, sort, odd):
    name, text, kind = FILES[sort]
    message = said(name, text.replace(' "', f'{odd}"', 1))
    assert kind in message
    assert ODD[odd] in message


@pytest.mark.parametrize("sort", ["BUILD", "source", "policy", "project"])
def test_a_string_that_a_curly_quote_closes(said, sort):
    name, text, _ = FILES[sort]
    before, _, after = text.replace('version="1"\n', "").rpartition('"')
    assert "U+201D (right double quotation mark)" in said(name, f"{before}\u201d{after}")


@every_character
@pytest.mark.parametrize("around", ["", DEFINITIONS], ids=["small", "large"])
@pytest.mark.parametrize(
    "statement", ["import{}os", "from lib import new{}", "from lib import (\n  new,{}old\n)"]
)
def test_a_character_in_an_import(said, statement, around, odd):
    assert ODD[odd] in said("app/main.py", f"{around}{statement.format(odd)}\n{around}")


def test_an_import_that_is_indented_with_no_break_spaces(said):
    source = f"import lib.old\n{DEFINITIONS}def g():\n\xa0\xa0import lib.new\n{DEFINITIONS}"
    assert said("app/main.py", source).startswith("app/main.py:403: bad-source")


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("app/main.py", "import y\u0430ml\n", "the name holds U+0430 (cyrillic small letter a)"),
        ("app/BUILD", APP_BUILD.replace("deps", "de\u043as"), "U+043A (cyrillic small letter ka)"),
        ("app/BUILD", b"X\xa0= 1\n", "the byte 0xA0 (not UTF-8)"),
        ("buildgen.toml", '"managed\u200b" = true', "the key holds U+200B"),
        ("buildgen.toml", 'generate.mode = "file\xa0"', "it holds U+00A0"),
        ("buildgen.toml", 'keep_deps = ["//lib:old\u200b"]', "it holds U+200B"),
        ("buildgen.toml", b"\n# caf\xe9\n", "line 2 is not in UTF-8"),
        ("requirements.txt", "six\u200b==1.16\n", "the line holds U+200B"),
        ("gazelle_python.yaml", "manifest:\xa0\n  modules_mapping: {}\n", "it holds U+00A0"),
    ],
)
def test_a_character_in_a_name(said, name, text, expected):
    assert expected in said(name, text)


def test_strings_and_comments_may_hold_anything(workspace):
    odd = "".join(ODD)
    code = f'A = "{odd}"  # {odd}\nB = """\n{odd}"""\n'
    workspace.write(DRIFTED | {"app/names.bzl": code, "buildgen.toml": f"# {odd}\n"})
    workspace.write({"app/BUILD": LOAD_NAMES + APP_BUILD + code.replace("A =", "C =")})
    workspace.write({"app/main.py": f"{code}from lib import new\n{DEFINITIONS}"}).sync()
    assert workspace.deps("//app:main") == ["//lib:new"]
