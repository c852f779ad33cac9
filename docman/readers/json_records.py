"""JSON Lines, and JSON files that hold an array of records."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

from docman.readers.decoding import CODE_FENCE, decode, lines_of, without_opening_fence
from docman.readers.fields import flatten
from docman.readers.source import MEGABYTE, Item, Piece, Record, Source, Unreadable
from docman.readers.tables import SAMPLE_ROWS, Habits, Layout, choose_layout, survey
from docman.types.backup import DUMP_FORMAT
from docman.types.files import IN_TERMINAL, Cause, Skipped

_Row = tuple[int, dict[str, Any]]

_BLOCK_CHARACTERS = MEGABYTE
_BETWEEN_VALUES = re.compile(r"[\s,]*")
_DECODER = json.JSONDecoder(strict=False)


def read(source: Source) -> Iterator[Item]:
    if source.options.tables_as_text:
        yield Record("", decode(source.read("max_text_mb")))
        return
    lines = lines_of(source)
    first = without_opening_fence(list(islice(lines, SAMPLE_ROWS)))
    if first and first[0].startswith(f'{{"type": "{DUMP_FORMAT}"'):
        detail = f"it is a dump of labels{IN_TERMINAL}apply it with `docman restore`"
        yield source.skipped(Cause.UNSUPPORTED, detail)
    elif _is_json_lines(first, source.extension):
        yield from _read_lines(source, first, lines)
    else:
        rows = _parse_whole(source, _without_fences(decode(source.read())))
        sample = list(islice(rows, SAMPLE_ROWS))
        habits, remarks = _survey(source, sample)
        yield from remarks
        yield from _records(chain(sample, rows), habits, source)


def _without_fences(text: str) -> str:
    opening = CODE_FENCE.match(text)
    return "\n" * opening[0].count("\n") + text[opening.end() :].rstrip().rstrip("`~") if opening else text


def _is_json_lines(first_lines: list[str], extension: str) -> bool:
    """Whether each line is a value of its own. Files named .json often are such files, too."""
    filled = [line.strip() for line in first_lines if line.strip() and not CODE_FENCE.fullmatch(line)]
    opening = filled[0] if filled else ""
    if opening == "{" or opening.startswith("["):
        return False
    return extension != "json" or (len(filled) > 1 and opening.endswith("}"))


def _read_lines(source: Source, first: list[str], lines: Iterator[str]) -> Iterator[Item]:
    habits, remarks = _survey(source, list(_parse_lines(source, first, 1)))
    yield from remarks
    # Parsing is left to the workers, which need no more of the source than its name.
    without_content = replace(source, content=b"")
    block: list[str] = []
    start, size = 1, 0
    try:
        for line in chain(first, lines):
            block.append(line)
            size += len(line)
            if size >= _BLOCK_CHARACTERS and not line.isspace():
                yield Piece(without_content, partial(_read_block, block, start, habits), size, harmless=True)
                block, start, size = [], start + len(block), 0
    except (OSError, EOFError, Unreadable) as error:  # What came before the break is still good.
        cause = error.cause if isinstance(error, Unreadable) else Cause.DAMAGED
        yield source.skipped(cause, f"reading stops here: {error}", start + len(block))
    if any(not line.isspace() for line in block):
        yield Piece(without_content, partial(_read_block, block, start, habits), size, harmless=True)


def _read_block(lines: list[str], start: int, habits: Habits, source: Source) -> Iterator[Item]:
    return _records(_parse_lines(source, lines, start), habits, source)


def _parse_lines(source: Source, lines: list[str], start: int) -> Iterator[_Row | Skipped]:
    for number, line in enumerate(lines, start):
        if (text := line.strip(" \t\n,")) and not CODE_FENCE.fullmatch(text):
            try:
                yield _row(source, number, _DECODER.decode(text))
            except (ValueError, RecursionError) as error:
                yield _malformed(source, error, number)


def _parse_whole(source: Source, text: str) -> Iterator[_Row | Skipped]:
    """The members of an array, or values that follow one another."""
    text = text.rstrip()
    in_array = text.lstrip().startswith("[")
    position = text.index("[") + 1 if in_array else 0
    line, value_start = 1, 0
    while gap := _BETWEEN_VALUES.match(text, position):
        if text[gap.end() : gap.end() + 2] in ("", "]"):  # Nothing is left, or only the closing bracket.
            break
        line += text.count("\n", value_start, gap.end())
        value_start = gap.end()
        try:
            value, position = _DECODER.raw_decode(text, value_start)
        except (ValueError, RecursionError) as error:
            yield _malformed(source, error, getattr(error, "lineno", line), "; nothing after it was read")
            return
        for member in [value] if in_array else _unwrap(value, source):
            yield _row(source, line, member)
    if in_array and not text[position:].endswith("]"):
        yield source.skipped(Cause.DAMAGED, "the array never closes, so the file may be cut short", line)


def _unwrap(value: Any, source: Source) -> list[Any]:
    """The records inside a wrapper such as `{"count": 2, "results": [...]}`, or else the value itself."""
    if isinstance(value, dict) and not _has_text_key(value, source):
        arrays = [inner for inner in value.values() if inner and isinstance(inner, list)]
        tables = [array for array in arrays if isinstance(array[0], dict)]
        if len(tables) == 1 and _has_text_key(tables[0][0], source):
            return tables[0]
    return [value]


def _has_text_key(record: dict[str, Any], source: Source) -> bool:
    return bool(choose_layout(list(record), source.options).text)


def _row(source: Source, line: int, value: Any) -> _Row | Skipped:
    if not isinstance(value, dict):
        return source.skipped(Cause.UNSUPPORTED, 'a record must be an object, such as {"text": "..."}', line)
    is_nested = dict in map(type, value.values())
    return line, (dict(flatten(value.items())) if is_nested else value)


def _malformed(source: Source, error: Exception, line: int, consequence: str = "") -> Skipped:
    problem = error.msg.removesuffix(" at") if isinstance(error, json.JSONDecodeError) else str(error)
    return source.skipped(Cause.DAMAGED, f"not valid JSON: {problem}{consequence}", line)


def _survey(source: Source, rows: list[_Row | Skipped]) -> tuple[Habits, list[Item]]:
    objects = [row[1] for row in rows if isinstance(row, tuple)]
    if not objects:
        if rows and isinstance(first := rows[0], Skipped):  # One cause serves for what is no table at all.
            raise Unreadable(first.cause, first.detail, first.line)
        return Habits(), []
    headings = list(dict.fromkeys(chain.from_iterable(objects)))
    return survey(source, headings, [[row.get(name) for name in headings] for row in objects])


def _records(rows: Iterable[_Row | Skipped], habits: Habits, source: Source) -> Iterator[Item]:
    # Records need not all have the same keys.
    layouts: dict[tuple[str, ...], Layout] = {}
    for row in rows:
        if isinstance(row, Skipped):
            yield row
            continue
        line, cells = row
        keys = tuple(cells)
        if (layout := layouts.get(keys)) is None:
            layout = layouts[keys] = choose_layout(keys, source.options, habits)
        if layout.text or layout.title is not None or not cells:
            yield layout.record(list(cells.values()), line)
        else:
            yield source.skipped(Cause.UNCLEAR, f"no title or text among its keys {', '.join(keys)}", line)
