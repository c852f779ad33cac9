"""CSV and TSV."""

import csv
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice, product

from docman.readers.decoding import decode, lines_of
from docman.readers.source import MEGABYTE, Item, Options, Record, Source, Unreadable
from docman.readers.tables import HEADER_ROWS, SURE_HEADER, Row, header_score, is_blank, read_rows
from docman.types.files import Cause, Skipped

_SEPARATORS = ",;\t|"
_LONGEST_HEADER = 100_000


def read(source: Source) -> Iterator[Item]:
    if source.options.tables_as_text:
        yield Record("", decode(source.read("max_text_mb")))
        return
    csv.field_size_limit(min(int(source.options.max_text_mb * MEGABYTE), 2**31 - 1))
    lines = lines_of(source)
    first = list(islice(lines, 5 * HEADER_ROWS))
    place, separator, headings = _find_header(first, source.options)
    rows = _rows(source, chain(first[place + 1 :], lines), place + 2, separator, len(headings))
    yield from read_rows(source, headings, rows)


def _find_header(lines: list[str], options: Options) -> tuple[int, str, list[str]]:
    """The line and separator that together give the likeliest header."""
    filled = [place for place, line in enumerate(lines) if line.strip(_SEPARATORS + ' "\n')][:HEADER_ROWS]
    if not filled:
        raise Unreadable(Cause.EMPTY, "the table has no rows")
    candidates = []
    for place, separator in product(filled, _SEPARATORS):
        cells = _cells(lines[place][:_LONGEST_HEADER], separator)
        score = header_score(cells, options)
        candidates.append((score, -place, len(cells), separator, cells))
        if score >= SURE_HEADER:
            break
    _, above, _, separator, headings = max(candidates)
    return -above, separator, [heading.strip() for heading in headings]


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True), [])


def _rows(
    source: Source, lines: Iterator[str], line: int, separator: str, width: int
) -> Iterator[Row | Skipped]:
    """Rows with their line numbers. A stray quote spoils no row but its own."""
    taken: list[str] = []
    returned: deque[str] = deque()

    def feed() -> Iterator[str]:
        while text := returned.popleft() if returned else next(lines, ""):
            taken.append(text)
            yield text

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                if len(taken) > 1 and _swallowed_rows(cells, taken, separator, width):
                    raise csv.Error
                yield line, cells
                line += len(taken)
                taken.clear()
            return
        except csv.Error:
            count, mended = _mend(taken, separator, width)
            detail = "a quote opens here and does not close where the cell ends; double it or remove it"
            yield (line, mended) if mended else source.skipped(Cause.DAMAGED, detail, line)
            line += count
            returned.extendleft(reversed(taken[count:]))
            taken.clear()


def _swallowed_rows(cells: list[str], lines: list[str], separator: str, width: int) -> bool:
    """Whether a row of several lines is really several rows, between two stray quotes."""
    fits = len(cells) >= width and is_blank(cells[width:])
    return not fits and all(line.count(separator) >= width - 1 for line in lines)


def _mend(lines: list[str], separator: str, width: int) -> tuple[int, list[str]]:
    """How many of the lines make the first row if stray quotes are taken as text, and its cells."""
    first = lines[0].rstrip("\n")
    literal = [
        cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
        for cell in first.split(separator)
    ]
    try:
        lenient = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        for count, cells in ((1, literal), (1, _cells(first, separator))):
            if len(cells) == width and (cells is literal or first.count('"') % 2 == 0):
                return count, cells
        cells = next(lenient)
    except csv.Error:
        return 1, []
    closed = "".join(lines[: lenient.line_num]).count('"') % 2 == 0
    is_one_row = (
        closed and len(cells) == width and all(line.count(separator) < width - 1 for line in lines[1:])
    )
    return (lenient.line_num, cells) if is_one_row else (1, [])
