"""What all tables share: finding the header, choosing the columns, and making a record of each row."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

from docman.readers.fields import Fields, as_text, date_order, field_name, from_day_number, is_unclear_date
from docman.readers.reading import clean
from docman.readers.source import Item, Options, Record, Source, Unreadable
from docman.types.files import Cause, Skipped

Row = tuple[int, Sequence[Any]]

# How far down the header is looked for, and how many rows are sampled to choose the layout.
HEADER_ROWS = 40
SAMPLE_ROWS = 1000
# The score of a row that names two of the columns that are looked for.
SURE_HEADER = (2, 2)
ASREVIEW_LABEL = "asreview_label"


def _names(listing: str) -> list[str]:
    return listing.split()


# The names under which ASReview looks for decisions, in its order.
ASREVIEW_COLUMNS = _names(
    "asreview_label included label_included final_included included_label included_final included_flag"
)
_TITLES = _names(
    "title primary_title title_primary article_title document_title paper_title ti t1 subject headline "
    "heading titel betreff titre título titulo titolo"
)
# Every one of these columns that a table has is part of its text...
_TEXTS = _names(
    "text abstract body content contents full_text fulltext abstract_note notes_abstract ab n2 "
    "body_text inhalt texte contenu texto testo"
)
# ...and these stand in when it has none of them.
_FALLBACK_TEXTS = _names(
    "description summary message comment comments review article document transcript beschreibung "
    "zusammenfassung résumé resumen"
)
_IDS = _names(
    "id doc_id document_id record_id docid identifier uid uuid key reference_id pmid eid ut "
    "ut_unique_wos_id pui"
)
_LABELS = ("label", "labels", "category")
_TITLES_AND_TEXTS = frozenset(_TITLES + _TEXTS + _FALLBACK_TEXTS)
_SYNONYMS = {
    "authors": "author author_names authors_primary first_authors au",
    "year": "publication_year published_year pub_year py",
    "journal": "source_title periodical_full journal_book publication_title so",
    "keywords": "author_keywords",
    "doi": "di",
    "from": "sender",
}
_STANDARD_NAME = {other: name for name, others in _SYNONYMS.items() for other in others.split()}
_LONG_BUT_NO_TEXT = ("author", "affiliation", "address", "keyword", "reference", "citation", "note", "term")
_PROSE_WORDS = 25
# What a spreadsheet would take for a formula.
FORMULA = re.compile(r"\s*[=+@＝＋＠－-]")


@dataclass(frozen=True, slots=True)
class Layout:
    """Which columns, by index, hold the title, the text and the id, and the field name of each other one."""

    title: int | None
    text: tuple[int, ...]
    id: int | None
    metadata: tuple[tuple[int, str], ...]
    fields: Fields

    def record(self, cells: Sequence[Any], line: int) -> Record:
        metadata = {}
        for index, name in self.metadata:
            value = self.fields.value(cells[index])
            if value != "" and value != []:
                metadata[name] = value
        if "date" in metadata:
            metadata["date"] = from_day_number(metadata["date"])
        title = "" if self.title is None else _cell(cells[self.title])
        texts = [_cell(cells[index]) for index in self.text]
        own_id = "" if self.id is None else clean(_cell(cells[self.id]))
        doi = str(metadata.get("doi", ""))
        return Record(title, "\n\n".join(filter(None, texts)), metadata, own_id or None, doi, line)


def _cell(cell: Any) -> str:
    text = cell.strip() if isinstance(cell, str) else as_text(cell)
    # Exports, docman's too, put an apostrophe before text that looks like a formula.
    return text[1:] if text.startswith("'") and FORMULA.match(text, 1) else text


def label_fields(heading: str) -> list[str]:
    """The fields that `--labels` may mean, the likeliest first."""
    name = field_name(heading)
    return [*ASREVIEW_COLUMNS, "label"] if name == "asreview" else [name, _STANDARD_NAME.get(name, name)]


def label_hint(name: str) -> str:
    return f"its labels are imported only with --labels {name}"


def choose_layout(headings: Sequence[str], options: Options, fields: Fields) -> Layout:
    """Gives each column its role: first those that the user named, then the others by their usual names."""
    names = _distinct_names(headings)
    chosen = options.columns
    labels = label_fields(options.label_column) if options.label_column else []
    unassigned = {name: index for index, name in enumerate(names) if name not in labels}

    def assign(candidates: Iterable[str], limit: int | None = None) -> list[int]:
        """The indexes of the first `limit` candidates that have no role yet."""
        present = [name for name in dict.fromkeys(candidates) if name in unassigned]
        return [unassigned.pop(name) for name in present[:limit]]

    title = assign([field_name(chosen.title or "")])
    text = assign(map(field_name, chosen.text))
    own_id = assign([field_name(chosen.id)] if chosen.id else _IDS, limit=1)
    if not chosen.title:
        title = assign(_TITLES, limit=1)
    if not chosen.text:
        text = assign(_TEXTS) or assign(_FALLBACK_TEXTS)
        text.sort(key=lambda index: names[index])  # By name, so that moving a column changes no text.

    metadata: dict[str, int] = {}
    for index, name in enumerate(names):
        # A first column without a heading is the row counter of the program that wrote the table.
        is_row_counter = index == 0 and not headings[0]
        if is_row_counter or index in title + text + own_id:
            continue
        standard = _STANDARD_NAME.get(name, name)
        is_taken = standard in names or standard in metadata
        metadata[name if is_taken else standard] = index
    return Layout(
        title=title[0] if title else None,
        text=tuple(text),
        id=own_id[0] if own_id else None,
        metadata=tuple((index, name) for name, index in metadata.items()),
        fields=fields,
    )


def _distinct_names(headings: Sequence[str]) -> list[str]:
    """A field name for each heading. One that is missing or repeated gets its column's number."""
    names: dict[str, None] = {}  # A set that keeps its order.
    for number, heading in enumerate(headings, 1):
        name = field_name(heading) or "column"
        if name in names or name == "column":
            name = f"{name}_{number}"
        names[name] = None
    return list(names)


