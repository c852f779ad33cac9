"""What was typed onto a PDF page: answers in form fields, and notes. Neither is part of the page's text."""

import ctypes
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

_NOTES = (raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_TEXT)
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)


def entries(document: pdfium.PdfDocument, page: pdfium.PdfPage) -> Iterator[str]:
    """A line for each answer and note. `document.init_forms` must have run before the page was loaded."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            kind = raw.FPDFAnnot_GetSubtype(annotation)
            if kind in _NOTES:
                yield _string(partial(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"))
            elif kind == raw.FPDF_ANNOT_WIDGET:
                yield _answer(document.formenv, annotation)
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def _answer(form: Any, widget: Any) -> str:
    if not form:  # Tools that merge or split files often drop the form and keep its fields.
        is_text = raw.FPDFAnnot_GetValueType(widget, b"V") == raw.FPDF_OBJECT_STRING
        return _string(partial(raw.FPDFAnnot_GetStringValue, widget, b"V")) if is_text else ""
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
    value = _string(partial(raw.FPDFAnnot_GetFormFieldValue, form, widget))
    if kind in _TICKED and raw.FPDFAnnot_IsChecked(form, widget):
        caption = _string(partial(raw.FPDFAnnot_GetFormFieldAlternateName, form, widget))
        name = _string(partial(raw.FPDFAnnot_GetFormFieldName, form, widget))
        return f"{caption or name}: {value}"
    is_password = raw.FPDFAnnot_GetFormFieldFlags(form, widget) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    return value if kind in _TYPED and not is_password else ""


def _string(fill: Callable[[Any, int], int]) -> str:
    """Calls a pdfium function twice: for the length of its UTF-16 result, and then for the result."""
    size = fill(None, 0)
    buffer = ctypes.create_string_buffer(size)
    fill(ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw.decode("utf-16-le", "replace").rstrip("\0")
