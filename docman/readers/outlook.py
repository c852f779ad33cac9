"""Outlook MSG files."""

import mimetypes
from collections.abc import Iterator
from contextlib import suppress
from email.message import EmailMessage
from email.utils import format_datetime, formataddr
from encodings.aliases import aliases

from compressed_rtf import decompress
from oxmsg import Message
from oxmsg.attachment import Attachment

from docman.readers import mail, mime
from docman.readers.markup import html_title_and_text, rtf_text
from docman.readers.source import Item, Source
from docman.types.files import Cause

# MAPI property ids.
_DISPLAYED = {"to": 0x0E04, "cc": 0x0E03, "bcc": 0x0E02}
_IDS = {"message-id": 0x1035, "in-reply-to": 0x1042, "references": 0x1039}
_RECIPIENT_TYPE, _CONTENT_ID, _CODE_PAGE, _RTF_BODY = 0x0C15, 0x3712, 0x3FFD, 0x1009
_RECIPIENT_TYPES = {"to": 1, "cc": 2, "bcc": 3}

# oxmsg asks for these code pages by names that Python does not know.
aliases.setdefault("windows_950", "cp950")
aliases.setdefault("windows_874", "cp874")


def read(source: Source) -> Iterator[Item]:
    message = Message.load(source.read())
    for attachment in message.attachments:
        if not attachment.attached_by_value:
            detail = "an Outlook item inside the message; save it as a file of its own"
            yield source.within(_name(attachment, message)).skipped(Cause.UNSUPPORTED, detail)
    yield from mail.with_attachments(_as_mail(message), source)


def parse(data: bytes) -> mail.Mail:
    return _as_mail(Message.load(data))


def _as_mail(message: Message) -> mail.Mail:
    attachments = [
        (_name(attachment, message), attachment.file_bytes or b"")
        for attachment in message.attachments
        if attachment.attached_by_value and not _is_logo(attachment)
    ]
    return mail.Mail(mail.record_of(_headers(message), message.sent_date, _body(message)), attachments)


def _headers(message: Message) -> dict[str, str]:
    properties = message.properties
    # A message that came by mail has kept its headers.
    received = {name.lower(): mime.header_text(value) for name, value in message.message_headers.items()}
    headers = {"from": mime.header_text(_decoded(message.sender, message))}
    for name, property_id in _DISPLAYED.items():
        displayed = _decoded(properties.str_prop_value(property_id), message)
        headers[name] = _recipients(message, name) or displayed or received.get(name, "")
    for name, property_id in _IDS.items():
        headers[name] = properties.str_prop_value(property_id) or received.get(name, "")
    headers["subject"] = _decoded(message.subject, message)
    return {name: " ".join(value.replace("\0", "").split()) for name, value in headers.items()}


def _recipients(message: Message, header: str) -> str:
    """Names with their addresses. The list that Outlook displays has the names alone."""
    listed = []
    for recipient in message.recipients:
        if recipient.properties.int_prop_value(_RECIPIENT_TYPE) == _RECIPIENT_TYPES[header]:
            name, address = _decoded(recipient.name, message).strip("'"), recipient.email_address
            if "@" not in address or name in ("", address):
                listed.append(name or address)
            else:
                listed.append(
                    formataddr((name, address)) if (name + address).isascii() else f'"{name}" <{address}>'
                )
    return ", ".join(listed)


def _decoded(value: str | None, message: Message) -> str:
    """Without a code page of their own, oxmsg reads headers as Latin-9; they are in that of the body."""
    properties = message.properties
    names_code_page = properties.string_props_are_unicode or properties.int_prop_value(_CODE_PAGE) is not None
    if value and not names_code_page:
        with suppress(UnicodeError):
            return value.encode("iso-8859-15").decode(properties.body_encoding)
    return value or ""


def _body(message: Message) -> str:
    if text := message.body or html_title_and_text(message.html_body or "")[1]:
        return str(text)
    compressed = message.properties.binary_prop_value(_RTF_BODY)
    return rtf_text(decompress(compressed)) if compressed else ""


def _name(attachment: Attachment, message: Message) -> str:
    return _decoded(attachment.file_name, message) or "attachment"


def _is_logo(attachment: Attachment) -> bool:
    is_image = (attachment.mime_type or "").startswith("image/")
    is_inline = bool(attachment.properties.str_prop_value(_CONTENT_ID))
    return is_image and is_inline and mail.is_logo(attachment.file_bytes or b"")


def as_eml(data: bytes) -> bytes:
    """The message in the standard format, with its headers, both of its bodies and every attached file."""
    message, converted = Message.load(data), EmailMessage()
    for name, value in _headers(message).items():
        if value:
            converted["Message-ID" if name == "message-id" else name.title()] = value
    if message.sent_date:
        converted["Date"] = format_datetime(message.sent_date)
    converted.set_content(_body(message).replace("\0", ""))
    if html := message.html_body:
        converted.add_alternative(html, subtype="html")
    for attachment in message.attachments:
        if attachment.attached_by_value:
            name = " ".join(_name(attachment, message).split())
            kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
            # These types may not be encoded in base64, as bytes are here.
            kind = "application/octet-stream" if kind.startswith(("message/", "multipart/")) else kind
            main_type, _, subtype = kind.partition("/")
            content_id = attachment.properties.str_prop_value(_CONTENT_ID)
            converted.add_attachment(
                attachment.file_bytes or b"",
                maintype=main_type,
                subtype=subtype,
                filename=name,
                cid=f"<{content_id}>" if content_id else None,
            )
    return converted.as_bytes()
