"""Mail: single messages and mbox files. A message is one document, with the text of its attachments."""

import mimetypes
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import parsedate_to_datetime
from functools import partial

from docman.readers import reading
from docman.readers.decoding import decode
from docman.readers.fields import Fields
from docman.readers.markup import html_title_and_text
from docman.readers.source import MEGABYTE, Item, Piece, Record, Source, Unreadable
from docman.types.files import Cause, Skipped

_SEPARATOR = re.compile(rb"From \S.*(\d\d:\d\d|\d{4})|From -?\s*$")
_HEADER = re.compile(rb"[!-9;-~]+:")
_QUOTED_FROM = re.compile(rb"\n>(>*From )")
# A plain part no longer than this often only says "view this message as HTML".
_MAX_STUB_BYTES = 300
_SIGNATURES = ("signature", "pgp-keys")


def read_mbox(source: Source) -> Iterator[Item]:
    for line, content in _split_mailbox(source):
        message = replace(source, content=_QUOTED_FROM.sub(rb"\n\1", content), line=line)
        yield Piece(message, read_eml, len(content))


def _split_mailbox(source: Source) -> Iterator[tuple[int, bytes]]:
    lines: list[bytes] = []
    start, previous, size = 1, b"", 0
    limit = int(source.options.max_file_mb * MEGABYTE) + 1
    with source.open() as stream:
        for number, line in enumerate(iter(partial(stream.readline, limit), b"")):
            # A line of the body may start with "From " too, but no header follows it.
            if (
                previous.startswith(b"From ")
                and _HEADER.match(line)
                and (number == 1 or _SEPARATOR.match(previous))
            ):
                if content := b"".join(lines[:-1]).strip():
                    yield start, content
                lines, start, size = [], number, 0
            lines.append(line)
            previous = line
            size += len(line)
            if size >= limit:
                source.options.check_size(size, "max_file_mb", start)
    if content := b"".join(lines).strip():
        yield start, content


def read_eml(source: Source) -> Iterator[Item]:
    content = source.read().removeprefix(b"\xef\xbb\xbf").lstrip()
    message = message_from_bytes(content if b"\n" in content else content.replace(b"\r", b"\n"))
    if not message.keys():
        raise Unreadable(Cause.DAMAGED, "it has no mail headers")
    headers = {name.lower(): value for name, value in message.raw_items()}
    fields: dict[str, str] = {
        name: _header(headers[name]) for name in ("from", "to", "cc") if name in headers
    }
    with suppress(ValueError, OverflowError):
        fields["date"] = parsedate_to_datetime(headers.get("date", "")).date().isoformat()
    bodies, attachments = [], []
    for part in _parts(message):
        kind, name = part.get_content_type(), _header(part.get_filename() or "")
        if kind in ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime"):
            raise Unreadable(Cause.ENCRYPTED, "the message is sealed with PGP or S/MIME; save it opened")
        if kind in ("text/plain", "text/html") and not name:
            text = _decode(_content(part), part.get_content_charset())
            bodies.append(html_title_and_text(text)[1] if kind == "text/html" else text)
        elif not _is_decoration(part):
            extension = "" if "." in name else mimetypes.guess_extension(kind) or ""
            attachments.append(((name or "attachment") + extension, _content(part)))
    record = Record(
        _header(headers.get("subject", "")), "\n\n".join(bodies), Fields().metadata(fields.items())
    )
    record.key = _header(headers.get("message-id", ""))
    yield from with_attachments(record, attachments, source)


def with_attachments(
    record: Record, attachments: Iterable[tuple[str, bytes]], source: Source
) -> Iterator[Item]:
    """The message with its attachments' text appended, and the causes for those that gave none."""
    texts = [record.text]
    for name, content in attachments:
        source = replace(source, options=replace(source.options, tables_as_text=True))
        record.metadata.setdefault("attachments", []).append(reading.clean(name))
        try:
            attachment = source.inner(name, content)
        except Unreadable as error:
            yield reading.explain(error, source.within(name))
            continue
        for item in reading.read(attachment):
            if isinstance(item, Record):
                repeats_title = item.title.removesuffix("…") in " ".join(item.text[:1000].split())
                texts += [item.text] if repeats_title else [item.title, item.text]
            elif isinstance(item, Skipped) and item.failed:
                yield item
    record.text = "\n\n".join(text.strip() for text in texts)
    yield record


def _parts(message: Message) -> Iterator[Message]:
    """The parts that a mail program would show or list, with one of each set of alternatives."""
    kind = message.get_content_type()
    if not kind.startswith("multipart/") or kind == "multipart/encrypted":
        yield message
        return
    if not message.is_multipart():  # Its boundary is missing, so all there is to show is the text.
        message.set_type("text/plain")
        yield message
        return
    children = [child for child in message.get_payload() if isinstance(child, Message)]
    if kind == "multipart/alternative":
        shown = [child for child in children if child.get_content_type() != "text/calendar"] or children
        # Alternatives go from the plainest to the richest.
        plainest_is_whole = bool(shown) and len(_content(shown[0])) > _MAX_STUB_BYTES
        children = shown[:1] if plainest_is_whole else shown[-1:]
    for child in children:
        yield from _parts(child)


def _is_decoration(part: Message) -> bool:
    """Whether a part is a picture inside the body, such as a logo, or a cryptographic signature."""
    if part.get_content_maintype() == "image":
        return "content-id" in part and part.get_content_disposition() != "attachment"
    return part.get_content_subtype().endswith(_SIGNATURES)


def _content(part: Message) -> bytes:
    if part.is_multipart():
        return b"\n".join(child.as_bytes() for child in part.get_payload() if isinstance(child, Message))
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _decode(content: bytes, charset: str | None) -> str:
    try:
        return content.decode(charset or "ascii")
    except (LookupError, ValueError):  # The message declares no charset, or a wrong one.
        return decode(content)


def _header(value: str) -> str:
    value = " ".join(_decode(value.encode("utf-8", "surrogateescape"), "utf-8").split())
    if "=?" not in value:
        return value
    try:
        chunks = decode_header(value)
    except HeaderParseError:
        return value
    return "".join(
        chunk if isinstance(chunk, str) else _decode(chunk, charset or "raw-unicode-escape")
        for chunk, charset in chunks
    )
