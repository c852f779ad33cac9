"""Finds stored messages again in the files that they came from, to hand them over whole."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from docman.readers import mail, mime, reading
from docman.readers.formats import format_of, reader_for
from docman.readers.source import Piece, Record, Source

# Compared where the stored document has them. One that an earlier version stored lacks some.
_IDENTIFYING_FIELDS = ("message_id", "time", *mail.ADDRESS_HEADERS)


class _Found(NamedTuple):
    part: str
    message: mail.Mail
    data: bytes
    is_outlook: bool


def find_messages(source: Source, wanted: Sequence[Record]) -> Iterator[tuple[int, bytes]]:
    """The index in `wanted` and the RFC 822 bytes of each of those messages that `source` still holds.

    A wanted record gives a stored document's title, text, metadata and part. The file is read once, and no
    attachment is opened. An Outlook message is converted.
    """
    missing: defaultdict[tuple[str, object], list[int]] = defaultdict(list)
    for index, record in enumerate(wanted):
        missing[record.part, record.metadata.get("date")].append(index)
    for found in _messages(source, {record.part for record in wanted}):
        candidates = missing[found.part, found.message.record.metadata.get("date")]
        for index in candidates:
            if _is_same(found.message, wanted[index]):
                candidates.remove(index)
                yield index, _in_standard_format(found)
                break


def _messages(source: Source, parts: Collection[str], known_format: str = "") -> Iterator[_Found]:
    # What cannot be read holds no wanted message, and must not keep the others from being found.
    with suppress(Exception):
        name = known_format or format_of(source)
        if name == "eml":
            data = source.read()
            yield _Found(source.part, mail.parse(data), data, is_outlook=False)
        elif name == "msg":
            from docman.readers import outlook

            data = source.read()
            yield _Found(source.part, outlook.parse(data), data, is_outlook=True)
        elif name in ("mbox", "zip", "gz"):
            for item in reader_for(name)(source):
                if isinstance(item, Piece) and any(part.startswith(item.source.part) for part in parts):
                    yield from _messages(item.source, parts, "eml" if item.reader is mail.read_eml else "")


def _is_same(message: mail.Mail, stored: Record) -> bool:
    record = message.record
    for name in _IDENTIFYING_FIELDS:
        if name in stored.metadata and stored.metadata[name] != record.metadata.get(name):
            return False
    if record.title and _squeezed(record.title) != _squeezed(stored.title):
        return False
    if not message.attachments:
        return _squeezed(stored.text) == _squeezed(record.text)
    has_their_names = "time" not in stored.metadata or all(
        reading.clean(name) in stored.metadata.get("attachments", ()) for name, _ in message.attachments
    )
    return has_their_names and _squeezed(stored.text).startswith(_squeezed(record.text))


def _squeezed(text: str) -> str:
    """`text` without what depends on how its lines were wrapped and quoted."""
    return "".join(reading.clean(text).replace(">", "").split())


def _in_standard_format(found: _Found) -> bytes:
    if found.is_outlook:
        from docman.readers import outlook

        return outlook.as_eml(found.data)
    return mime.bare_message(found.data)
