"""Write CSV, TSV, XLSX and JSON Lines. Each writer returns how many cells it had to cut short."""

import codecs
import json
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

from docman.errors import InputError
from docman.exporting.cells import as_cell, metadata_of
from docman.exporting.columns import RESERVED, Cells
from docman.exporting.ris import write_ris
from docman.exporting.rows import Table
from docman.readers.tables import FORMULA
from docman.wording import CONTROLS

_XLSX_ROWS, _XLSX_COLUMNS, _XLSX_CELL = 1_048_576, 16_384, 32_767
_ASCII_CONTROLS = bytes(code for code in range(128) if CONTROLS.match(chr(code)))
_CONTROLS_TO_SPACES = bytes.maketrans(_ASCII_CONTROLS, b" " * len(_ASCII_CONTROLS))


def _headings(table: Table) -> list[str]:
    headings = ["id", "title", *table.decision_names, "source", "abstract" if table.is_screening else "text"]
    for name in table.fields:
        while name in headings or name in RESERVED:
            name = f"original_{name}"
        headings.append(name)
    return headings


def _write_delimited(path: Path, table: Table, separator: str) -> int:
    """As `csv` does with QUOTE_NONNUMERIC, which takes several times as long, since it looks at each character."""

    def line(fields: list[str]) -> bytes:
        text = separator.join(fields)
        if text.isascii():
            return text.encode().translate(_CONTROLS_TO_SPACES) + b"\r\n"
        return CONTROLS.sub(" ", text).encode() + b"\r\n"

    @cache  # most documents share theirs with many others
    def decision_fields(decisions: Cells) -> str:
        return separator.join(map(_field, decisions))

    is_screening = table.is_screening
    with path.open("wb") as file:
        file.write(codecs.BOM_UTF8)  # without it, Excel does not take the file for UTF-8
        file.write(line([_field(heading) for heading in _headings(table)]))
        for document, decisions in table.rows:
            fields = [_field(document.id), _field(document.title), decision_fields(decisions)]
            fields += _field(document.source), _field(document.text)
            fields += map(_field, map(metadata_of(document, is_screening).get, table.fields))
            file.write(line(fields))
    return 0


def _field(value: Any) -> str:
    """All text is quoted, which keeps a spreadsheet that expects another separator from splitting it."""
    if not (isinstance(value, str) and value[:1].isalnum()):  # the common case needs no closer look
        value = as_cell(value)
        if not isinstance(value, str):
            return repr(value)
        if FORMULA.match(value):
            value = f"'{value}"
    return '"' + str.replace(value, '"', '""') + '"'


def _sheet_rows(table: Table) -> Iterator[list[Any]]:
    yield _headings(table)
    for document, decisions in table.rows:
        metadata = map(metadata_of(document, table.is_screening).get, table.fields)
        yield [document.id, document.title, *decisions, document.source, document.text, *metadata]


def _write_xlsx(path: Path, table: Table) -> int:
    import xlsxwriter

    cut = 0
    options = {"constant_memory": True, "use_zip64": True, "nan_inf_to_errors": True, "tmpdir": path.parent}
    try:
        with xlsxwriter.Workbook(path, options) as workbook:
            sheet = workbook.add_worksheet("documents")
            sheet.freeze_panes(1, 0)
            for number, values in enumerate(_sheet_rows(table)):
                if number >= _XLSX_ROWS or len(values) > _XLSX_COLUMNS:
                    raise InputError("That is more than an XLSX sheet holds. Export to CSV, or give a query.")
                for column, cell in enumerate(map(as_cell, values)):
                    if not isinstance(cell, str):
                        sheet.write_number(number, column, cell)
                    elif cell:
                        cut += len(cell) > _XLSX_CELL
                        # XlsxWriter passes a string of this form into the sheet as markup.
                        text = f" {cell}" if cell.startswith("<r>") else cell
                        sheet.write_string(number, column, text[:_XLSX_CELL])
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None
    return cut


def _write_json_lines(path: Path, table: Table) -> int:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for document, decisions in table.rows:
            record = {
                "id": document.id,
                "title": document.title,
                **dict(zip(table.decision_names, decisions, strict=True)),
                "source": document.source,
                "text": document.text,
                "metadata": document.metadata,
            }
            line = json.dumps(record, ensure_ascii=False)
            file.write(CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", line) + "\n")
    return 0


WRITERS: dict[str, Callable[[Path, Table], int]] = {
    "csv": partial(_write_delimited, separator=","),
    "tsv": partial(_write_delimited, separator="\t"),
    "xlsx": _write_xlsx,
    "jsonl": _write_json_lines,
    "ris": write_ris,
}
