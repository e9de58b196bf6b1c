"""Applies planned edits to the bytes of one BUILD file."""

from codecs import BOM_UTF8
from collections.abc import Sequence

from buildgen._bazel.edits import AddLoad, Edit
from buildgen._bazel.rules import MANAGED_MARK
from buildgen._edit.document import Document
from buildgen._edit.error import EditError
from buildgen._edit.exports import edit_exports
from buildgen._edit.loads import edit_loads
from buildgen._edit.rules import edit_rules
from buildgen._edit.style import Style
from buildgen._edit.text import from_bytes, statements, to_bytes
from buildgen._edit.verify import verified_text
from buildgen._starlark.limits import StarlarkError


def apply_edits(original: bytes | None, edits: Sequence[Edit], model: bytes = b"") -> bytes:
    """The file with the edits made and every other byte as it was.

    None starts a managed file, with the line ends of `model`.
    Raises EditError unless the new text, read back, differs from the old by these edits alone.
    """
    if original is None:
        original = (MANAGED_MARK + Style().as_in(from_bytes(model)).newline).encode()
    if not edits:
        return original
    mark = BOM_UTF8 if original.startswith(BOM_UTF8) else b""
    try:
        return mark + to_bytes(_edited(from_bytes(original.removeprefix(mark)), edits))
    except StarlarkError as error:
        raise EditError(str(error)) from error
    except UnicodeEncodeError as error:
        raise EditError(f"{error.object!r} cannot be written to a file") from error
    except RecursionError as error:
        raise EditError("the file is nested too deeply") from error


def _edited(text: str, edits: Sequence[Edit]) -> str:
    style = Style().as_in(text)
    lacks_final_newline = bool(text) and not text.endswith("\n")
    if lacks_final_newline:
        text += style.newline
    nodes = statements(text)
    document = Document(text, nodes, style)
    edit_rules(document, edits)
    edit_loads(document, [edit for edit in edits if isinstance(edit, AddLoad)])
    edit_exports(document, edits)
    text = verified_text(document.lines, nodes, document.splices(), edits)
    return text.removesuffix("\n").removesuffix("\r") if lacks_final_newline else text
