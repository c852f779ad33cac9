"""Mail: single messages and mbox files. A message is one document, with the text of its attachments."""

import datetime as dt
import mimetypes
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from email.message import Message
from email.utils import parsedate_to_datetime
from functools import partial
from itertools import chain, islice
from typing import Any

from docman.readers import mime, reading
from docman.readers.fields import iso_date
from docman.readers.source import MEGABYTE, Item, Piece, Record, Source, Unreadable
from docman.types.files import Cause, Skipped

ADDRESS_HEADERS = ("from", "to", "cc", "bcc")

_SEPARATOR = re.compile(rb"From \S.*(\d\d:\d\d|\d{4})|From -?\s*$")
_HEADER = re.compile(rb"[!-9;-~]+:")
_QUOTED_FROM = re.compile(rb"\n>(>*From )")
_MESSAGE_ID = re.compile(r"<[^<>]+>")
_SIGNATURES = ("signature", "pgp-keys")
_SEALED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
# A larger picture inside the body is no logo, and may be a photograph of a letter.
_MAX_LOGO_BYTES = 100_000


@dataclass(frozen=True)
class Mail:
    """A message whose attachments, each a name and bytes, have not been read yet."""

    record: Record
    attachments: list[tuple[str, bytes]]


def read_mbox(source: Source) -> Iterator[Item]:
    messages = split_mailbox(source)
    first_two = list(islice(messages, 2))
    # A single message that was saved as text often keeps its separator line. It is still the whole file.
    is_whole_file = len(first_two) == 1 and source.extension in ("txt", "text", "msg")
    for line, content in chain(first_two, messages):
        message = replace(source, content=content, line=None if is_whole_file else line)
        yield Piece(message, read_eml, len(content))


def split_mailbox(source: Source) -> Iterator[tuple[int, bytes]]:
    """The number of each message's first line, and its bytes as they were before the mailbox took it in."""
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
                yield from _message_of(lines[:-1], start)
                lines, start, size = [], number, 0
            lines.append(line)
            previous = line
            size += len(line)
            if size >= limit:
                source.options.check_size(size, "max_file_mb", start)
    yield from _message_of(lines, start)


def _message_of(lines: list[bytes], start: int) -> Iterator[tuple[int, bytes]]:
    if lines and not lines[-1].strip():  # The empty line before the next separator is the mailbox's.
        lines = lines[:-1]
    if content := b"".join(lines).lstrip():
        yield start, _QUOTED_FROM.sub(rb"\n\1", content)


def read_eml(source: Source) -> Iterator[Item]:
    yield from with_attachments(parse(source.read()), source)


def parse(data: bytes) -> Mail:
    message = mime.parse(data)
    if not message.keys():
        raise Unreadable(Cause.DAMAGED, "it has no mail headers")
    charset = next(filter(None, message.get_charsets()), None)
    bodies, attachments = [], []
    for part in mime.shown_parts(message):
        kind, name = part.get_content_type(), mime.header_text(part.get_filename() or "", charset)
        if kind in _SEALED:
            raise Unreadable(Cause.ENCRYPTED, "the message is sealed with PGP or S/MIME; save it opened")
        if kind in ("text/plain", "text/html") and not name:
            bodies.append(mime.body_text(part))
        elif not _is_decoration(part):
            extension = "" if "." in name else mimetypes.guess_extension(kind) or ""
            attachments.append(((name or "attachment") + extension, _attached_bytes(part)))

    headers = {}
    for name in (*ADDRESS_HEADERS, "subject", "date", "message-id", "in-reply-to", "references"):
        values = [mime.header_text(value, charset) for value in message.get_all(name, [])]
        headers[name] = ", ".join(filter(None, values if name in ("to", "cc", "bcc") else values[-1:]))
    return Mail(record_of(headers, _sent_at(headers["date"]), "\n\n".join(bodies)), attachments)


def _attached_bytes(part: Message) -> bytes:
    data, charset = mime.content(part), part.get_content_charset()
    # Only the part's header knows the charset of a text file.
    if charset and part.get_content_type() in ("text/plain", "text/csv") and b"\0" not in data:
        return data if data.startswith(b"%PDF") else mime.to_text(data, charset).encode(errors="replace")
    return data


