"""The ways in which the result for one target depends on the imports or deps of another.

A feature is some files, and the switches that bear on them. With all its switches on, the
dependency is there. Every workspace has the libraries `//core:a` to `//core:d`.
"""

from support.equality.parts import (
    PLAIN,
    alias,
    code,
    deps,
    imports,
    locked,
    package,
    plain,
    policy,
    unit_test,
    without,
)
from support.equality.switches import Block, Entry, Swap, Without
from support.pytest_projects import PROJECT, TEST, UNITTEST_GUARD, options
from support.workspace import MODULE, rule

EVERYONE = ["//visibility:public"]
PIP = f"""{MODULE}bazel_dep(name = "platforms", version = "1.0.0")
pip = use_extension("@rules_python//python/extensions:pip.bzl", "pip")
pip.parse(hub_name = "pypi", python_version = "3.12", requirements_lock = "//:lock.txt")
"""
_SECOND_HUB = (
    'pip.parse(hub_name = "other", python_version = "3.12", requirements_lock = "//hubs:lock.txt")'
)
_MAIN = "if __name__ == '__main__':\n    print(X)"
_CASE = "import unittest\nclass It(unittest.TestCase):\n    def test_it(self): pass\n"
_PYPROJECT = PROJECT + options('addopts = "-ra"') + '[project.scripts]\ntill = "mart.till:X"\n'
_FORBID = 'forbid = [{from = "//auto:b", to = "//auto:c", reason = "-", except = ["//auto:b"]}]'
_PROTOS = """proto_library(name = "a_proto", srcs = ["a.proto"])

proto_library(name = "b_proto", srcs = ["b.proto"])

py_proto_library(name = "both", deps = [":a_proto"])
"""
_TWINS = """MORE = []
def house(name, deps = [], visibility = None):
    native.py_library(name = name, srcs = [name + ".py"], deps = deps, visibility = visibility)
    native.py_test(name = name + "_test", srcs = [name + "_test.py"], deps = deps + MORE + [name])
"""


def _indirect(top, below, strictness):
    """A target that is not strict reaches an import through the unused dep of one that is."""
    return [
        package(top, "top", "side") | package(below, "mid", "low"),
        *policy(top, f"strict_deps = {strictness}"),
        *imports(f"{top}.top", f"{top}.side {below}.low core.a"),
        *imports(f"{top}.side", f"{below}.mid"),
        *imports(f"{below}.low", "core.a"),
        *deps(f"//{top}:top", ":side"),
        *deps(f"//{top}:side", f"//{below}:mid"),
        *deps(f"//{below}:mid", ":low"),
        *deps(f"//{below}:low", "//core:a"),
        *without(deps(f"//{top}:top", f"//{below}:low //core:a")),
    ]


def _managed(top, *settings):
    return [
        plain(top, "a b c sub/__init__ sub/d sub/e"),
        *policy(top, "managed = true", *settings),
        *imports(f"{top}.a", f"{top}.b {top}.sub.d"),
        *imports(f"{top}.b", f"{top}.c"),
        *imports(f"{top}.c", f"{top}.a", "type-only"),
        *imports(f"{top}.sub.d", f"{top}.sub.e"),
        *imports(f"{top}.sub.e", f"{top}.a", "lazy"),
        *imports("app.a", f"{top}.b"),
        *imports("lib.a", f"{top}.b"),
        Entry(f"//{top}:b", "//core:__pkg__", "visibility"),
    ]


