"""Loads the workspace's .bzl files, evaluating each global only when it is used."""

import ast
from collections.abc import Callable
from typing import NamedTuple

from buildgen._bazel import label
from buildgen._bazel.definitions import Definition
from buildgen._starlark.interpreter import Interpreter
from buildgen._starlark.limits import StarlarkError, check_nesting
from buildgen._starlark.parse import as_load, decode, dotted_name, parse
from buildgen._starlark.values import UNKNOWN, Opaque, Scope, Symbol, Value

_BYTES_PER_STEP = 4


class Source(NamedTuple):
    """A parsed .bzl file."""

    loads: dict[str, Symbol]
    definitions: dict[str, ast.stmt]
    """The one statement that defines each global."""
    program: list[ast.stmt]
    """Instead of `definitions`, all the statements, if their order matters."""
    size: int


class Sources:
    """Parsed files. Only syntax is shared between evaluations, so none can affect another."""

    def __init__(self, read: Callable[[str], bytes], own_prefixes: tuple[str, ...]) -> None:
        self._read = read
        self._own_prefixes = own_prefixes
        self._parsed: dict[str, Source | None] = {}

    def local(self, text: str) -> str:
        """A label without this repository's own name."""
        return label.without_own_name(text, self._own_prefixes)

    def read(self, file: str) -> bytes | None:
        """The bytes of the file with this label, if it is in the workspace."""
        path = label.path_of(file)
        leaves = {"", ".", ".."}.intersection(path.split("/")) or "\\" in path or ":" in path
        try:
            return None if leaves or label.is_external(file) else self._read(path)
        except (OSError, ValueError):
            return None

    def get(self, file: str) -> Source | None:
        if file not in self._parsed:
            data = self.read(file) if file.endswith((".bzl", ".scl")) else None
            try:
                self._parsed[file] = None if data is None else _index(file, data)
            except StarlarkError:
                self._parsed[file] = None
        return self._parsed[file]


def loads_of(statement: ast.stmt, file: str) -> dict[str, Symbol] | None:
    """What a statement of `file` loads, by the names that it binds; None if it is no `load`."""
    load = as_load(statement)
    if load is None:
        return None
    source = label.absolute(load[0], label.package_of(file))
    return {name: Symbol(source, symbol) for name, symbol in load[1].items()}


def _index(file: str, data: bytes) -> Source:
    loads: dict[str, Symbol] = {}
    definitions: dict[str, ast.stmt] = {}
    program = []
    for statement in parse(decode(data)).body:
        match statement:
            case ast.FunctionDef(name=name) | ast.Assign([ast.Name(name)]):
                definitions[name] = statement
            case ast.Expr(value=ast.Constant()):
                continue
            case _ if (found := loads_of(statement, file)) is not None:
                loads |= found
                continue
            case ast.Expr(value=ast.Call() as call) if _changes_no_global(call, definitions):
                continue
        program.append(statement)
    if len(program) == len(definitions):
        return Source(loads, definitions, [], len(data))
    return Source(loads, {}, program, len(data))


def _changes_no_global(call: ast.Call, definitions: dict[str, ast.stmt]) -> bool:
    """True for a call that is given no variable, and whose function is foreign or empty."""
    match definitions.get(dotted_name(call.func)):
        case None | ast.FunctionDef(body=[ast.Pass()] | [ast.Expr(ast.Constant()), ast.Pass()]):
            names = (node.id for node in ast.walk(call) if isinstance(node, ast.Name))
            return not any(isinstance(definitions.get(name), ast.Assign) for name in names)
    return False


class Module(Scope):
    """The globals of a file."""

    __slots__ = ("_found", "_loader", "definitions", "loads")

    def __init__(self, file: str, loader: "Loader") -> None:
        super().__init__(file)
        self._loader = loader
        self._found: dict[str, Value] = {}
        self.loads: dict[str, Symbol] = {}
        self.definitions: dict[str, ast.stmt] = {}

    def missing(self, name: str) -> Value:
        if name in self._found:
            return self._found[name]
        if name in self.definitions:
            self.names[name] = UNKNOWN  # In case it is defined in terms of itself.
            self._loader.run(self, self.definitions[name])
            return self.names[name]
        if name in self.loads:
            self._found[name] = self._loader.load(self.loads[name], self.file)
        else:
            self._found[name] = super().missing(name)
        return self._found[name]

    def add_loads(self, loads: dict[str, Symbol]) -> None:
        self.loads |= loads
        self._found.clear()

    def close(self) -> None:
        self.names.clear()
        self._found.clear()


class Loader:
    """The modules of one evaluation."""

    def __init__(self, sources: Sources, interpreter: Interpreter) -> None:
        self._sources = sources
        self._interpreter = interpreter
        self._modules: dict[str, Module | None] = {}
        self._loaded_by: dict[str, set[str]] = {}

    @property
    def paths(self) -> tuple[str, ...]:
        """The files that have been asked for, whether or not they exist."""
        return tuple(sorted(map(label.path_of, self._modules)))

    def close(self) -> None:
        for module in filter(None, self._modules.values()):
            module.close()
        self._modules.clear()
        del self._interpreter

    def load(self, symbol: Symbol, importer: str = "") -> Value:
        """The value of a symbol. One of another repository is opaque but keeps its name."""
        file = self._sources.local(symbol.file)
        if label.is_external(file):
            return Opaque(symbol=symbol)
        self._note_load(importer, file)
        module = self._module(file)
        if module is None:
            return UNKNOWN
        if symbol.name in module.names:
            return module.names[symbol.name]
        if symbol.name not in module.definitions and symbol.name not in module.loads:
            return UNKNOWN
        check_nesting(self._interpreter.depth + 1)
        self._interpreter.depth += 1
        try:
            return module.missing(symbol.name)
        finally:
            self._interpreter.depth -= 1

    def run(self, module: Module, statement: ast.stmt) -> bool:
        """Run a top-level statement, as if no call were in progress. False if it fails."""
        running, self._interpreter.running = self._interpreter.running, []
        try:
            flow = self._interpreter.run([statement], module, [])
        finally:
            self._interpreter.running = running
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)]):
                if isinstance(value := module.names.get(name), Definition) and not value.symbol:
                    value.symbol = Symbol(module.file, name)
        return flow == "next"

    def _module(self, file: str) -> Module | None:
        if file not in self._modules:
            self._modules[file] = None
            source = self._sources.get(file)
            if source is not None:
                self._interpreter.budget.spend(source.size // _BYTES_PER_STEP)
                module = Module(file, self)
                module.loads, module.definitions = source.loads, source.definitions
                if all(self.run(module, statement) for statement in source.program):
                    module.is_frozen = True
                    self._modules[file] = module
        return self._modules[file]

    def _note_load(self, importer: str, file: str) -> None:
        importers = self._loaded_by.setdefault(file, set())
        if importer in importers:
            return
        importers.add(importer)
        seen, waiting = {importer}, [importer]
        while waiting:
            more = self._loaded_by.get(waiting.pop(), set()) - seen
            self._interpreter.budget.spend(1 + len(more))
            seen |= more
            waiting += more
        if file in seen:
            raise StarlarkError(f"load cycle: {importer} loads {file}, which leads back to it")
