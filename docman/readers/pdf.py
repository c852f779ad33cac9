"""PDF, with OCR for the pages that are only pictures."""

import re
from collections.abc import Iterator
from contextlib import closing

import pypdfium2 as pdfium

from docman.readers import scans, watchdog
from docman.readers.fields import Fields
from docman.readers.source import Item, Record, Source, Unreadable
from docman.types.files import Cause

# A scanned page may still carry a stamp or a page number as text.
_STAMP_LENGTH = 40
_SCAN_COVERAGE = 0.5
# So many shapes on a page without text are likely to be letters, drawn as outlines.
_OUTLINED_LETTERS = 100
_OCR_SCALE = 300 / 72
_OCR_LONGEST_SIDE = 5000
# pdfium marks a hyphen at a line's end with U+FFFE, and typesetters lay loose accents over letters.
_INSIDE_WORDS = "\ufffe´¨ˆ˜¸"
_MADE_UP_TITLE = re.compile(
    r"^(microsoft \w+ - |untitled|(document|presentation)\d*$|powerpoint|slide 1)|\.\w{2,4}$", re.I
)


def read(source: Source) -> Iterator[Item]:
    pages, unread = [], 0
    with closing(_open(source)) as document:
        for page in document:
            watchdog.allow(source.options.timeout_seconds)
            with closing(page):
                text = page.get_textpage().get_text_range()
                if _is_scan(page, text.strip()):
                    if scans.can_recognize():
                        text = scans.recognize(_picture(page), source.options).strip() or text
                    else:
                        unread += 1
            pages.append(text)
        title, author, created = map(document.get_metadata_value, ("Title", "Author", "CreationDate"))
    text = "\n\n".join(pages)
    for mark in _INSIDE_WORDS:
        text = text.replace(mark, "")
    if unread:
        detail = f"{unread} of {len(pages)} pages are scans; {scans.INSTALL_ADVICE}"
        yield source.skipped(Cause.NEEDS_OCR, detail)
    if text.strip() or not unread:
        day = re.match(r"(?:D:)?(\d{4})(\d\d)(\d\d)", created)
        metadata = Fields().metadata([("authors", author), ("date", "-".join(day.groups()) if day else "")])
        yield Record("" if _MADE_UP_TITLE.search(title) or not text.strip() else title, text, metadata)


def _open(source: Source) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(source.read())
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise Unreadable(Cause.ENCRYPTED, "it needs a password; save a copy without one") from None
        raise Unreadable(Cause.DAMAGED, "it is not a complete PDF file") from None


def _is_scan(page: pdfium.PdfPage, text: str) -> bool:
    if len(text) > _STAMP_LENGTH:
        return False
    objects = list(page.get_objects())
    bounds = [one.get_bounds() for one in objects if one.type == pdfium.raw.FPDF_PAGEOBJ_IMAGE]
    if not text:
        return bool(bounds) or len(objects) > _OUTLINED_LETTERS
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(covered > _SCAN_COVERAGE * page.get_width() * page.get_height())


def _picture(page: pdfium.PdfPage) -> bytes:
    """The page as a PGM file, which needs no imaging library."""
    bitmap = page.render(scale=min(_OCR_SCALE, _OCR_LONGEST_SIDE / max(page.get_size())), grayscale=True)
    return b"P5 %d %d 255\n" % (bitmap.width, bitmap.height) + bytes(bitmap.to_numpy().tobytes())
