"""Outlook MSG files."""

from collections.abc import Iterator
from contextlib import suppress
from encodings.aliases import aliases

from oxmsg import Message
from oxmsg.attachment import Attachment

from docman.readers.fields import Fields
from docman.readers.mail import with_attachments
from docman.readers.markup import html_title_and_text
from docman.readers.source import Item, Record, Source
from docman.types.files import Cause

_DISPLAY_CC, _DISPLAY_TO, _MESSAGE_ID, _CONTENT_ID, _CODE_PAGE = 0x0E03, 0x0E04, 0x1035, 0x3712, 0x3FFD
_RTF_BODY = 0x1009

# oxmsg asks for these code pages by names that Python does not know.
aliases.setdefault("windows_950", "cp950")
aliases.setdefault("windows_874", "cp874")


def read(source: Source) -> Iterator[Item]:
    message = Message.load(source.read())
    properties = message.properties
    names_code_page = properties.string_props_are_unicode or properties.int_prop_value(_CODE_PAGE) is not None

    def header(value: str | None) -> str:
        """Without a code page of their own, oxmsg reads headers as Latin-9; they are in that of the body."""
        if value and not names_code_page:
            with suppress(UnicodeError):
                return value.encode("iso-8859-15").decode(properties.body_encoding)
        return value or ""

    fields = {
        "from": header(message.sender),
        "to": header(properties.str_prop_value(_DISPLAY_TO)),
        "cc": header(properties.str_prop_value(_DISPLAY_CC)),
        "date": message.sent_date,
    }
    text = message.body or html_title_and_text(message.html_body or "")[1]
    if not text and message.body is None and properties.binary_prop_value(_RTF_BODY):
        yield source.within("body").skipped(
            Cause.UNSUPPORTED, "it is stored only as RTF; save the message as EML"
        )
    attachments = []
    for attachment in message.attachments:
        name = header(attachment.file_name) or "attachment"
        if not attachment.attached_by_value:
            detail = "an Outlook item inside the message; save it as a file of its own"
            yield source.within(name).skipped(Cause.UNSUPPORTED, detail)
        elif not _is_decoration(attachment):
            attachments.append((name, attachment.file_bytes or b""))
    record = Record(header(message.subject), text, Fields().metadata(fields.items()))
    record.key = properties.str_prop_value(_MESSAGE_ID) or ""
    yield from with_attachments(record, attachments, source)


def _is_decoration(attachment: Attachment) -> bool:
    is_image = (attachment.mime_type or "").startswith("image/")
    return is_image and bool(attachment.properties.str_prop_value(_CONTENT_ID))