def _sent_at(date_header: str) -> dt.datetime | None:
    try:
        return parsedate_to_datetime(date_header)
    except (ValueError, OverflowError):
        try:
            return dt.datetime.fromisoformat(date_header) if ":" in date_header else None
        except ValueError:
            return None


def record_of(headers: Mapping[str, str], sent: dt.datetime | None, body: str) -> Record:
    """The record for a message, given its decoded headers by their names in lower case."""
    message_id = headers.get("message-id", "")
    metadata: dict[str, Any] = {name: headers.get(name) for name in ADDRESS_HEADERS}
    if sent:  # Both as the sender's clock showed them.
        metadata |= {"date": sent.date().isoformat(), "time": sent.timetz().isoformat("seconds")}
    else:
        metadata["date"] = iso_date(headers.get("date", ""))
    metadata["message_id"] = next(iter(_message_ids(message_id)), None)
    # Old programs write the parent's sender into In-Reply-To as well, before or after its id.
    references, parents = (_message_ids(headers.get(name, "")) for name in ("references", "in-reply-to"))
    metadata["in_reply_to"] = _parent_among(parents, references, headers.get("in-reply-to", ""))
    metadata["references"] = references
    filled = {name: value for name, value in metadata.items() if value}
    return Record(headers.get("subject", ""), body, filled, key=message_id)


def _message_ids(header: str) -> list[str]:
    ids = ["".join(one.split()) for one in _MESSAGE_ID.findall(header)]
    if not ids and re.fullmatch(r"[^\s<>]+@[^\s<>]+", header):  # Written without its brackets.
        return [f"<{header}>"]
    return ids


def _parent_among(ids: list[str], references: list[str], header: str) -> str | None:
    """An address taken for an id would join all replies to that person into one thread."""
    if references:
        return next((one for one in ids if one in references), None)
    if header.startswith("<") or " " not in header:
        return next(iter(ids), None)
    return ids[-1] if ids and header.endswith(">") else None


def _is_decoration(part: Message) -> bool:
    """Whether a part is a small picture inside the body, such as a logo, or a cryptographic signature."""
    if part.get_content_maintype() == "image":
        is_inline = "content-id" in part and part.get_content_disposition() != "attachment"
        return is_inline and is_logo(mime.content(part))
    return part.get_content_subtype().endswith(_SIGNATURES)


def is_logo(picture: bytes) -> bool:
    return len(picture) <= _MAX_LOGO_BYTES


def with_attachments(mail: Mail, source: Source) -> Iterator[Item]:
    """The message with its attachments' text appended, and the causes for those that gave none."""
    source = replace(source, options=replace(source.options, tables_as_text=True))
    record = mail.record
    texts, names, senders = [record.text], [], []
    for name, content in mail.attachments:
        names.append(reading.clean(name))
        try:
            attachment = source.inner(name, content)
        except Unreadable as error:
            yield reading.explain(error, source.within(name))
            continue
        for item in reading.read(attachment):
            if isinstance(item, Record):
                texts.append(_as_attached(item))
                names += item.metadata.get("attachments", [])
                senders += [item.metadata.get("from"), *item.metadata.get("attached_from", [])]
            elif isinstance(item, Skipped) and item.failed:
                yield item
    for field, values in (("attachments", names), ("attached_from", senders)):
        if any(values):
            record.metadata[field] = list(filter(None, values))
    record.text = "\n\n".join(text.strip() for text in texts)
    if not record.title and not record.text.strip():  # A photograph sent without a word is still a message.
        record.text = "\n".join(names)
    yield record


def _as_attached(attached: Record) -> str:
    """An attachment's text as it stands in its message: with its title, and a message with its sender."""
    repeats_title = attached.title.removesuffix("…") in " ".join(attached.text[:1000].split())
    text = attached.text if repeats_title else f"{attached.title}\n\n{attached.text}"
    sender = attached.metadata.get("from")
    return f"From: {sender}\n{text}" if sender else text
