"""PDF, with OCR for the pages that are pictures or whose text is junk."""

import re
from collections.abc import Iterator
from contextlib import closing

import pypdfium2 as pdfium

from docman.readers import pdf_forms, right_to_left, scans, text_layers, watchdog
from docman.readers.decoding import plain_line_ends
from docman.readers.fields import Fields
from docman.readers.hyphens import join_broken_words
from docman.readers.source import Item, Options, Record, Source, Unreadable
from docman.types.files import Cause

# A scanned page may still carry a page number as text, or a line from a fax machine or a scanning app.
_PAGE_NUMBER_LENGTH = 40
_STAMP_LENGTH = 150
_SCAN_COVERAGE = 0.5
# So many shapes on a page without text are likely to be letters, drawn as outlines.
_OUTLINED_LETTERS = 100
_OCR_SCALE = 300 / 72
_OCR_LONGEST_SIDE = 5000
# pdfium puts this in place of a hyphen and the line end after it.
_HYPHEN_MARK = "\ufffe"
# Typesetters lay these over letters.
_LOOSE_ACCENTS = re.compile("[´¨ˆ˜¸]")
_MADE_UP_TITLE = re.compile(
    r"^(microsoft \w+ - |untitled|about:blank|(document|presentation)\d*$|powerpoint|slide 1)|\.\w{2,4}$",
    re.I,
)


def read(source: Source) -> Iterator[Item]:
    pages, unread = [], scans.UnreadPages()
    with closing(_open(source)) as document:
        for number, page in enumerate(document, 1):
            watchdog.allow(source.options.timeout_seconds)
            with closing(page):
                text = _page_text(page, number, unread, source.options)
                pages.append("\n".join(filter(None, [text, *pdf_forms.entries(document, page)])))
        title, author, created = map(document.get_metadata_value, ("Title", "Author", "CreationDate"))
    text = join_broken_words("\n\n".join(pages)).strip()
    reports = unread.report(source, len(pages))
    yield from reports
    if text or not reports:
        # The day on which the file was generated is often not the date that is written on it.
        day = re.match(r"(?:D:)?(\d{4})(\d\d)(\d\d)", created)
        metadata = Fields().metadata(
            [("authors", author), ("created", "-".join(day.groups()) if day else "")]
        )
        yield Record("" if _MADE_UP_TITLE.search(title) or not text else title, text, metadata)


def _open(source: Source) -> pdfium.PdfDocument:
    try:
        document = pdfium.PdfDocument(source.read())
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise Unreadable(Cause.ENCRYPTED, "it needs a password; save a copy without one") from None
        raise Unreadable(Cause.DAMAGED, "it is not a complete PDF file") from None
    document.init_forms()
    return document


def _page_text(page: pdfium.PdfPage, number: int, unread: scans.UnreadPages, options: Options) -> str:
    """The page's text layer, or what OCR reads where that is missing or cannot be trusted."""
    layer = _text_layer(page)
    is_prose = text_layers.has_function_words(layer)
    if is_prose and len(layer) > _STAMP_LENGTH:
        return layer
    is_junk = not is_prose and text_layers.looks_like_junk(layer) and _can_differ_from_its_text(page, layer)
    if not is_junk and not _is_scan(page, layer):
        return layer

    needs_ocr = is_junk or len(layer) <= _PAGE_NUMBER_LENGTH
    usable_layer = "" if is_junk else layer
    if not scans.can_recognize():
        if needs_ocr:
            unread.needing_ocr.append(number)
        return usable_layer
    scale = min(_OCR_SCALE, _OCR_LONGEST_SIDE / max(page.get_size()))
    reading = scans.recognize(page.render(scale=scale, grayscale=True).to_pil(), options)
    if needs_ocr and not reading.is_legible:
        return unread.text_of(reading, number) or usable_layer
    if len(layer) <= _PAGE_NUMBER_LENGTH:
        return unread.text_of(reading, number)
    if not reading.is_legible or text_layers.agrees_with(layer, reading.text):
        return layer
    return f"{reading.text}\n{usable_layer}".strip()


def _text_layer(page: pdfium.PdfPage) -> str:
    text_page = page.get_textpage()
    text = text_page.get_text_range()
    if right_to_left.RIGHT_TO_LEFT_LETTER.search(text):
        text = right_to_left.page_text(text_page)
    return _LOOSE_ACCENTS.sub("", plain_line_ends(text).replace(_HYPHEN_MARK, "-\n")).strip()


def _can_differ_from_its_text(page: pdfium.PdfPage, layer: str) -> bool:
    """In a font that the viewer supplies, a page shows just what its text says, however odd that is."""
    for text in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_TEXT]):
        font = pdfium.raw.FPDFTextObj_GetFont(text)
        is_type_3 = pdfium.raw.FPDFFont_GetBaseFontName(font, None, 0) <= 1  # Such fonts have no name.
        if is_type_3 or pdfium.raw.FPDFFont_GetIsEmbedded(font):
            return True
    return not layer.replace("\n", "").isprintable() or _is_scan(page, layer)


def _is_scan(page: pdfium.PdfPage, layer: str) -> bool:
    objects = list(page.get_objects())
    bounds = [one.get_bounds() for one in objects if one.type == pdfium.raw.FPDF_PAGEOBJ_IMAGE]
    if not layer:
        return bool(bounds) or len(objects) > _OUTLINED_LETTERS
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(covered > _SCAN_COVERAGE * page.get_width() * page.get_height())