def survey(
    source: Source, headings: Sequence[str], sample: Sequence[Sequence[Any]]
) -> tuple[Layout, list[Item]]:
    """The layout of a table and remarks on it, from its first rows. Refuses a table that is unclear."""
    chosen = source.options.columns
    listing = "the columns are " + ", ".join(filter(None, headings[:60]))
    names = _distinct_names(headings)
    for wanted in filter(None, (chosen.title, *chosen.text, chosen.id)):
        if field_name(wanted) not in names:
            raise Unreadable(Cause.UNCLEAR, f"it has no column '{wanted}'; {listing}")

    layout = choose_layout(headings, source.options, Fields())
    metadata_cells = (row[index] for index, _ in layout.metadata for row in sample)
    order = chosen.date_order or date_order(metadata_cells)
    layout = replace(layout, fields=Fields(order))
    if not layout.text:
        titles_suffice = layout.title is not None and (chosen.title or not _has_prose(layout, sample))
        if not titles_suffice:
            raise Unreadable(Cause.UNCLEAR, f"say which column holds the text with --text; {listing}")

    remarks = [_describe(layout, headings)]
    label_columns = [name for name in (*ASREVIEW_COLUMNS, *_LABELS) if name in names]
    if label_columns and not source.options.label_column:
        remarks.append(label_hint(label_columns[0]))
    if order is None:
        remarks += _ambiguous_date_remarks(layout, headings, sample)
    return layout, [source.remark(message) for message in remarks]


def _describe(layout: Layout, headings: Sequence[str]) -> str:
    """Such as "title: Subject, text: Body + Summary, id: (none)"."""
    roles = {"title": [layout.title], "text": layout.text, "id": [layout.id]}
    descriptions = []
    for role, indexes in roles.items():
        columns = " + ".join(headings[index] for index in indexes if index is not None)
        descriptions.append(f"{role}: {columns or '(none)'}")
    return ", ".join(descriptions)


def _ambiguous_date_remarks(
    layout: Layout, headings: Sequence[str], sample: Sequence[Sequence[Any]]
) -> Iterator[str]:
    advice = "such dates stay text until you give --date-order dmy or mdy"
    for index, _ in layout.metadata:
        values = (layout.fields.value(row[index]) for row in sample)
        if example := next(filter(is_unclear_date, values), None):
            yield f"'{example}' in {headings[index]} can be read two ways; {advice}"


def _has_prose(layout: Layout, sample: Sequence[Sequence[Any]]) -> bool:
    """Whether some column of an unknown name looks like the text."""
    for index, name in layout.metadata:
        if any(word in name for word in _LONG_BUT_NO_TEXT):
            continue
        words = sum(len(as_text(row[index]).split()) for row in sample)
        if words > _PROSE_WORDS * len(sample):
            return True
    return False


def header_score(cells: Sequence[Any], options: Options) -> tuple[int, int]:
    """How much a row looks like the header: its known column names, then its short texts up to two."""
    chosen = options.columns
    asked_for = {field_name(name) for name in (chosen.title, *chosen.text) if name}
    names = [field_name(cell) for cell in cells if isinstance(cell, str) and 0 < len(cell) < 100]
    known = sum(name in asked_for or name in _TITLES_AND_TEXTS for name in set(names))
    if known and any(name in _IDS for name in names):
        known += 1
    return known, min(len(names), 2)


def is_blank(cells: Sequence[Any]) -> bool:
    return not any(map(str.strip, map(str, cells)))


def split_header(rows: Iterator[Row], options: Options) -> tuple[list[str], Iterator[Row]]:
    """The headings, and the rows below them. Whatever stands above is the table's title."""
    first = list(islice((row for row in rows if not is_blank(row[1])), HEADER_ROWS))
    if not first:
        raise Unreadable(Cause.EMPTY, "the table has no rows")
    scores = [min(header_score(cells, options), SURE_HEADER) for _, cells in first]
    index = scores.index(max(scores))  # Of rows that score alike, the first.
    _, header = first[index]
    return [as_text(cell) for cell in header], chain(first[index + 1 :], rows)


def read_rows(source: Source, headings: list[str], rows: Iterator[Row | Skipped]) -> Iterator[Item]:
    """A record or a cause for each row below the header."""
    fitted = _fit_to_header(source, headings, rows)
    first = list(islice(fitted, SAMPLE_ROWS))
    layout, remarks = survey(source, headings, [row[1] for row in first if isinstance(row, tuple)])
    yield from remarks
    for row in chain(first, fitted):
        yield layout.record(row[1], row[0]) if isinstance(row, tuple) else row


def _fit_to_header(
    source: Source, headings: list[str], rows: Iterator[Row | Skipped]
) -> Iterator[Row | Skipped]:
    """The rows that hold something, with short ones padded and overlong ones reported."""
    width = len(headings)
    for row in rows:
        if isinstance(row, Skipped):
            yield row
            continue
        line, cells = row
        if is_blank(cells) or cells == headings:  # Files that were joined repeat their header.
            continue
        if len(cells) > width and not is_blank(cells[width:]):
            detail = (
                f"the row has {len(cells)} cells and the header {width}; quote cells that hold the separator"
            )
            yield source.skipped(Cause.DAMAGED, detail, line)
        elif len(cells) < width:
            yield line, [*cells, *[""] * (width - len(cells))]
        else:
            yield row
