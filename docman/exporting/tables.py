"""Writes CSV, TSV, XLSX, JSON Lines and RIS. Each writer returns how many cells it had to cut short."""

import csv
import json
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from docman.errors import InputError
from docman.exporting.rows import Row, Table
from docman.readers.references import RIS_TAGS, YEAR
from docman.readers.tables import ASREVIEW_COLUMNS, FORMULA
from docman.wording import CONTROLS

_XLSX_ROWS, _XLSX_COLUMNS, _XLSX_CELL = 1_048_576, 16_384, 32_767
# ASReview would take any of these for its decisions.
_RESERVED = {"label", "include", "abstract", *ASREVIEW_COLUMNS}
_DECISIONS = {True: "ASReview_relevant", False: "ASReview_irrelevant", None: "ASReview_not_seen"}
_RIS_TYPE = re.compile(r"[A-Z]{3,6}")


def _columns(table: Table) -> list[str]:
    optional = ["tags"] * table.has_tags + ["included"] * table.is_screening
    return ["id", "title", "category", "status", "decided_by", *optional, "source", "text"]


def _cells(table: Table) -> Iterator[list[Any]]:
    """The header and the rows, as strings and numbers."""
    columns = _columns(table)
    headings = (
        [{"text": "abstract"}.get(name, name) for name in columns] if table.is_screening else [*columns]
    )
    for name in table.fields:
        while name in headings or name in _RESERVED:
            name = f"original_{name}"
        headings.append(name)
    yield [_cell(heading) for heading in headings]
    for row in table.rows:
        values = [
            *(getattr(row, name) for name in columns),
            *map(_metadata(row, table.is_screening).get, table.fields),
        ]
        yield [_cell(value) for value in values]


def _metadata(row: Row, is_screening: bool) -> Mapping[str, Any]:
    year = row.metadata.get("year")
    if not is_screening or year is None or isinstance(year, int):
        return row.metadata
    # ASReview refuses a whole file in which one year is no number.
    return {**row.metadata, "year": (found := YEAR.search(str(year))) and int(found[0])}


def _cell(value: Any) -> str | int | float:
    if isinstance(value, int | float):
        return int(value) if isinstance(value, bool) else value
    text = "; ".join(map(str, value)) if isinstance(value, list | tuple) else str(value or "")
    return CONTROLS.sub(" ", text)


def _write_delimited(path: Path, table: Table, separator: str) -> int:
    # Excel takes a file for UTF-8 only if it has the byte-order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        # Quoting all text keeps a spreadsheet that expects another separator from splitting a cell.
        writer = csv.writer(file, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC)
        for cells in _cells(table):
            writer.writerow(
                [f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell for cell in cells]
            )
    return 0


def _write_xlsx(path: Path, table: Table) -> int:
    import xlsxwriter

    cut = 0
    options = {"constant_memory": True, "use_zip64": True, "nan_inf_to_errors": True, "tmpdir": path.parent}
    try:
        with xlsxwriter.Workbook(path, options) as workbook:
            sheet = workbook.add_worksheet("documents")
            sheet.freeze_panes(1, 0)
            for number, cells in enumerate(_cells(table)):
                if number >= _XLSX_ROWS or len(cells) > _XLSX_COLUMNS:
                    raise InputError("That is more than an XLSX sheet holds. Export to CSV, or give a query.")
                for column, cell in enumerate(cells):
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
    columns = [*_columns(table), "metadata"]
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for row in table.rows:
            line = json.dumps({name: getattr(row, name) for name in columns}, ensure_ascii=False)
            file.write(CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", line) + "\n")
    return 0


def _write_ris(path: Path, table: Table) -> int:
    with path.open("w", encoding="utf-8", newline="\r\n") as file:
        for row in table.rows:
            for tag, value in _ris_fields(row, table.is_screening):
                # A line break inside a value could start a tag of its own.
                if text := " ".join(str(_cell(value)).split()):
                    file.write(f"{tag}  - {text}\n")
            file.write("ER  - \n\n")
    return 0


def _ris_fields(row: Row, is_screening: bool) -> Iterator[tuple[str, Any]]:
    kind = str(row.metadata.get("type"))
    yield "TY", kind if _RIS_TYPE.fullmatch(kind) else "JOUR" if "journal" in row.metadata else "GEN"
    if is_screening:
        yield "N1", _DECISIONS[row.included]  # ASReview goes by the first note that names a decision.
    values = {
        **_metadata(row, is_screening),
        "type": None,
        "id": row.id,
        "title": row.title,
        "text": row.text,
    }
    values["date"] = str(values.get("date", "")).replace("-", "/")
    for name, tags in RIS_TAGS.items():
        value = values.get(name)
        if name in ("authors", "keywords") and isinstance(value, str):
            value = re.split(r";| and " if name == "authors" else ";", value)
        yield from ((tags[0], member) for member in (value if isinstance(value, list) else [value]))
    for name in ("category", "status", "decided_by", "tags"):
        if value := getattr(row, name):
            yield "N1", f"docman_{name}: {_cell(value)}"


WRITERS: dict[str, Callable[[Path, Table], int]] = {
    "csv": partial(_write_delimited, separator=","),
    "tsv": partial(_write_delimited, separator="\t"),
    "xlsx": _write_xlsx,
    "jsonl": _write_json_lines,
    "ris": _write_ris,
}
