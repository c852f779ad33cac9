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
# All columns of the first kind that a table has are its text. The second kind stands in when it has none.
_TEXTS = (
    _names(
        "text abstract body content contents full_text fulltext abstract_note notes_abstract ab n2 "
        "body_text inhalt texte contenu texto testo"
    ),
    _names(
        "description summary message comment comments review article document transcript beschreibung "
        "zusammenfassung résumé resumen"
    ),
)
_IDS = _names(
    "id doc_id document_id record_id docid identifier uid uuid key reference_id pmid eid ut "
    "ut_unique_wos_id pui"
)
_LABELS = ("label", "labels", "category")
_USUAL = frozenset(chain(_TITLES, *_TEXTS))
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
    """The part that each column plays, by position."""

    title: int | None
    text: tuple[int, ...]
    id: int | None
    metadata: tuple[tuple[int, str], ...]
    fields: Fields

    def record(self, cells: Sequence[Any], line: int) -> Record:
        value = self.fields.value
        metadata = {name: v for place, name in self.metadata if (v := value(cells[place])) != "" and v != []}
        if "date" in metadata:
            metadata["date"] = from_day_number(metadata["date"])
        own_id = "" if self.id is None else clean(_cell(cells[self.id]))
        return Record(
            "" if self.title is None else _cell(cells[self.title]),
            "\n\n".join([text for place in self.text if (text := _cell(cells[place]))]),
            metadata,
            own_id or None,
            str(metadata.get("doi", "")),
            line,
        )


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
    names = _distinct_names(headings)
    chosen = options.columns
    labels = label_fields(options.label_column) if options.label_column else []
    free = {name: place for place, name in enumerate(names) if name not in labels}

    def take(wanted: Iterable[str], most: int | None = None) -> list[int]:
        return [free.pop(name) for name in [name for name in dict.fromkeys(wanted) if name in free][:most]]

    title = take([field_name(chosen.title or "")])
    text = take(map(field_name, chosen.text))
    own_id = take([field_name(chosen.id)] if chosen.id else _IDS, 1)
    title = title or take([] if chosen.title else _TITLES, 1)
    if not chosen.text:
        text = sorted(take(_TEXTS[0]) or take(_TEXTS[1]), key=names.__getitem__)
    metadata = {}
    for place, name in enumerate(names):
        # A first column without a heading is the row counter of the program that wrote the table.
        if place not in title + text + own_id and (place or headings[0]):
            standard = _STANDARD_NAME.get(name, name)
            metadata[name if standard in names or standard in metadata else standard] = place
    places = tuple((place, name) for name, place in metadata.items())
    return Layout(next(iter(title), None), tuple(text), next(iter(own_id), None), places, fields)


def _distinct_names(headings: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    for place, heading in enumerate(headings, 1):
        name = field_name(heading) or "column"
        names[f"{name}_{place}" if name in names or name == "column" else name] = None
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
    order = chosen.date_order or date_order(row[place] for place, _ in layout.metadata for row in sample)
    layout = replace(layout, fields=Fields(order))
    if not layout.text and (layout.title is None or (not chosen.title and _has_prose(layout, sample))):
        raise Unreadable(Cause.UNCLEAR, f"say which column holds the text with --text; {listing}")
    roles = {"title": [layout.title], "text": layout.text, "id": [layout.id]}
    choice = (
        f"{role}: {' + '.join(headings[place] for place in places if place is not None) or '(none)'}"
        for role, places in roles.items()
    )
    remarks: list[Item] = [source.remark(", ".join(choice))]
    if not source.options.label_column:
        for name in [name for name in (*ASREVIEW_COLUMNS, *_LABELS) if name in names][:1]:
            remarks.append(source.remark(label_hint(name)))
    for place, _ in layout.metadata if order is None else ():
        if unclear := next(
            filter(is_unclear_date, (layout.fields.value(row[place]) for row in sample)), None
        ):
            advice = "such dates stay text until you give --date-order dmy or mdy"
            remarks.append(source.remark(f"'{unclear}' in {headings[place]} can be read two ways; {advice}"))
    return layout, remarks


def _has_prose(layout: Layout, sample: Sequence[Sequence[Any]]) -> bool:
    """Whether some column of an unknown name looks like the text."""
    return any(
        sum(len(as_text(row[place]).split()) for row in sample) > _PROSE_WORDS * len(sample)
        for place, name in layout.metadata
        if not any(word in name for word in _LONG_BUT_NO_TEXT)
    )


def header_score(cells: Sequence[Any], options: Options) -> tuple[int, int]:
    """How much a row looks like the header. Of rows that score alike, the first is taken."""
    chosen = options.columns
    asked = {field_name(name) for name in (chosen.title, *chosen.text) if name}
    names = [field_name(cell) for cell in cells if isinstance(cell, str) and 0 < len(cell) < 100]
    known = sum(name in asked or name in _USUAL for name in set(names))
    return known and known + any(name in _IDS for name in names), min(len(names), 2)


def is_blank(cells: Sequence[Any]) -> bool:
    return not any(map(str.strip, map(str, cells)))


def split_header(rows: Iterator[Row], options: Options) -> tuple[list[str], Iterator[Row]]:
    """The headings, and the rows below them. Whatever stands above is the table's title."""
    first = list(islice((row for row in rows if not is_blank(row[1])), HEADER_ROWS))
    if not first:
        raise Unreadable(Cause.EMPTY, "the table has no rows")
    scores = [min(header_score(cells, options), SURE_HEADER) for _, cells in first]
    place = scores.index(max(scores))
    return [as_text(cell) for cell in first[place][1]], chain(first[place + 1 :], rows)


def read_rows(source: Source, headings: list[str], rows: Iterator[Row | Skipped]) -> Iterator[Item]:
    """A record or a cause for each row below the header."""
    fitted = _fit(source, headings, rows)
    first = list(islice(fitted, SAMPLE_ROWS))
    layout, remarks = survey(source, headings, [row[1] for row in first if isinstance(row, tuple)])
    yield from remarks
    for row in chain(first, fitted):
        yield layout.record(row[1], row[0]) if isinstance(row, tuple) else row


def _fit(source: Source, headings: list[str], rows: Iterator[Row | Skipped]) -> Iterator[Row | Skipped]:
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
        else:
            yield line, cells if len(cells) >= width else [*cells, *[""] * (width - len(cells))]
