"""winmail.dat (TNEF), in which Outlook wraps a message's formatted body and its attachments."""

import logging
from collections.abc import Iterator

from tnefparse import TNEF

from docman.readers import mime
from docman.readers.mail import Mail, with_attachments
from docman.readers.markup import html_title_and_text, rtf_text
from docman.readers.source import Item, Record, Source

# Without a handler, logging would print the library's complaints about checksums.
logging.getLogger("tnefparse").addHandler(logging.NullHandler())


def read(source: Source) -> Iterator[Item]:
    wrapper = TNEF(source.read(), do_checksum=False)

    def text(value: str | bytes | None) -> str:
        decoded = mime.to_text(value, wrapper.codepage) if isinstance(value, bytes) else value or ""
        return decoded.rstrip("\0")

    body = text(wrapper.body) or html_title_and_text(text(wrapper.htmlbody))[1]
    if not body and (rtf := wrapper.rtfbody):
        body = rtf_text(rtf)
    attachments = []
    for attachment in wrapper.attachments:
        try:
            name = attachment.long_filename()
        except UnicodeDecodeError as error:  # The library takes a short name for UTF-8.
            name = error.object
        attachments.append((text(name) or "attachment", attachment.data))
    yield from with_attachments(Mail(Record("", body), attachments), source)
