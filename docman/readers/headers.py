"""Finds a table's header among its first rows. A title, a date or a note may stand above it."""

from collections.abc import Sequence
from typing import Any

from docman.readers.fields import as_text, field_name
from docman.readers.source import Options, Source
from docman.readers.tables import IDS, TITLES_AND_TEXTS, is_blank
from docman.types.files import Remark

# So many rows that hold something are looked at.
HEADER_ROWS = 40
# The score of a row that names two of the columns that are looked for.
SURE_HEADER = (2, 2)

_Cells = Sequence[Any]


def header_score(cells: _Cells, options: Options) -> tuple[int, int]:
    """How much a row looks like the header: its known column names, then its short texts, each up to two."""
    names = _names(cells)
    known = len(set(names) & (TITLES_AND_TEXTS | _asked_for(options)))
    if known and any(name in IDS for name in names):
        known += 1
    return min(known, 2), min(len(names), 2)


def _names(cells: _Cells) -> list[str]:
    return [field_name(cell) for cell in cells if isinstance(cell, str) and 0 < len(cell.strip()) < 100]


def _asked_for(options: Options) -> set[str]:
    return {field_name(name) for name in (options.columns.title, *options.columns.text) if name}


def find_header(rows: Sequence[_Cells], options: Options) -> int:
    """The index of the header among `rows`, of which at least one is not blank."""
    filled = [index for index, cells in enumerate(rows) if not is_blank(cells)][:HEADER_ROWS]
    if asked_for := _asked_for(options):
        for index in filled:
            if asked_for <= set(_names(rows[index])):
                return index
    scores = {index: header_score(rows[index], options) for index in filled}
    best = max(filled, key=scores.__getitem__)  # Of rows that score alike, the first.

    # The cells of a data row can be column names by chance. Then the table has begun further up, with a
    # row of headings that is just as wide.
    width = _width(rows[best])
    for index in filled[: filled.index(best)]:
        if _width(rows[index]) >= width and _could_be_headings(rows[index]):
            has_known_name = scores[index][0] > 0
            is_unbroken = not any(map(is_blank, rows[index:best]))
            # Notes above a table, such as "Exported by, Ann", are often two cells wide themselves.
            is_wider_than_notes = width > 2 or (width == 2 and scores[best] < SURE_HEADER)
            if (has_known_name and is_unbroken) or (is_wider_than_notes and (has_known_name or is_unbroken)):
                return index
    return best


def _width(cells: _Cells) -> int:
    """The number of cells up to the last that holds something."""
    return max(number for number, cell in enumerate(cells, 1) if str(cell).strip())


def _could_be_headings(cells: _Cells) -> bool:
    texts = [text for text in map(as_text, cells) if text]
    words = [text for text in texts if len(text) < 100 and any(map(str.isalpha, text)) and text[-1] != ":"]
    # A table may have a column for each year, and an export may lack a heading or two.
    return 2 * len(words) > _width(cells)


def passed_over(source: Source, rows_above: Sequence[_Cells], header_line: int) -> list[Remark]:
    """A remark if anything stands above the header, so that a wrong choice does not go unsaid."""
    count = sum(not is_blank(cells) for cells in rows_above)
    rows = "the row above it is" if count == 1 else f"the {count} rows above it are"
    return [source.remark(f"the header is in line {header_line}; {rows} passed over")] if count else []
