"""What both scanners find, with the right values."""

from textwrap import dedent

import pytest

from buildgen._python import reference, skim
from buildgen._python.source import DEFERRED, DYNAMIC, OPTIONAL, TYPE_ONLY, Import

# Makes a file too long for the full syntax check, and gives the skim a place to stop lexing.
LONG_TAIL = "\ndef tail():\n" + "    value = 1\n" * 200


@pytest.fixture(params=[skim, reference], ids=["skim", "reference"])
def scanner(request):
    return request.param


@pytest.fixture
def scan(scanner):
    def scan_sound_text(text, **options):
        source = scanner.scan(dedent(text).encode(), **options)
        assert source.problem is None
        return source

    return scan_sound_text


def kinds(source):
    return {item.module: item.kind for item in source.imports}


@pytest.mark.parametrize("tail", ["", LONG_TAIL], ids=["short", "long"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("import a.b as c", [("a.b", "", 0, 1)]),
        ("import b, a . c", [("b", "", 0, 1), ("a.c", "", 0, 1)]),
        ("from a import b as c, d", [("a", "b", 0, 1), ("a", "d", 0, 1)]),
        ("from . import a\nfrom ...b.c import *", [("", "a", 1, 1), ("b.c", "*", 3, 2)]),
        ("from.a import(b)", [("a", "b", 1, 1)]),
        ("\nfrom a import (  # ) x\n b,\n c,\n)", [("a", "b", 0, 2), ("a", "c", 0, 2)]),
        ("from a \\\n import b\nimport \\\n c", [("a", "b", 0, 1), ("c", "", 0, 3)]),
        ("if x: import a; import b", [("a", "", 0, 1), ("b", "", 0, 1)]),
        ("x = (1,\n2); import a", [("a", "", 0, 2)]),
        ("if lambda: x[1:]: import a", [("a", "", 0, 1)]),
        ("match x:\n case {1: y}: import a", [("a", "", 0, 2)]),
        ("case: int = 1; import a", [("a", "", 0, 1)]),
        ('"""\nimport no\n"""\nimport a', [("a", "", 0, 4)]),
        ('"""\\"""\nimport no\n"""\nimport a', [("a", "", 0, 4)]),
        ("x = '''\nimport no\ndef f(): pass\n'''", []),
        ("x = '''\n# '''; import a", [("a", "", 0, 2)]),
        ("x = 'a\\\nimport no'", []),
        ("# it's: import no\nimport a", [("a", "", 0, 2)]),
        ("important = reimport = 1", []),
        ("import é.हिंदी, ﬁle", [("é.हिंदी", "", 0, 1), ("file", "", 0, 1)]),
        ('x = f"{y["#"]} {"\'" * 2}"; import a', [("a", "", 0, 1)]),
        ('x = f"""{"""\nimport no\n"""}"""\nimport a', [("a", "", 0, 4)]),
        ('x = f"{y:#x}{z!r:\'>{w["k"]}}{{"; import a', [("a", "", 0, 1)]),
        ('x = f"{\n1 # "\n}"\nimport a', [("a", "", 0, 4)]),
        ("x = 1 if'{'else 2; import a", [("a", "", 0, 1)]),
        ("type T[U] = list[U]\nclass C[V]:\n import a", [("a", "", 0, 3)]),
    ],
)
def test_import_statements(scan, text, expected, tail):
    assert scan(text + tail).imports == tuple(Import(*item, 0) for item in expected)


@pytest.mark.parametrize(
    ("handlers", "kind"),
    [
        ("except ImportError: pass", OPTIONAL),
        ("except (OSError,\n ModuleNotFoundError) as e:\n pass", OPTIONAL),
        ("except Exception: pass", OPTIONAL),
        ("except builtins.BaseException: pass", OPTIONAL),
        ("except: pass", OPTIONAL),
        ("except* ImportError: pass", OPTIONAL),
        ("except ImportError, e: pass", OPTIONAL),
        ("except OSError: raise\nexcept ImportError: pass", OPTIONAL),
        ("except ImportError as e: raise Missing() from e", OPTIONAL),
        ("except ValueError: pass", 0),
        ("finally: pass", 0),
    ],
)
def test_handler_decides_whether_an_import_is_optional(scan, handlers, kind):
    assert kinds(scan(f"try: import a\n{handlers}\n{LONG_TAIL}"))["a"] == kind


