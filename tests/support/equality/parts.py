"""Writes the files and the switches that features are made of."""

import re

from support.equality.switches import Block, Entry, Without
from support.workspace import build_file, rule

PLAIN = "X = 1\n"
FORMS = {
    "plain": "import {}",
    "from": "from {} import X",
    "star": "from {} import *",
    "lazy": "def load():\n    import {}",
    "type-only": "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import {}",
    "guarded": "try:\n    import {}\nexcept ImportError:\n    pass",
    "by name": "import importlib\nimportlib.import_module('{}')",
    "ignored": "import {}  # buildgen: ignore",
}


def package(folder, *rules, public=True):
    """With a source for each that the rules list. A bare name is a library."""
    text = build_file(*(rule(x) if x.isidentifier() else x for x in rules), public=public)
    sources = re.findall(r'"([\w/]+\.py)"', text)
    return {f"{folder}/{x}": PLAIN for x in sources} | {f"{folder}/BUILD": text}


def plain(folder, names):
    return {f"{folder}/{name}.py": PLAIN for name in names.split()}


def policy(folder, *settings):
    path = f"{folder}/buildgen.toml"
    return {path: ""}, *(Block(path, setting) for setting in settings)


def locked(*lines):
    return [Block("lock.txt", x if "==" in x else f"{x}==1.0") for x in lines]


def imports(module, others, form="plain"):
    return [code(module, FORMS[form].format(other)) for other in others.split()]


def code(module, text):
    return Block(module.replace(".", "/") + ".py", text)


def deps(label, values):
    return [Entry(label, value) for value in values.split()]


def without(switches):
    return map(Without, switches)


def alias(name, actual):
    return f'alias(\n    name = "{name}",\n    actual = "{actual}",\n)\n'


def unit_test(name, **attrs):
    return rule(name, kind="py_test", **attrs)
