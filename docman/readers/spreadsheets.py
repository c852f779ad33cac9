"""XLSX, XLS and ODS. Each visible sheet is a table."""

import io
import re
from collections.abc import Iterator, Sequence
from typing import Any
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from docman.readers import reading, watchdog
from docman.readers.fields import as_text
from docman.readers.headers import find_header, passed_over
from docman.readers.office import refuse_encrypted
from docman.readers.source import Item, Record, Source, Unreadable
from docman.readers.tables import NoDocuments, is_blank, read_rows, whole_table_remark
from docman.types.files import Cause

_TOTAL = re.compile(
    r"(?:sub|grand )?total[e]?\b.{0,12}$|(?:zwischen|gesamt)?summe\b|gesamt|totaal", re.IGNORECASE
)


def read(source: Source) -> Iterator[Item]:
    """The rows of the sheets that are tables of documents. If none is, the workbook is one document."""
    workbook = _open(source)
    texts, refusals, has_documents = [], [], False
    for listed in workbook.sheets_metadata:
        if listed.typ != SheetTypeEnum.WorkSheet:
            continue
        part = source.within(listed.name)
        if listed.visible != SheetVisibleEnum.Visible:
            yield part.remark("passed over: the sheet is hidden")
            continue
        watchdog.allow(source.options.timeout_seconds)
        cells = workbook.get_sheet_by_name(listed.name, load_merged_cells=False)
        if cells.start is None or all(map(is_blank, rows := cells.to_python())):
            continue
        if source.options.tables_as_text:
            texts.append(_as_text(rows))
            continue
        try:
            yield from _read_table(part, rows, first_line=cells.start[0] + 1)
            has_documents = True
        except Unreadable as error:
            refusals.append((part, error))
            if isinstance(error, NoDocuments) and not has_documents:
                texts.append(_as_text(rows))

    if has_documents:  # Beside a table of documents, a sheet of notes or sums is no failure.
        yield from (part.remark(f"passed over: {error}") for part, error in refusals)
    elif not all(isinstance(error, NoDocuments) for _, error in refusals):
        yield from (reading.explain(error, part) for part, error in refusals)
    elif texts:
        yield Record("", "\n\n".join(texts))
        yield whole_table_remark(source)


def _as_text(rows: Sequence[Sequence[Any]]) -> str:
    lines = (" ".join(filter(None, map(as_text, cells))) for cells in rows)
    return "\n".join(filter(None, lines))


def _read_table(sheet: Source, rows: Sequence[Sequence[Any]], first_line: int) -> Iterator[Item]:
    header = find_header(rows, sheet.options)
    headings = [as_text(cell) for cell in rows[header]]
    rows_above = sum(not is_blank(cells) for cells in rows[:header])
    has_total = any(_TOTAL.match(as_text(cell)) for cells in rows[header + 1 :][-8:] for cell in cells)
    numbered = enumerate(rows[header + 1 :], first_line + header + 1)
    for item in read_rows(sheet, headings, numbered, is_form=rows_above > 1 or has_total):
        if isinstance(item, Record):
            item.part = sheet.part
        yield item
    yield from passed_over(sheet, rows[:header], first_line + header)


def _open(source: Source) -> CalamineWorkbook:
    data = source.read()
    refuse_encrypted(data)
    if data.startswith(b"PK"):
        unpacked = sum(member.file_size for member in ZipFile(io.BytesIO(data)).infolist())
        source.options.check_size(unpacked, "max_file_mb")
    try:
        return CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError:
        raise Unreadable(Cause.ENCRYPTED, "it needs a password; save a copy without one") from None
