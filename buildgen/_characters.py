"""Names what an editor does not show: the encoding of a file, and characters that mislead."""

import codecs
import unicodedata

from buildgen._regex import regex

# UTF-32 comes first, as one of its marks starts with one of UTF-16.
_MARKS = {
    "UTF-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "UTF-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}
CR_LINE_ENDS = "ends its lines with a carriage return alone; save it with LF or CRLF line ends"
_LINE_NUMBER = regex(r"\bline:? +(\d+)")
_UNUSUAL = regex(r"[^\t\n\f\r -~]")
_LOOK_ALIKE = regex(
    # Accents, dashes, quotes and dots as word processors type them, and full-width ASCII.
    "[\u00b4\u2010-\u201f\u2026\u2032\u2033\u2212\uff01-\uff5e]"
    # A Greek or Cyrillic letter in a Latin word.
    "|(?<=[A-Za-z])[\u0370-\u04ff]|[\u0370-\u04ff](?=[A-Za-z])"
)


def why_not_text(data: bytes) -> str:
    """What follows "the file" in a message, if it is in a wide encoding or no text at all."""
    for encoding, marks in _MARKS.items():
        if data.startswith(marks):
            return f"is in {encoding}; save it as UTF-8"
    return "holds binary data, or is in UTF-16; save it as UTF-8 text" if b"\0" in data else ""


def ends_lines_with_cr(data: bytes) -> bool:
    """Whether most lines end in a carriage return alone."""
    inside = data.rstrip() if b"\r" in data else b""
    return inside.count(b"\r") - inside.count(b"\r\n") > inside.count(b"\n")


def named(character: str) -> str:
    if "\udc80" <= character <= "\udcff":  # as `surrogateescape` leaves it
        return f"the byte 0x{ord(character) & 0xFF:X} (not UTF-8)"
    name = unicodedata.name(character, "").lower()
    return f"U+{ord(character):04X}" + f" ({name})" * bool(name)


def note_on(text: str, subject: str = "it") -> str:
    """For the end of a message about a text: its first invisible or look-alike character."""
    for found in _UNUSUAL.finditer(text):
        if not found[0].isprintable() or _LOOK_ALIKE.match(text, found.start()):
            return f"; {subject} holds {named(found[0])}"
    return ""


def note_on_line(text: str, line: int) -> str:
    """Lines count from 1."""
    return note_on("".join(text.split("\n", line)[line - 1 : line]), "the line")


def parse_failure(error: Exception, data: bytes) -> str:
    """The message of a parser that names a line in it, with what that does not tell."""
    if reason := why_not_text(data):
        return f"it {reason}"
    if ends_lines_with_cr(data):
        return f"it {CR_LINE_ENDS}"
    text = data.decode("utf-8-sig", "replace")
    if isinstance(error, UnicodeDecodeError):
        line = error.object.count(b"\n", 0, error.start) + 1
        return f"line {line} is not in UTF-8; save the file as UTF-8"
    place = _LINE_NUMBER.search(str(error))
    line = int(place[1]) if place else text.rstrip().count("\n") + 1
    return f"{error}{note_on_line(text, line)}"
