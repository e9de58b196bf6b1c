import pytest

from buildgen._python.audit import audit


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x = 'a', b'b.c', '..d'", ["..d", "a", "b.c"]),
        ("x = 'a.b:main'", ["a.b:main"]),
        ("x = 'tools/my-script.py'", ["tools/my-script.py"]),
        ("x = ('a.b'  # note\n '.c')", ["a.b.c"]),
        ("x = 'see a.b.c, or d.e. Done'", ["a.b.c", "d.e"]),
        ("x = 'from a import b as c, d\\nimport e; f()'", ["a.b", "a.d", "e"]),
        ("x = '''\nfrom . import (\n a,\n b)\nfrom c import *\n'''", [".a", ".b", "c"]),
        ("x = f'pkg.plugins.{name}'", ["pkg.plugins", "pkg.plugins."]),
        ("x = f'pkg.test_{name}'", ["pkg.", "pkg.test_"]),
        ("x = 'pkg.' + name", ["pkg."]),
        ("x = 'pkg.%s' % name, 'other.{}'.format(name)", ["other.", "pkg."]),
        ("x = f'.{name}'", ["."]),
        ("x = '..' + name", [".."]),
        ("x = f'{__package__}.sub'", [".sub"]),
        ('x = f"{table["a.b"]}s {y:d}"', ["a.b"]),
        ("x = '.'.join(y), a + '.' + b, f'{a}.{b}', 'two words', '1.5', ''", []),
        ("'''a.b'''\nclass C:\n 'c.d'  # e.f\n def f(): 'g.h'", []),
        ("f(\n'a.b'\n)", ["a.b"]),
        ("def f(x='a.b'): pass", ["a.b"]),
    ],
)
def test_mentions(text, expected):
    problem, mentions = audit(text.encode())
    assert (problem, sorted(mentions)) == (None, expected)


def test_a_mention_has_the_line_of_its_first_string():
    text = b'"""a.b\n"""\n# c.d\nx = "a.b"\n\ny = ["c.d",\n "a.b"]\n'
    assert audit(text).mentions == {"a.b": 4, "c.d": 6}


@pytest.mark.parametrize(
    "text",
    [
        "print 'a', b,\nprint >>f, 1\nprint\nif x: print [y for y in z]",
        "exec 'x' in a, b",
        "try: pass\nexcept (A, B), e: raise A, 'no', tb",
        "x = `a` <> 0777 + 10L + 0xFFL + 1.05 + 1e-05",
        "x = ur'\\u', '\\N', b'é'",
        "def f(a, (b, (c, d)), e=(1, 2)): return lambda (g,): g",
        "if x:\n\ta\n        b",
        "async = await = nonlocal = True = 1",
        "type T[U = int] = list[U]\ndef f[V](x: V): pass",
        'x = f"{"a"}"',
        "from a import *\ndef f():\n from b import *",
    ],
)
def test_python_of_any_version_is_sound(text):
    assert audit(text.encode()).problem is None


@pytest.mark.parametrize(
    "text", ["def f(:\n pass", "if x\n pass", "x = 'a", "x = 1 1", " x = 1", "print 1 1", "\0"]
)
def test_broken_file_still_has_mentions(text):
    problem, mentions = audit(f"y = 'a.b'\n{text}".encode())
    assert problem.line == 2
    assert "a.b" in mentions
