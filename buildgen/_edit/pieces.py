"""Hands a long call to libcst in pieces, as it takes kilobytes for each element at once."""

from contextlib import suppress

from buildgen._edit.concrete import read_call
from buildgen._edit.error import EditError
from buildgen._edit.plain import read_plain_call
from buildgen._edit.tree import Atom, Brackets, Expression, Item, Sum
from buildgen._starlark.tokens import Run, placeholder, take_runs


def read_call_in_pieces(code: str) -> Brackets:
    """Gives what `read_call` gives."""
    around, runs = take_runs(code)
    if runs:
        with suppress(EditError):  # not every comma ends an element: a lambda has its own
            fillers = [placeholder(name, run) for name, run in runs.items()]
            call = read_call("".join(map(str.__add__, around, [*fillers, ""])))
            _put_back(call, runs)
            return call
    return read_call(code)


def _put_back(value: Expression, runs: dict[str, Run]) -> None:
    if isinstance(value, Atom):
        value.code = _restored(value.code, runs)
    elif isinstance(value, Sum):
        for operand in value.operands:
            _put_back(operand, runs)
    else:
        value.function = _restored(value.function, runs)
        written, value.items = value.items, []
        for item in written:
            if isinstance(item.value, Atom) and item.value.code in runs:
                _add_run(value.items, runs[item.value.code], item.trail)
            else:
                _put_back(item.value, runs)
                value.items.append(item)


def _add_run(items: list[Item], run: Run, trail: str) -> None:
    """A run begins with the rest of the line before it, and ends without the rest of its own."""
    code = f"f([{run.text}])"
    elements = (read_plain_call(code) or read_call(code)).items[0].value
    assert isinstance(elements, Brackets)
    items[-1].trail, elements.items[-1].trail = elements.opener.trail, trail
    items += elements.items


def _restored(code: str, runs: dict[str, Run]) -> str:
    for name, run in runs.items():
        code = code.replace(placeholder(name, run), run.text)
    return code
