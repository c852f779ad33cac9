"""Runs readers so that whatever happens to a file ends as records or as a cause."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from docman.readers import watchdog
from docman.readers.decoding import plain_line_ends
from docman.readers.formats import PURE_PYTHON, STREAMING, format_of, is_built_in, reader_for
from docman.readers.source import MEGABYTE, Item, Piece, Record, Source, Unreadable
from docman.types.files import Cause, Remark, Skipped

_TITLE_LENGTH = 120
_FIRST_LINE = re.compile(r"[^\W_].{0,200}")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


def whole(source: Source) -> Piece:
    """The work of reading `source` with the reader for its format."""
    return Piece(source, _read_by_format, source.size)


def _read_by_format(source: Source) -> Iterable[Item]:
    return reader_for(format_of(source))(source)


def read(source: Source) -> Iterator[Record | Skipped | Remark]:
    """Everything in `source`."""
    return finish([whole(source)])


def cut_up(source: Source) -> Iterator[Item]:
    """`source` as items of modest size where its format allows, without running any risky parser."""
    try:
        yield from _split_streaming(whole(source))
    except OSError as error:
        yield explain(error, source)


def _split_streaming(item: Item) -> Iterator[Item]:
    if isinstance(item, Piece) and _may_be_large(item) and _has_format_among(item, STREAMING):
        for inner in _run(item):
            yield from _split_streaming(inner)
    else:
        yield item


def _may_be_large(piece: Piece) -> bool:
    return piece.size > MEGABYTE or piece.source.extension in ("zip", "gz")


def is_harmless(items: Iterable[Item]) -> bool:
    """Whether no parser that the items need can crash or hang, so that they need no worker process."""
    pieces = [item for item in items if isinstance(item, Piece)]
    return all(piece.harmless or _has_format_among(piece, PURE_PYTHON) for piece in pieces)


def _has_format_among(piece: Piece, formats: frozenset[str]) -> bool:
    try:
        return piece.reader is _read_by_format and is_built_in(format_of(piece.source), formats)
    except (Unreadable, OSError):  # Reading it will fail just as quickly, and report why.
        return True


def finish(items: Iterable[Item]) -> Iterator[Record | Skipped | Remark]:
    """The items, with every piece among them worked through."""
    for item in items:
        if isinstance(item, Piece):
            yield from finish(_run(item))
        else:
            yield item


def _run(piece: Piece) -> Iterator[Item]:
    """What the piece's reader gives, tidied. Pieces that it puts off are passed on as they are."""
    source = piece.source
    watchdog.allow(source.options.timeout_seconds)
    has_outcome = False
    try:
        for item in piece.reader(source):
            has_outcome = has_outcome or not isinstance(item, Remark)
            yield _tidy(item, source) if isinstance(item, Record) else item
    except Exception as error:  # Parsers raise all sorts, and one bad file must not stop the rest.
        yield explain(error, source)
    else:
        if not has_outcome:
            yield source.skipped(Cause.EMPTY, "it holds no records")


def explain(error: Exception, source: Source) -> Skipped:
    """The cause of an error that was met while reading `source`."""
    if isinstance(error, Unreadable):
        return source.skipped(error.cause, str(error), error.line)
    if isinstance(error, OSError) and error.strerror:
        return source.skipped(Cause.UNREADABLE, error.strerror)
    if isinstance(error, MemoryError):
        return source.skipped(Cause.TOO_LARGE, "there is not enough memory to read it")
    return source.skipped(Cause.DAMAGED, clean(str(error))[:200] or type(error).__name__)


def clean(text: str) -> str:
    """Text that any store accepts, and that is the same whichever system saved it."""
    if "\r" in text or "\x1b" in text or "\0" in text:
        text = _COLOUR_CODE.sub("", plain_line_ends(text)).replace("\0", "")
    if not text.isascii():
        text = text.encode(errors="replace").decode()  # Replaces lone surrogates, which SQLite refuses.
    return text.strip()


def _tidy(record: Record, source: Source) -> Record | Skipped:
    """`record` with its origin, clean text and a title, or the reason why it is no document."""
    record.file = source.file
    record.part = record.part or source.part
    record.line = record.line or source.line
    try:
        source.options.check_size(len(record.text), "max_text_mb", record.line)
    except Unreadable as error:
        return explain(error, source)
    record.title = " ".join(clean(record.title).split())
    record.text = clean(record.text)
    if not record.title and not record.text:
        return replace(source, part=record.part).skipped(Cause.EMPTY, "it holds no text", record.line)
    if record.line is None and not record.title:
        # Not the file's name: a renamed copy must stay an exact copy.
        record.title = _first_line(record.text)
    return record


def _first_line(text: str) -> str:
    match = _FIRST_LINE.search(text)
    line = " ".join(match[0].split()) if match else ""
    if len(line) <= _TITLE_LENGTH:
        return line
    whole_words = line[:_TITLE_LENGTH].rsplit(" ", 1)[0]
    return whole_words + "…"