def test_kinds_in_a_try_statement(scan):
    source = scan("""
        try:
            import body
            def f():
                import deferred
            class C:
                import in_class
        except ImportError:
            import fallback
        except OSError:
            import other
        else:
            import orelse
        finally:
            import last
    """)
    optional = dict.fromkeys(["body", "in_class", "fallback"], OPTIONAL)
    assert kinds(source) == {**optional, "deferred": DEFERRED, "other": 0, "orelse": 0, "last": 0}


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("with suppress(ImportError): import a", OPTIONAL),
        ("with x, contextlib.suppress(OSError, ImportError):\n import a", OPTIONAL),
        ("with suppress(OSError): import a", 0),
        ("with raises(ImportError): import a", 0),
        ("if TYPE_CHECKING: import a", TYPE_ONLY),
        ("if (t.TYPE_CHECKING):\n if x:\n  import a", TYPE_ONLY),
        ("if x: pass\nelif typing.TYPE_CHECKING: import a", TYPE_ONLY),
        ("if not TYPE_CHECKING: pass\nelse: import a", TYPE_ONLY),
        ("if not TYPE_CHECKING: pass\nelif x: import a", TYPE_ONLY),
        ("if not TYPE_CHECKING: import a", 0),
        ("if TYPE_CHECKING: pass\nelse: import a", 0),
        ("if TYPE_CHECKING: pass\nimport a", 0),
        ("if TYPE_CHECKING or x: import a", 0),
        ("if TYPE_CHECKING:\n def f(): import a", TYPE_ONLY | DEFERRED),
        ("async def f():\n x = [\n1]\n# margin\n y = '''\n'''\n import a", DEFERRED),
        ("def f():\n try: import a\n except: pass", DEFERRED | OPTIONAL),
        ("def f(): pass\nif x:\n import a", 0),
    ],
)
def test_kind(scan, text, kind):
    assert kinds(scan(text)) == {"a": kind}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("importlib.import_module('a.b')", [("a.b", 0, 1, 0)]),
        ("x = [\n import_module(\n name='a' '.b')]", [("a.b", 0, 2, 0)]),
        ("__import__('a', globals(), locals(), [], 1)", [("a", 1, 1, 0)]),
        ("import_module('..a', package=__package__)", [("a", 2, 1, 0)]),
        ("import_module('..a', 'p.q')", [("p.a", 0, 1, 0)]),
        ("import_module('...a', 'p.q'); import_module('.a', other)", []),
        ("import_module(name); import_module(f'a.{b}'); import_module('a.' + b)", []),
        ("self.import_module('a'); my_import_module('a'); import_module('no name')", []),
        ("def f(x=__import__('a')): __import__('b')", [("a", 0, 1, 0), ("b", 0, 1, DEFERRED)]),
        ("@wrap(__import__('a'))\ndef f(): pass", [("a", 0, 1, 0)]),
        ("try: pass\nexcept __import__('a').Error: pass", [("a", 0, 2, 0)]),
        ("match __import__('a'):\n case _: pass", [("a", 0, 1, 0)]),
        ("x = f'{__import__(\"a\")}'", [("a", 0, 1, 0)]),
        ('x = f"{__import__("a")}"', [("a", 0, 1, 0)]),
        ("print __import__('a')", [("a", 0, 1, 0)]),
        ("pytest_plugins = 'a,b'", [("a", 0, 1, 0), ("b", 0, 1, 0)]),
        ("pytest_plugins: list[str] = [\n'a', other]", [("a", 0, 1, 0)]),
        ("pytest_plugins += 'a',", [("a", 0, 1, 0)]),
        ("def f():\n pytest_plugins = ['a']", []),
        ("x = util.Lazy('x', globals(), 'a.x')", [("a.x", 0, 1, DEFERRED)]),
        ("x = Lazy('x', 'a.x', 'Do not use.')", [("a.x", 0, 1, DEFERRED)]),
        ("x = Lazy('x', name='a.x', warning='b')", [("a.x", 0, 1, DEFERRED)]),
        ("x = Other('a.x')\nclass Lazy: pass", []),
    ],
)
def test_imports_named_by_a_string(scan, text, expected):
    assert scan(text + LONG_TAIL, loaders=("Lazy",)).imports == tuple(
        Import(module, "", level, line, kind | DYNAMIC) for module, level, line, kind in expected
    )


def test_name_stands_for_the_package_only_in_a_package(scan):
    text = "import_module('.a', __name__)"
    assert scan(text, is_package=True).imports == (Import("a", "", 1, 1, DYNAMIC),)
    assert scan(text).imports == ()


def test_comments_drop_imports(scan):
    source = scan("""
        import a  # noqa  # buildgen: ignore
        from b import (
            x,  # buildgen: ignore
        )
        # buildgen: ignore
        import kept
        import quoted; x = "# buildgen: ignore"
        import c.d, c.kept
        from e import x
        from f import x, y
        import_module("g")  # buildgen: ignore
        # gazelle:ignore c.d, e,f.x
    """)
    assert [(item.module, item.name) for item in source.imports] == [
        ("kept", ""),
        ("quoted", ""),
        ("c.kept", ""),
        ("f", "y"),
    ]


