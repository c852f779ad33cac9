"""Tells a file's format from its name and first bytes, and finds the reader for it."""

import re
from functools import cache
from importlib.metadata import EntryPoint, entry_points

from docman.readers.decoding import is_text, plain_line_ends
from docman.readers.source import Reader, Source, Unreadable
from docman.types.files import Cause

HEAD_BYTES = 8192
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

# Built-in readers that are one pass in Python. They neither crash nor hang, so they need no worker.
PURE_PYTHON = frozenset({"txt", "csv", "json", "ris", "nbib", "wos", "enw"})
# Those that stream: a large file is cut up as it is read, and its pieces are shared among the workers.
STREAMING = PURE_PYTHON - {"txt"} | {"mbox", "zip", "gz"}

_OTHER_EXTENSIONS = {
    "bib": "bibtex",
    "csv": "tsv tab",
    "doc": "dot",
    "docx": "docm dotx",
    "eml": "emlx mht mhtml",
    "html": "htm xhtml",
    "image": "png jpg jpeg tif tiff gif bmp webp pbm pgm ppm heic heif hif jfif",
    "json": "jsonl ndjson",
    "mbox": "mbx",
    "nbib": "medline",
    "odt": "odp",
    "pptx": "pptm ppsx",
    "tnef": "tnf",
    "txt": "text md markdown rst log",
    "wos": "isi ciw",
    "xlsx": "xls xlsm xlsb ods",
}
_FORMAT_OF = {other: name for name, others in _OTHER_EXTENSIONS.items() for other in others.split()}
_SAVE_AS = {"ppt": "PPTX", "pages": "DOCX", "pst": "mbox", "7z": "ZIP", "rar": "ZIP"}
# Files that nobody expects to be read, and so no failure.
_NO_DOCUMENTS = {
    "sound": "aac aif aiff amr flac m3u m4a m4b mid midi mp3 oga ogg opus wav wma",
    "video": "3gp avi flv m4v mkv mov mp4 mpeg mpg mts ogv vob webm wmv",
    "a font": "eot otf ttc ttf woff woff2",
    "a program": "apk app class deb dll dmg dylib exe iso jar msi o pyc rpm so",
    "artwork": "arw cr2 cr3 dng icns ico nef psd svg xcf",
    "part of a web page": "css js",
    "a shortcut": "lnk url webloc",
    "an unfinished download": "crdownload download part",
    "a key or a certificate": "cer crt der kdbx p12 p7s pem pfx ppk",
}
_KIND_OF = {extension: kind for kind, extensions in _NO_DOCUMENTS.items() for extension in extensions.split()}
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY")

_SIGNATURES = {b"%PDF-": "pdf", b"{\\rtf": "rtf", b"\x1f\x8b\x08": "gz", b"\x78\x9f\x3e\x22": "tnef"}
IMAGE_SIGNATURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|II\*\x00|MM\x00\*|GIF8[79]a|RIFF.{4}WEBP|.{4}ftyp(hei[cx]|mif1)"
    rb"|BM.{4}\x00{4}|P[4-6]\s\d+\s\d+\s",
    re.DOTALL,
)
# A mailbox's separator line or Apple Mail's length, and then a block of headers.
_MAIL_START = re.compile(r"\s*(?:(From \S.*\n)|\d+ *\n)?((?:[!-9;-~]+:.*\n(?:[ \t].*\n)*)+)")
_HEADER_NAME = re.compile(r"^([!-9;-~]+):", re.MULTILINE)
_SENDER_ADDRESS = re.compile(r"^from:.*\S@\S", re.IGNORECASE | re.MULTILINE)
# Only programs write these. A typed memo may have the others.
_TRANSPORT_HEADERS = {"received", "return-path", "delivered-to", "message-id", "mime-version", "content-type"}
_MEMO_HEADERS = {"from", "to", "cc", "bcc", "subject", "date", "reply-to", "in-reply-to", "references"}
# A letter that quotes a reference is still a letter, so little may stand before the first record.
_REFERENCES = {
    "ris": re.compile(r"(?:(?s:.{0,300}?)\n)?TY {1,2}- +\w+ *\n+[A-Z][A-Z0-9] {1,2}-"),
    "nbib": re.compile(r"\s*PMID- *\d+ *\n"),
    "wos": re.compile(r"\s*(FN .*\n+VR .*\n|PT [A-Z] *\n+[A-Z]{2} )"),
    "enw": re.compile(r"\s*%0 [A-Z].*\n%[A-Z0-9@] "),
    "pubmed": re.compile(
        r"\s*1\. [^\n]+\s(?:19|20)\d\d\b(?s:.*?)\n\n(?s:.*?)\n(?:PMID: \d+|Author information: *\n)"
    ),
    "csv": re.compile(r"PT\tAU\t"),
    "bib": re.compile(
        r"(?:\s*+(?:%|Scopus$|EXPORT DATE).*\n)*+\s*@(?:(?i:string|preamble|comment) *\{|\w+ *\{[^\s,]*,\s*\w+\s*=)",
        re.MULTILINE,
    ),
}
_ENDNOTE_XML = re.compile(r"\s*(?:<\?.*?\?>\s*)*<xml>\s*<records>", re.IGNORECASE)
_MARKUP = {
    "html": re.compile(r"\s*(?:<\?xml.*?\?>\s*)?<(!doctype html|html)", re.IGNORECASE),
    "xml": re.compile(r"\s*<\?xml\s"),
}


