"""XLSX, XLS and ODS. Each visible sheet is a table."""

import io
from collections.abc import Iterator, Sequence
from typing import Any
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from docman.readers import reading, watchdog
from docman.readers.fields import as_text
from docman.readers.office import refuse_encrypted
from docman.readers.source import Item, Record, Source, Unreadable
from docman.readers.tables import read_rows, split_header
from docman.types.files import Cause, Remark


def read(source: Source) -> Iterator[Item]:
    workbook = _open(source)
    unclear, any_read = [], False
    for listed in workbook.sheets_metadata:
        name = listed.name
        if listed.typ != SheetTypeEnum.WorkSheet:
            continue
        if listed.visible != SheetVisibleEnum.Visible:
            yield source.within(name).remark("passed over: the sheet is hidden")
            continue
        watchdog.allow(source.options.timeout_seconds)
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.start is None:
            continue
        table = source.within(name)
        try:
            yield from _read_sheet(table, sheet.to_python(), sheet.start[0] + 1)
            any_read = True
        except Unreadable as error:
            unclear.append(reading.explain(error, table))
    for skipped in unclear:
        # Beside a table of documents, a sheet of notes or sums is no failure.
        if any_read:
            yield Remark(skipped.file, skipped.part, f"passed over: {skipped.detail}")
        else:
            yield skipped


def _read_sheet(table: Source, rows: Sequence[Sequence[Any]], first_line: int) -> Iterator[Item]:
    if table.options.tables_as_text:
        yield Record("", "\n".join(" ".join(map(as_text, row)).strip() for row in rows))
        return
    for item in read_rows(table, *split_header(enumerate(rows, first_line), table.options)):
        if isinstance(item, Record):
            item.part = table.part
        yield item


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
