"""Every spelling of a call that imports, in both scanners."""

import pytest

from buildgen._python import reference, skim
from buildgen._python.source import DYNAMIC, OPTIONAL

PADDING = "\ndef padding():\n" + "    value = 1\n" * 200


@pytest.fixture(params=[skim, reference], ids=["skim", "reference"])
def called(request):
    def imports_of_calls(head, call, **options):
        """The call comes last, beyond where the skim would stop."""
        text = f"{head}\n{PADDING}\ndef first(): pass\n{call}\ndef last(): pass\n"
        source = request.param.scan(text.encode(), **options)
        assert source.problem is None
        return [
            "." * x.level + x.module + f":{x.name}" * bool(x.name) + "?" * (x.kind & OPTIONAL)
            for x in source.imports
            if x.kind & DYNAMIC
        ]

    return imports_of_calls


@pytest.mark.parametrize(
    ("head", "call", "expected"),
    [
        ("from importlib import import_module as load", "load('a.b')", ["a.b"]),
        ("from importlib import (\n util,\n import_module as load)", "load(name='a')", ["a"]),
        ("import importlib as il", "il.import_module('a')", ["a"]),
        ("import importlib.util\nload = importlib.import_module", "load('a')", ["a"]),
        ("import importlib as il\nload: Loader = il.import_module\nget = load", "get('a')", ["a"]),
        (
            "try: from importlib import import_module\nexcept ImportError:\n"
            " def import_module(name): pass",
            "import_module('a')",
            ["a"],
        ),
        ("class C:\n def import_module(self): pass", "import_module('a')", ["a"]),
        ("import runpy", "runpy.run_module('a.b', run_name='__main__')", ["a.b:__main__"]),
        ("from runpy import run_module as run", "run(mod_name='a')", ["a:__main__"]),
        ("import pkgutil", "pkgutil.resolve_name('a.b:C.d')", ["a.b"]),
        ("from pkgutil import resolve_name", "resolve_name('a.b.C')", ["a.b:C"]),
        ("import pytest", "np = pytest.importorskip('a', minversion='1')", ["a?"]),
        ("", "__import__('a', fromlist=['b', '', '*'])", ["a", "a:b?"]),
        ("", "__import__('', globals(), None, ('b',), 1)", [".:b?"]),
    ],
)
def test_spellings(called, head, call, expected):
    assert called(head, call) == expected


@pytest.mark.parametrize(
    ("head", "call"),
    [
        ("from wasm import import_module", "import_module('a')"),
        ("def import_module(name): pass", "import_module('a')"),
        ("from . import importlib", "importlib.import_module('a')"),
        ("import pkgutil\nfrom dns import resolve_name", "resolve_name('a.b')"),
        ("import runpy", "run_module('a'); vm.run_module('a')"),
        ("from importlib import import_module as load", "def f(load): load('a')"),
        ("from importlib import import_module as load", "yaml.load('a')"),
    ],
)
def test_a_namesake_imports_nothing(called, head, call):
    assert called(head, call) == []


@pytest.mark.parametrize(
    ("arguments", "in_module", "in_package"),
    [
        ("'.a', __spec__.parent", [".a"], [".a"]),
        ("package=__package__, name='..a'", ["..a"], ["..a"]),
        ("'..a', __name__", [".a"], ["..a"]),
        ("'.a', __package__ + '.b'", [".b.a"], [".b.a"]),
        ("'.a', __name__.rpartition('.')[0]", [".a"], ["..a"]),
        ("f'{__package__}.a'", [".a"], [".a"]),
        ("f'{__name__}.a'", [], [".a"]),
        ("__package__ + '.' + 'a'", [".a"], [".a"]),
        ("'%s.a' % __package__", [".a"], [".a"]),
        ("'{}.a'.format(__package__)", [".a"], [".a"]),
        ("'a' + '.b'", ["a.b"], ["a.b"]),
        ("f'{__package__}_a'", [], []),
        ("f'{__package__}.{name}'", [], []),
        ("f'{__package__!r}.a'", [], []),
        ("f'{other}.a'", [], []),
    ],
)
def test_built_names(called, arguments, in_module, in_package):
    call = f"importlib.import_module({arguments})"
    assert called("import importlib", call) == in_module
    assert called("import importlib", call, is_package=True) == in_package
