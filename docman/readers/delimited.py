"""CSV and TSV."""

import csv
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from docman.readers.decoding import decode, lines_of, without_opening_fence
from docman.readers.headers import HEADER_ROWS, find_header, header_score, passed_over
from docman.readers.source import MEGABYTE, Item, Options, Record, Source, Unreadable
from docman.readers.tables import NoDocuments, Row, is_blank, read_rows, whole_table_remark
from docman.types.files import Cause, Skipped

_SEPARATORS = ",;\t|"
_MAX_HEADER_LENGTH = 100_000
_MAX_C_LONG = 2**31 - 1


class _Start(NamedTuple):
    """A table's first rows as one separator splits them, and which of them is the header."""

    separator: str
    rows: list[list[str]]
    # The number of lines up to the end of each row. A cell, even a heading, may hold line breaks.
    ends: list[int]
    header: int


def read(source: Source) -> Iterator[Item]:
    if source.options.tables_as_text:
        yield _as_one_document(source)
        return
    csv.field_size_limit(min(int(source.options.max_text_mb * MEGABYTE), _MAX_C_LONG))
    lines = lines_of(source)
    first_lines = without_opening_fence(list(islice(lines, 5 * HEADER_ROWS)))
    start = _likeliest_start(first_lines, source.options)
    headings = [heading.strip() for heading in start.rows[start.header]]
    header_end = start.ends[start.header]
    below_header = chain(first_lines[header_end:], lines)
    try:
        yield from read_rows(
            source, headings, _rows(source, below_header, header_end + 1, start.separator, len(headings))
        )
    except NoDocuments as error:
        if not error.has_amounts:  # Short texts under unknown headings are more likely here than a form.
            raise
        yield _as_one_document(source)
        yield whole_table_remark(source)
    else:
        yield from passed_over(source, start.rows[: start.header], header_end)


def _as_one_document(source: Source) -> Record:
    return Record("", decode(source.read("max_text_mb")))


def _likeliest_start(lines: list[str], options: Options) -> _Start:
    if not any(line.strip(_SEPARATORS + ' "\n') for line in lines):
        raise Unreadable(Cause.EMPTY, "the table has no rows")

    def likelihood(start: _Start) -> tuple[object, ...]:
        headings = start.rows[start.header]
        widths = [len(cells) for cells in start.rows[start.header + 1 :] if not is_blank(cells)]
        is_regular = len(headings) > 1 and 2 * widths.count(len(headings)) > len(widths)
        return is_regular, header_score(headings, options), -start.header, len(headings), start.separator

    return max((_start(lines, separator, options) for separator in _SEPARATORS), key=likelihood)


def _start(lines: list[str], separator: str, options: Options) -> _Start:
    lines = [line[:_MAX_HEADER_LENGTH] for line in lines]
    rows, ends, end = [], [], 0
    while end < len(lines):
        reader = csv.reader(islice(lines, end, None), delimiter=separator, skipinitialspace=True, strict=True)
        try:
            rows.append(next(reader))
            end += reader.line_num
        except csv.Error:
            rows.append(_split_line(lines[end], separator))
            end += 1
        ends.append(end)
    return _Start(separator, rows, ends, find_header(rows, options))


def _split_line(line: str, separator: str) -> list[str]:
    return next(csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True), [])


def _rows(
    source: Source, lines: Iterator[str], line_number: int, separator: str, width: int
) -> Iterator[Row | Skipped]:
    """Rows with their line numbers.

    A stray quote makes the parser take the following lines for one cell. Those lines are then pushed back
    and parsed again, so that the quote spoils no row but its own.
    """
    row_lines: list[str] = []  # What the parser has consumed for the current row.
    pushed_back: deque[str] = deque()

    def feed() -> Iterator[str]:
        while line := pushed_back.popleft() if pushed_back else next(lines, ""):
            row_lines.append(line)
            yield line

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                if len(row_lines) > 1 and _is_several_rows(cells, row_lines, separator, width):
                    raise csv.Error
                yield line_number, cells
                line_number += len(row_lines)
                row_lines.clear()
            return
        except csv.Error:
            lines_used, cells = _repair_row(row_lines, separator, width)
            if cells:
                yield line_number, cells
            else:
                detail = "a quote opens here and does not close where the cell ends; double it or remove it"
                yield source.skipped(Cause.DAMAGED, detail, line_number)
            line_number += lines_used
            pushed_back.extendleft(reversed(row_lines[lines_used:]))
            row_lines.clear()


def _is_several_rows(cells: list[str], lines: list[str], separator: str, width: int) -> bool:
    """Whether a row of several lines is really several rows, between two stray quotes."""
    fits_header = len(cells) >= width and is_blank(cells[width:])
    return not fits_header and all(_could_be_row(line, separator, width) for line in lines)


def _could_be_row(line: str, separator: str, width: int) -> bool:
    return line.count(separator) >= width - 1


def _repair_row(lines: list[str], separator: str, width: int) -> tuple[int, list[str]]:
    """How many of the lines make the first row if stray quotes are taken as text, and that row's cells.

    There are no cells if no reading fits the header.
    """
    first_line = lines[0].rstrip("\n")
    # First reading: no quote protects a separator.
    cells = [_unquoted(cell) for cell in first_line.split(separator)]
    if len(cells) == width:
        return 1, cells
    try:
        # Second reading: the line is a whole row, with a pair of undoubled quotes inside a cell.
        cells = _split_line(first_line, separator)
        if len(cells) == width and first_line.count('"') % 2 == 0:
            return 1, cells
        # Third reading: the same, in a cell that goes on for several lines.
        lenient = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        cells = next(lenient)
    except csv.Error:
        return 1, []
    quotes_are_paired = "".join(lines[: lenient.line_num]).count('"') % 2 == 0
    has_other_rows = any(_could_be_row(line, separator, width) for line in lines[1:])
    if quotes_are_paired and len(cells) == width and not has_other_rows:
        return lenient.line_num, cells
    return 1, []


def _unquoted(cell: str) -> str:
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"') if is_quoted else cell