def test_comments_add_deps(scan):
    text = "# buildgen: dep //a:b, :c because\n# gazelle:include_dep @d//e,:c" + LONG_TAIL
    source = scan(text + "# buildgen: dep //last")
    assert source.extra_deps == (("//a:b", 1), (":c", 1), ("@d//e", 2), ("//last", 204))


@pytest.mark.parametrize(("value", "wanted"), [("false", False), ("T", True), ("perhaps", None)])
def test_conftest_annotation(scan, value, wanted):
    assert scan(f"# gazelle:include_pytest_conftest {value}").wants_conftest is wanted


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('if __name__ == "__main__":\n main()', True),
        ("if ('__main__'==__name__): main()", True),
        ("if __name__ == '__main__':\n '''doc'''\n print('__main__')", True),
        ("if __name__ != '__main__': pass", False),
        ("def f():\n if __name__ == '__main__': pass", False),
        ("'''\nif __name__ == '__main__':\n main()\n'''", False),
        ("# if __name__ == '__main__':", False),
    ],
)
def test_main_guard(scan, text, expected):
    assert scan(f"import a{LONG_TAIL}{text}").has_main_guard is expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", False),
        ('# note\nr"""Doc."""\nfrom __future__ import (\n annotations)\n', False),
        ("from __future__ import division\n'''\ndef f(): pass\n'''", False),
        ("from __future__ import division; x = 1", True),
        ("'''Doc.'''\nimport a", True),
        ("def f(): pass", True),
    ],
)
def test_has_code(scan, text, expected):
    assert scan(text).has_code is expected


def test_names_of_a_package(scan):
    text = "r'''doc'''\nfrom a import b as c  # note\ndef é(): return 1e5, f'{d!r}'"
    assert scan(text, is_package=True).names == ("a", "b", "c", "d", "é")
    assert scan(text).names == ()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("from .a import *", True),
        ("def __getattr__(name): pass", True),
        ("__getattr__, __all__ = attach()", True),
        ("globals().update(x)", True),
        ("sys.modules[__name__] = x", True),
        ("setattr(me, 'a', 1)", True),
        ("class C:\n def __getattr__(self, name): pass", False),
        ("x = 2 * 3  # globals()", False),
    ],
)
def test_package_that_could_supply_any_name(scan, text, expected):
    assert ("*" in scan(text, is_package=True).names) is expected


CLEAN = '''\
# -*- é -*-
"""Café."""
import a
from b import \\
    c
try:
    import d
except ImportError:
    pass
def f():
    import e
if __name__ == "__main__":
    f()
'''


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(CLEAN.encode("utf-8-sig"), id="bom"),
        pytest.param(CLEAN.replace("é -*-", "coding: latin-1").encode("latin-1"), id="coding"),
        pytest.param(CLEAN.replace("\n", "\r\n").encode(), id="crlf"),
        pytest.param(CLEAN.replace("\n", "\r").encode() + b"# coding: none", id="cr"),
        pytest.param(CLEAN.replace("\n", "\r", 3).replace("\n", "\r\n", 4).encode(), id="mixed"),
        pytest.param(CLEAN.replace("    ", "\t").encode(), id="tabs"),
        pytest.param(CLEAN.replace("\ni", "\n\fi").replace("\nd", "\n\fd").encode(), id="feeds"),
        pytest.param(CLEAN.rstrip().encode(), id="no final newline"),
        pytest.param(CLEAN.replace("pass", "print `0777L`, ur'x'").encode(), id="python 2"),
    ],
)
def test_files_as_people_save_them(scanner, data):
    expected = skim.scan(CLEAN.encode())
    assert [item.line for item in expected.imports] == [3, 4, 7, 11]
    assert scanner.scan(data) == expected


def test_no_warning_escapes(scanner, recwarn):
    source = scanner.scan(b"x = 1if y else '\\d'; import_module('\\d'); import a")
    assert (kinds(source), recwarn.list) == ({"a": 0}, [])


@pytest.mark.parametrize(
    "text",
    [
        "import a\nx = t'{a}'",
        "import a\nx = [*b for b in a]",
        "lazy import a",
        "lazy from a import b",
    ],
)
def test_the_syntax_of_the_newest_pythons(scan, text):
    assert [item.module for item in scan(text).imports] == ["a"]


def test_python_2_may_join_text_and_bytes(scan):
    """libcst refuses that with an error of another kind than for bad syntax."""
    assert [item.module for item in scan("import a\nx = 'a' b'b'").imports] == ["a"]
