"""Tells a file's format from its name and first bytes, and finds the reader for it."""

import re
from functools import cache
from importlib.metadata import EntryPoint, entry_points

from docman.readers.decoding import plain_line_ends
from docman.readers.source import Reader, Source, Unreadable
from docman.types.files import Cause

HEAD_BYTES = 8192
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
IMAGE_SIGNATURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|II\*\x00|MM\x00\*|GIF8[79]a|BM.{4}\x00{4}|RIFF.{4}WEBP|P[1-6]\s+[\d#]", re.DOTALL
)

# Built-in readers that are one pass in Python. They neither crash nor hang, so they need no worker.
PURE_PYTHON = frozenset({"txt", "csv", "json", "ris", "nbib", "wos"})
# Those that stream: a large file is cut up as it is read, and its pieces are shared among the workers.
STREAMING = PURE_PYTHON - {"txt"} | {"mbox", "zip", "gz"}

_OTHER_EXTENSIONS = {
    "bib": "bibtex",
    "csv": "tsv tab",
    "docx": "docm dotx",
    "html": "htm xhtml",
    "image": "png jpg jpeg tif tiff gif bmp webp pbm pgm ppm",
    "json": "jsonl ndjson",
    "mbox": "mbx",
    "nbib": "medline",
    "odt": "odp",
    "pptx": "pptm ppsx",
    "txt": "text md markdown rst",
    "wos": "isi ciw",
    "xlsx": "xls xlsm xlsb ods",
}
_FORMAT_OF = {other: name for name, others in _OTHER_EXTENSIONS.items() for other in others.split()}
_SAVE_AS = {"doc": "DOCX", "ppt": "PPTX", "pages": "DOCX", "pst": "mbox", "7z": "ZIP", "rar": "ZIP"}

_SIGNATURES = {b"%PDF-": "pdf", b"{\\rtf": "rtf", b"\x1f\x8b\x08": "gz"}
# One mail header with its continuation lines.
_HEADER = r"[!-9;-~]+:.*\n(?:[ \t].*\n)*"
# A block of headers that has From and one other that is usual in mail.
_MAIL = rf"(?=(?:{_HEADER})*?From:.*\n)(?=(?:{_HEADER})*?(?:Date|Subject|Message-ID|Received):)(?:{_HEADER})+"
# A letter that quotes a reference is still a letter, so little may stand before the first record.
_REFERENCES = {
    "ris": re.compile(r"(?:(?s:.{0,300}?)\n)?TY {1,2}- +\w+ *\n+[A-Z][A-Z0-9] {1,2}-"),
    "nbib": re.compile(r"\s*PMID- *\d+ *\n"),
    "wos": re.compile(r"\s*(FN .*\n+VR .*\n|PT [A-Z] *\n+[A-Z]{2} )"),
    "csv": re.compile(r"PT\tAU\t"),
    "bib": re.compile(
        r"(?:\s*+(?:%|Scopus$|EXPORT DATE).*\n)*+\s*@(?:(?i:string|preamble|comment) *\{|\w+ *\{[^\s,]*,\s*\w+\s*=)",
        re.MULTILINE,
    ),
}
_MESSAGES = {
    "mbox": re.compile(rf"From \S.*\n{_HEADER}"),
    "eml": re.compile(rf"{_MAIL}(\n|.*\Z)", re.IGNORECASE),
}
_WEB_PAGES = {"html": re.compile(r"\s*<(!doctype html|html)", re.IGNORECASE)}


def is_clutter(name: str) -> bool:
    """Whether a file or folder is hidden, or is one that systems and editors leave beside documents."""
    hidden = name.startswith((".", "~$")) and name not in (".", "..")
    return hidden or name.lower() in ("__macosx", "thumbs.db", "desktop.ini")


@cache
def _registered() -> dict[str, EntryPoint]:
    """The readers by name. Another package's comes later, and so replaces a built-in one of that name."""
    points = sorted(entry_points(group="docman.readers"), key=lambda point: not _is_ours(point))
    return {point.name: point for point in points}


def _is_ours(point: EntryPoint) -> bool:
    return point.module.startswith("docman.readers.")


def is_built_in(name: str, among: frozenset[str]) -> bool:
    return name in among and _is_ours(_registered()[name])


@cache
def reader_for(name: str) -> Reader:
    reader: Reader = _registered()[name].load()
    return reader


def format_of(source: Source) -> str:
    """The name of the reader for `source`."""
    with source.open() as stream:
        return detect(source.extension, stream.read(HEAD_BYTES))


def detect(extension: str, head: bytes) -> str:
    """The name of the reader for a file with this extension that starts with `head`."""
    if not head:
        raise Unreadable(Cause.EMPTY, "the file has no content")
    by_extension = extension if extension in _registered() else _FORMAT_OF.get(extension)
    if by_extension and not _is_ours(_registered()[by_extension]):
        return by_extension
    # What follows the dot in `notes.2024` or in the name of a Maildir message is no extension.
    has_extension = bool(re.fullmatch(r"[a-z][a-z0-9]{0,7}|7z", extension))
    if by_extension or not has_extension or extension == "doc":
        for signature, name in _SIGNATURES.items():
            if head.startswith(signature):
                return name
    # Many programs export separated text under the name .xls.
    if extension == "xls" and not head.startswith((b"PK", OLE_SIGNATURE)):
        return "csv"
    if by_extension and extension != "txt":
        return by_extension

    start = _rough_text(head)
    if extension == "txt":
        return _first_match(_REFERENCES, start) or _text_or_ris(start)
    if not has_extension:
        return _first_match(_REFERENCES | _MESSAGES | _WEB_PAGES, start) or _text_or_ris(start)
    if mail_format := _first_match(_MESSAGES, start):
        return mail_format
    advice = f"save it as {_SAVE_AS[extension]}" if extension in _SAVE_AS else "convert it, or install one"
    raise Unreadable(Cause.UNSUPPORTED, f"no reader for .{extension} files; {advice}")


def _rough_text(head: bytes) -> str:
    """`head` decoded well enough to find ASCII patterns. Without its zero bytes, UTF-16 shows them too."""
    without_byte_order_mark = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    return plain_line_ends(without_byte_order_mark.decode("latin-1")) + "\n"


def _first_match(patterns: dict[str, re.Pattern[str]], start: str) -> str | None:
    return next((name for name, pattern in patterns.items() if pattern.match(start)), None)


def _text_or_ris(start: str) -> str:
    # A long search history may stand before the first RIS record, but the records' end tags still show.
    return "ris" if start.count("\nER  -") > 1 else "txt"
