"""Synthetic workspaces. Each shape takes a size, of which the awkward ones use a fixed part."""

import json
import random
from collections.abc import Callable, Iterable, Iterator

FILES_PER_FOLDER = 20
HEAD = (
    'load("@rules_python//python:defs.bzl", "py_library")\n\n'
    'package(default_visibility = ["//visibility:public"])\n'
)

Files = Iterator[tuple[str, str]]
Links = Callable[[int], list[int]]


def module(number: int) -> str:
    folder = number // FILES_PER_FOLDER
    return f"area{folder // 50}.part{folder}.m{number}"


def sources(count: int, imported: Links) -> Files:
    for number in range(count):
        imports = "".join(f"import {module(other)}\n" for other in imported(number))
        yield module(number).replace(".", "/") + ".py", f"import os\n{imports}\nVALUE = {number}\n"


def label(number: int) -> str:
    folder, _, name = module(number).rpartition(".")
    return f"//{folder.replace('.', '/')}:{name}"


def library(name: str, srcs: Iterable[str], deps: Iterable[str] = ()) -> str:
    lists = {"srcs": list(srcs), "deps": list(deps)}
    attrs = "".join(f"    {key} = {json.dumps(texts)},\n" for key, texts in lists.items() if texts)
    return f'\npy_library(\n    name = "{name}",\n{attrs})\n'


def build_file(numbers: Iterable[int], deps: Links = lambda number: []) -> str:
    return HEAD + "".join(library(f"m{n}", [f"m{n}.py"], map(label, deps(n))) for n in numbers)


def drawn_by_hand(count: int, deps: Links = lambda number: []) -> Files:
    """BUILD files with a target for each source."""
    for first in range(0, count, FILES_PER_FOLDER):
        numbers = range(first, min(first + FILES_PER_FOLDER, count))
        yield f"{label(first)[2:].partition(':')[0]}/BUILD", build_file(numbers, deps)


def layered(size: int) -> Files:
    """Each file imports up to five earlier ones."""
    choose = random.Random(0)
    return sources(size, lambda n: choose.sample(range(n), min(n, 5)))


def hub(size: int) -> Files:
    """Every file imports the same one."""
    return sources(size, lambda n: [0] if n else [])


def chain(size: int) -> Files:
    """One chain of imports through targets that people drew."""
    yield from sources(size // 5, lambda n: [n - 1] if n else [])
    yield from drawn_by_hand(size // 5)


def cycle(size: int) -> Files:
    """One cycle, which gets one target."""
    return sources(size // 20, lambda n: [(n + 1) % (size // 20)])


def drawn_cycle(size: int) -> Files:
    """One cycle through targets that people drew, which is a finding."""
    yield from cycle(size)
    yield from drawn_by_hand(size // 20)


def one_build_file(size: int) -> Files:
    """One BUILD file in which every target lacks a dep."""
    for number in range(size // 20):
        yield f"flat/m{number}.py", f"import flat.m{number // 2}\n" if number else "VALUE = 0\n"
    yield "flat/BUILD", build_file(range(size // 20))


def half_deleted(size: int) -> Files:
    """One BUILD file in which every other target has lost its source."""
    for number in range(size // 20):
        yield f"flat/m{2 * number}.py", "VALUE = 0\n"
    yield "flat/BUILD", build_file(range(size // 10))


def one_target(size: int) -> Files:
    """One target with half of the files as its sources, and an unused dep on each of the others."""
    count = size // 20
    yield from sources(count, lambda n: [])
    yield from drawn_by_hand(count)
    names = [f"m{number}.py" for number in range(count)]
    yield from ((f"big/{name}", "import os\n") for name in names)
    yield "big/BUILD", HEAD + library("big", names, map(label, range(count)))


def tangle(size: int) -> Files:
    """Layers of targets that people drew, in which one file in twenty imports a later one."""
    count, choose = size // 5, random.Random(0)
    below = [choose.sample(range(max(n - 500, 0), n), min(n, 5)) for n in range(count)]
    above = [[min(n + choose.randrange(2000), count - 1)] * (n % 20 == 0) for n in range(count)]
    yield from sources(count, lambda n: below[n] + above[n])
    yield from drawn_by_hand(count, below.__getitem__)


def transitive_use(size: int) -> Files:
    """A chain of unused deps, through which non-strict targets at its top reach their imports."""
    count = size // 5
    yield "buildgen.toml", "subtree.area0.strict_deps = false\n"
    yield from sources(count, lambda n: [n + count // 2] if n < min(1000, count // 2) else [])
    yield from drawn_by_hand(count, lambda n: [n + 1] if n + 1 < count else [])


SHAPES = {
    shape.__name__: shape
    for shape in (
        *(layered, hub, chain, cycle, drawn_cycle, one_build_file),
        *(half_deleted, one_target, tangle, transitive_use),
    )
}