def extensions_of(*formats: str) -> frozenset[str]:
    """The file extensions of these built-in formats."""
    return frozenset(formats) | {extension for extension, name in _FORMAT_OF.items() if name in formats}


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
    if extension in _KIND_OF:
        raise Unreadable(Cause.PASSED_OVER, f"it is {_KIND_OF[extension]}, not a document")
    return _binary_format(by_extension, extension, head) or _text_format(by_extension, extension, head)


def _binary_format(by_extension: str | None, extension: str, head: bytes) -> str | None:
    for signature, name in _SIGNATURES.items():
        if head.startswith(signature):
            return name
    if IMAGE_SIGNATURE.match(head):
        return "image"
    # Word opens either of its formats under either name.
    if by_extension in ("doc", "docx") and head.startswith((b"PK", OLE_SIGNATURE)):
        return "docx" if head.startswith(b"PK") else "doc"
    return by_extension if head.startswith((b"PK\x03\x04", OLE_SIGNATURE)) else None


def _text_format(by_extension: str | None, extension: str, head: bytes) -> str:
    start = _rough_text(head)
    if by_extension in ("eml", "mbox"):
        return by_extension
    if mail_format := _mail_format(start, is_named_otherwise=by_extension is not None):
        return mail_format
    if _ENDNOTE_XML.match(start):
        return "endnote"
    if extension == "xls":  # Many programs export separated text or a web page under this name.
        return _first_match(_MARKUP, start) or "csv"
    if extension == "txt":
        return _first_match(_REFERENCES, start) or _text_or_ris(start)
    if by_extension == "xml" and (markup := _first_match(_MARKUP, start)):
        return markup
    if by_extension and by_extension != "doc":
        return by_extension
    if _PRIVATE_KEY.match(start):
        raise Unreadable(Cause.PASSED_OVER, "it is a private key, not a document")
    # What follows the dot in `notes.2024` or in the name of a Maildir message is no extension.
    has_extension = re.fullmatch(r"[a-z][a-z0-9]{0,7}|7z", extension)
    if not has_extension or is_text(head):
        return _first_match(_REFERENCES | _MARKUP, start) or _text_or_ris(start)
    if by_extension:
        return by_extension
    advice = f"save it as {_SAVE_AS[extension]}" if extension in _SAVE_AS else "convert it, or install one"
    raise Unreadable(Cause.UNSUPPORTED, f"no reader for .{extension} files; {advice}")


def _mail_format(start: str, is_named_otherwise: bool) -> str | None:
    """The reader for raw mail, if the text is that. Against the file's name, a typed memo is not enough."""
    match = _MAIL_START.match(start)
    if not match:
        return None
    separator, headers = match.groups()
    names = {name.lower() for name in _HEADER_NAME.findall(headers)}
    transport, memo = names & _TRANSPORT_HEADERS, names & _MEMO_HEADERS
    if separator:
        return "mbox" if transport or memo else None
    # The headers that servers add may fill the whole start, and push From beyond it.
    if (transport and "from" in names) or ("received" in names and len(transport) > 1):
        return "eml"
    ends_cleanly = "\n" not in start[match.end() :].rstrip("\n") or start[match.end()] == "\n"
    if "from" not in names or not names & {"date", "subject"} or not ends_cleanly:
        return None
    # Reading a memo as mail would drop a line such as "Amount: 50".
    loses_nothing = all(name in memo or name.startswith(("x-", "content-")) for name in names)
    is_addressed = loses_nothing and _SENDER_ADDRESS.search(headers)
    return "eml" if is_addressed or not is_named_otherwise else None


def _rough_text(head: bytes) -> str:
    """`head` decoded well enough to find ASCII patterns. Without its zero bytes, UTF-16 shows them too."""
    without_byte_order_mark = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    return plain_line_ends(without_byte_order_mark.decode("latin-1")) + "\n"


def _first_match(patterns: dict[str, re.Pattern[str]], start: str) -> str | None:
    return next((name for name, pattern in patterns.items() if pattern.match(start)), None)


def _text_or_ris(start: str) -> str:
    # A long search history may stand before the first RIS record, but the records' end tags still show.
    return "ris" if start.count("\nER  -") > 1 else "txt"