FEATURES = {
    "not strict": _indirect("lax", "firm", "false"),
    "strict for changes": _indirect("half", "hard", '"changes"'),
    "managed files": _managed("auto", "visibility.max_packages = 2", _FORBID),
    "package mode": _managed("whole", 'generate.mode = "package"'),
    "cycles": [
        package("ring", "a", "b", "c", "d"),
        *imports("ring.a", "ring.b ring.d"),
        *imports("ring.b", "ring.c"),
        *imports("ring.c", "ring.a core.a"),
        *imports("ring.d", "ring.b"),
        *imports("ring.b", "ring.a", "lazy"),
        *without(deps("//ring:c", ":d")),
    ],
    "refusals": [
        package("shut", "secret", "inner", public=False) | package("knock", "user", "via"),
        *imports("knock.user", "shut.secret knock.via"),
        *imports("shut.secret", "shut.inner"),
        *imports("shut.inner", "core.a core.b"),
        *deps("//knock:user", "//core:a"),
        *deps("//knock:via", "//core:b"),
        Without(Entry("//shut:secret", "//knock:__pkg__", "visibility")),
    ],
    "unseen sources": [
        package("fog", 'load("@far//:x.bzl", "ALL")', 'py_library(name = "all", srcs = ALL)\n'),
        plain("fog", "lost") | package("path", "via"),
        *imports("fog.lost", "core.a core.b"),
        *deps("//fog:all", "//path:via"),
        *deps("//path:via", "//core:a //core:b"),
    ],
    "umbrellas": [
        package("umb", rule("all", srcs=[]), rule("only", srcs=[]), "one", "two"),
        package("rain", "user"),
        *policy("rain", 'umbrellas."//umb:all" = "prefer"'),
        *deps("//umb:all", ":one :two"),
        *deps("//umb:only", ":one"),
        *deps("//app:b", "//umb:only"),
        *imports("app.b", "umb.one"),
        *imports("rain.user", "umb.one"),
        *without(imports("rain.user", "umb.two")),
        *imports("umb.two", "rain.user"),
        *deps("//umb:two", "//rain:user"),
        *without(deps("//rain:user", "//umb:all //umb:one")),
    ],
    "aliases": [
        package("aka", alias("first", "//core:a"), alias("yaml", "@pypi//pyyaml"), "x", "y"),
        package("bka", "x", "y"),
        *deps("//bka:y", "//aka:first"),
        *imports("bka.y", "core.a"),
        *deps("//aka:x", ":first :yaml"),
        *deps("//aka:y", ":first :yaml"),
        *imports("aka.x", "core.a yaml"),
        *imports("aka.y", "core.a yaml"),
        *imports("bka.x", "core.a yaml"),
        *without(deps("//bka:x", "//aka:first //aka:yaml //core:a @pypi//pyyaml")),
    ],
    "facades": [
        package(
            "face",
            rule("face", srcs=["__init__.py"], visibility=EVERYONE),
            rule("front", srcs=[], visibility=EVERYONE),
            *("impl", "deep"),
            public=False,
        ),
        package("fan", "user", "via"),
        *policy("fan", "strict_deps = false"),
        *imports("face.__init__", "face.impl"),
        *imports("face.impl", "face.deep"),
        *imports("fan.user", "face.deep fan.via"),
        *imports("fan.via", "face"),
        *imports("app.c", "face.impl"),
        *deps("//face:front", ":impl"),
        *without(deps("//fan:user", "//face :via")),
    ],
    "shared arguments": [
        package("twin", 'load(":house.bzl", "house")', 'house(\n    name = "a",\n)\n', "b", "c"),
        plain("twin", "a a_test") | {"twin/house.bzl": _TWINS},
        Swap("twin/house.bzl", "MORE = []", 'MORE = ["//core:a"]'),
        *imports("twin.a", "core.a core.b"),
        *imports("twin.a_test", "core.b twin.b"),
        *imports("twin.b", "twin.c"),
        *imports("twin.c", "twin.a"),
    ],
    "widening": [
        package("wide", "a", rule("b", visibility=["//lib:__pkg__"]), public=False),
        *policy("wide", 'visibility.on_violation = "widen"'),
        *imports("app.a", "wide.a wide.b"),
        *imports("lib.b", "wide.a"),
        Without(Entry("//wide:a", "//app:__pkg__", "visibility")),
    ],
    "testonly": [
        package("kit", rule("fake", testonly=True), "real") | plain("kit/tests", "aid more"),
        *policy("kit/tests", "managed = true"),
        *imports("kit.real", "kit.fake"),
        *without(imports("kit.real", "kit.tests.aid")),
        *imports("kit.tests.aid", "kit.tests.more"),
        *imports("kit.tests.more", "kit.fake"),
    ],
    "forbidden imports": [
        package("law", "a", "b", "c"),
        *policy(
            "law",
            '[[forbid]]\nfrom = "//law/..."\nto = "//core/..."\nreason = "apart"\n'
            'except = ["//law:a -> //core:a", "//law:all -> //core:b"]',
        ),
        *imports("law.a", "core.a core.b"),
        *imports("law.b", "core.b law.a"),
        *imports("law.c", "core.a law.b"),
        *deps("//law:b", "//core:a"),
    ],
    "two hubs": [
        package("hubs", "top", "mid", "low", "side") | {"hubs/lock.txt": "six==1\nrich==1\n"},
        Block("MODULE.bazel", _SECOND_HUB),
        *imports("hubs.top", "hubs.mid hubs.side"),
        *imports("hubs.mid", "hubs.low six"),
        *imports("hubs.low", "rich"),
        *imports("hubs.side", "six yaml"),
        *without(deps("//hubs:mid", "@pypi//six @other//six")),
    ],
    "wheel spellings": [
        package("spell", "a", "b", "c") | package("echo", "a"),
        *locked("types-pyyaml"),
        *deps("//spell:a", "@pypi_six//:pkg @pypi_pyyaml//:pkg //spell:c //core:a"),
        *deps("//spell:b", "@pypi//six:pkg"),
        *imports("spell.a", "six yaml spell.c"),
        *imports("spell.b", "six spell.c"),
        *imports("echo.a", "six yaml"),
        *without(deps("//echo:a", "@pypi//six @pypi//six:pkg @pypi_six//:pkg")),
    ],
    "platforms": [
        package("port", "a", unit_test("a_test")),
        *locked("colorama==1 ; sys_platform == 'win32'", "uvloop==1 ; sys_platform != 'win32'"),
        *imports("port.a", "colorama uvloop", "guarded"),
        *imports("port.a_test", "colorama"),
        *deps("//port:a", "@pypi//colorama"),
        code("port.a", "import sys\nif sys.version_info < (3, 8):\n    import six"),
    ],
    "plugins and extras": [
        package("plug", "top", "mid", "low"),
        *locked("flask", "flask-cors", "acme[fast]==1", "turbo==1\n    # via acme"),
        *imports("plug.top", "plug.mid"),
        *imports("plug.mid", "plug.low acme"),
        *imports("plug.low", "flask"),
        *deps("//plug:top", "@pypi//flask_cors @pypi//turbo"),
    ],
    "frameworks": [
        package("site_", "settings", "mid", rule("run", kind="py_binary")),
        package("blog", "models", "signals"),
        *locked("django"),
        code("site_.settings", "INSTALLED_APPS = ['blog']"),
        *imports("site_.run", "site_.mid"),
        *imports("site_.mid", "site_.settings"),
        *imports("blog.models", "site_.settings django"),
        *deps("//site_:run", "//blog:models //blog:signals"),
    ],
    "a framework that is only imported": [
        package("jobs", "conf", "boot", "tasks"),
        *policy("jobs", '[[frameworks]]\nname = "belt"\nsettings = ["JOBS"]\nloads = ["{}.tasks"]'),
        code("jobs.conf", "JOBS = ['jobs']"),
        *imports("jobs.boot", "belt", "guarded"),
        *without(deps("//jobs:conf", ":tasks")),
    ],
    "doctests": [
        package("doc", "shown", "aid", "mid", unit_test("run")),
        {"doc/shown.py": '"""\n>>> import doc.aid\n"""\n'},
        *imports("doc.run", "doctest doc.mid"),
        *imports("doc.mid", "doc.shown"),
        *deps("//doc:shown", ":aid"),
        *without(deps("//doc:run", ":aid :shown")),
    ],
    "empty modules": [
        package("flag", "on", "probe", "user") | {"flag/on.py": ""},
        *imports("flag.probe", "flag.on", "guarded"),
        *deps("//flag:user", ":on"),
        *deps("//app:d", "//flag:on"),
    ],
    "imported scripts and tests": [
        plain("cmd_", "user") | {"cmd_/tool.py": f"{PLAIN}\n{_MAIN}\n"},
        {"cmd_/tool_test.py": _CASE + UNITTEST_GUARD},
        *policy("cmd_", "managed = true"),
        *without(imports("cmd_.user", "cmd_.tool cmd_.tool_test")),
        *without(imports("cmd_.tool_test", "cmd_.tool")),
        *without(imports("app.b", "cmd_.tool")),
    ],
    "idle tests": [
        package("idle", unit_test("a_test", srcs=["a_test.py", "b_test.py"]), unit_test("c_test")),
        {"idle/a_test.py": _CASE + UNITTEST_GUARD, "idle/b_test.py": _CASE},
        {"idle/c_test.py": _CASE},
        *imports("idle.a_test", "idle.b_test idle.c_test"),
        *imports("app.d", "idle.c_test"),
    ],
    "files that are set aside": [
        package("wait", "user", '# py_library(name = "old", srcs = ["old.py"])\n'),
        plain("wait", "later last never"),
        *policy("wait", 'generate.skip_until_imported = ["la*.py"]', 'exclude = ["never.py"]'),
        *imports("wait.later", "wait.last wait.old"),
        *imports("wait.never", "wait.last"),
        *imports("wait.user", "wait.never"),
        *without(imports("wait.user", "wait.later wait.old")),
        *deps("//wait:user", "//core:a"),
    ],
    "src roots": [
        package("proj/src/shop", "cart", "tax", "till"),
        *imports("proj.src.shop.cart", "shop.tax"),
        *imports("proj.src.shop.till", "shop.tax"),
        *imports("app.c", "shop.cart"),
        *without(imports("app.d", "proj.src.shop.tax")),
    ],
    "declared roots": [
        package("vend", rule("root", imports=["."]), "tool"),
        package("vend/pin/sub", "leaf"),
        *imports("lib.c", "pin.sub.leaf"),
        *without(imports("lib.c", "root tool")),
        *deps("//lib:c", "//vend:root"),
        *deps("//vend/pin/sub:leaf", "//vend:root"),
    ],
    "pytest": [
        plain("py_", "mart/__init__ mart/cart mart/till tests/aid tests/conftest"),
        {
            "py_/pyproject.toml": _PYPROJECT,
            "py_/tests/test_a.py": TEST,
            "py_/tests/test_b.py": TEST,
        },
        *policy("py_", "managed = true"),
        *locked("pytest", "pytest-mock"),
        *imports("py_.tests.test_a", "aid mart"),
        *imports("py_.tests.test_b", "aid"),
        Without(Entry("//py_/tests:test_b", ".", "imports")),
        *imports("py_.tests.conftest", "aid mart.till"),
        *imports("py_.mart.till", "mart.cart"),
        code("py_.tests.test_a", "def test_cart(mocker):\n    assert mart.cart.X"),
        code("py_.tests.aid", "import pytest\n@pytest.fixture\ndef mocker(): pass"),
    ],
    "roots that pytest inserts": [
        package("hand", unit_test("a_test"), rule("prop", testonly=True), "mid"),
        package("hand/more", rule("base", imports=[".."])),
        *locked("pytest"),
        *imports("hand.a_test", "pytest prop hand.mid"),
        *imports("hand.mid", "hand.more.base"),
        Without(Entry("//hand:a_test", ".", "imports")),
    ],
    "modules named in strings": [
        plain("ext", "host/loader host/mid host/plugin") | {"ext/test_it.py": TEST},
        {"ext/pyproject.toml": PROJECT.replace("shop", "host")},
        *policy("ext", "managed = true"),
        *locked("pytest"),
        code("ext.host.loader", "import importlib\nimportlib.import_module(X)"),
        code("ext.host.loader", "NAMES = ['ext.host.plugin']"),
        code("ext.host.mid", "from importlib import metadata\nV = metadata.version('host')"),
        *imports("ext.test_it", "ext.host.mid"),
        *imports("ext.host.mid", "ext.host.loader"),
        *without(imports("ext.host.mid", "ext.host.plugin")),
    ],
    "data": [
        package("res", "reader", "mid", rule("holder", data=["table.csv"])),
        {"res/table.csv": ""},
        code("res.reader", "from pathlib import Path\nopen(Path(__file__).parent / 'table.csv')"),
        *imports("res.reader", "res.mid"),
        *imports("res.mid", "res.holder"),
        Without(Entry("//res:reader", "table.csv", "data")),
    ],
    "generated modules": [
        package("wire", _PROTOS, "user") | {"wire/a.proto": "", "wire/b.proto": ""},
        *deps("//wire:both", ":a_proto :b_proto"),
        *imports("wire.user", "wire.a_pb2 wire.b_pb2"),
    ],
    "marks of strictness": [
        package("mark", 'load("@far//:x.bzl", "exact")', rule("a", kind="exact")),
        package("mark/own", "b"),
        *policy(
            "mark",
            "strict_deps = true",
            'macros = [{name = "exact", role = "library", takes_strict_deps = true}]',
        ),
        *imports("mark.a", "mark.own.b"),
        Entry("//mark/own:b", "//lib:__pkg__", "visibility"),
    ],
    "outside labels": [
        package("out", "a", "b", "c") | package("third_party/numpy", rule("numpy", srcs=[])),
        *policy("out", 'resolve.attr = ["@one//:attr", "@two//:attr"]'),
        *imports("out.a", "attr numpy out.b"),
        *deps("//out:a", "//out:gone"),
        *deps("//out:b", "//third_party/numpy @two//:other"),
        *deps("//out:c", "//nowhere:scipy"),
        *imports("out.c", "scipy"),
    ],
    "parent packages": [
        package("nest", rule("init", srcs=["__init__.py"]), "a", "b", "c"),
        *imports("nest.a", "nest"),
        *imports("nest.b", "nest"),
        *imports("app.a", "nest", "star"),
        *deps("//app:a", "//nest:a"),
        code("nest.__init__", "__all__ = ['a']"),
        *without(imports("nest.__init__", "nest.c")),
        *deps("//nest:b", ":init"),
        *deps("//nest:c", ":init"),
    ],
    "several owners": [
        package("dup", "a", "b", rule("x", srcs=["both.py"]), rule("y", srcs=["both.py", "a.py"])),
        package("pud", rule("x", srcs=["both.py"]), rule("y", srcs=["both.py"])),
        *imports("dup.both", "core.a dup.b"),
        *imports("dup.b", "pud.both"),
        *imports("dup.b", "dup.a"),
        *without(deps("//dup:b", "//pud:y")),
        Without(Entry("//pud:x", "//pud:__pkg__", "visibility")),
    ],
}
