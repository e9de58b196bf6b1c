"""Applies planned edits to the bytes of one BUILD file."""

from codecs import BOM_UTF8
from collections.abc import Sequence

from buildgen._bazel.edits import (
    AddLoad,
    CopyStatements,
    Edit,
    MarkKept,
    Respell,
    StartFile,
    StatementEdit,
)
from buildgen._bazel.rules import MANAGED_MARK
from buildgen._edit.copying import with_copies
from buildgen._edit.document import Document
from buildgen._edit.error import EditError
from buildgen._edit.exports import edit_exports
from buildgen._edit.loads import edit_loads
from buildgen._edit.respell import respelled, with_keep_marks
from buildgen._edit.rules import edit_rules
from buildgen._edit.style import Style
from buildgen._edit.text import from_bytes, statements, to_bytes
from buildgen._edit.unused import drop_unused_variables
from buildgen._edit.verify import verified_text
from buildgen._starlark.limits import StarlarkError


def apply_edits(original: bytes | None, edits: Sequence[Edit], model: bytes = b"") -> bytes:
    """The file with the edits made and every other byte as it was.

    None starts a file, a managed one unless an edit says otherwise, with the line ends of `model`.
    Raises EditError unless the new text, read back, differs from the old by these edits alone.
    """
    style = Style().as_in(from_bytes(model)) if original is None else Style()
    if original is None:
        starts = (edit.data for edit in edits if isinstance(edit, StartFile))
        original = next(starts, (MANAGED_MARK + style.newline).encode())
    if not edits:
        return original
    mark = BOM_UTF8 if original.startswith(BOM_UTF8) else b""
    try:
        if replacements := [x for e in edits if isinstance(e, Respell) for x in e.replacements]:
            original = respelled(original, replacements)
        data = mark + to_bytes(_edited(from_bytes(original.removeprefix(mark)), edits, style))
        marks = [edit for edit in edits if isinstance(edit, MarkKept)]
        return with_keep_marks(data, marks) if marks else data
    except StarlarkError as error:
        raise EditError(str(error)) from error
    except UnicodeEncodeError as error:
        raise EditError(f"{error.object!r} cannot be written to a file") from error
    except RecursionError as error:
        raise EditError("the file is nested too deeply") from error


def _edited(text: str, every: Sequence[Edit], style: Style) -> str:
    style = style.as_in(text)
    lacks_final_newline = bool(text) and not text.endswith("\n")
    if lacks_final_newline:
        text += style.newline
    if copies := [edit for edit in every if isinstance(edit, CopyStatements)]:
        text = with_copies(text, style, copies)
    edits = [edit for edit in every if isinstance(edit, StatementEdit)]
    nodes = statements(text)
    document = Document(text, nodes, style)
    edit_rules(document, edits)
    drop_unused_variables(document)
    edit_loads(document, [edit for edit in edits if isinstance(edit, AddLoad)])
    edit_exports(document, edits)
    text = verified_text(document.lines, nodes, document.splices(), edits)
    return text.removesuffix("\n").removesuffix("\r") if lacks_final_newline else text
