"""What all tables share: choosing the columns, and making a record of each row."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from docman.readers.decoding import CODE_FENCE
from docman.readers.fields import (
    Fields,
    as_text,
    date_order,
    field_name,
    from_day_number,
    has_unpadded_decimals,
    is_missing_abstract,
    is_unclear_date,
)
from docman.readers.reading import clean
from docman.readers.source import Item, Options, Record, Source, Unreadable
from docman.types.files import IN_TERMINAL, Cause, DateOrder, Remark, Skipped

Row = tuple[int, Sequence[Any]]

# So many rows are sampled to choose the layout.
SAMPLE_ROWS = 1000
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
IDS = _names(
    "id doc_id document_id record_id docid identifier uid uuid key reference_id pmid eid ut "
    "ut_unique_wos_id pui"
)
_LABELS = ("label", "labels", "category")
TITLES_AND_TEXTS = frozenset(_TITLES + _TEXTS + _FALLBACK_TEXTS)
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
_ABSTRACTS = frozenset(_names("abstract abstract_note notes_abstract ab n2"))
_AMOUNTS = frozenset(
    _names(
        "amount price total sum cost costs qty quantity debit credit balance betrag preis summe menge kosten "
        "montant prix importe precio importo prezzo valor bedrag"
    )
)
# Mean words in a cell: above the first it is a document's text, and below the second an item in a list.
_PROSE_WORDS = 25
_ITEM_WORDS = 10
# What a spreadsheet would take for a formula.
FORMULA = re.compile(r"\s*[=+@＝＋＠－-]")
_TOTAL = r"(?:sub-?|grand )?tota(?:l|ls|le|al)|sum|(?:zwischen|gesamt)?summe|gesamt(?:betrag)?"
# "Total", "Total (EUR):" or "Total: 25 records", but not "Total recall".
_TOTAL_LABEL = re.compile(rf"(?:{_TOTAL})(?: ?\(\w+\)|\W++\d[\d.,]*+ ?\w*+)?\W*", re.IGNORECASE)
_AMOUNT = re.compile(r"(?:[A-Z]{3})?[\W\d]*(?:[A-Z]{3})?")
_MARKDOWN_RULE = re.compile(r"[\s:|]*---[\s:|-]*")


class NoDocuments(Unreadable):
    """A table whose rows are no documents, such as a list of expenses. It may be one document itself."""

    def __init__(self, detail: str, has_amounts: bool) -> None:
        super().__init__(Cause.UNCLEAR, detail)
        self.has_amounts = has_amounts


@dataclass(frozen=True, slots=True)
class Layout:
    """Which columns, by index, hold the title, the text and the id, and the field name of each other one."""

    title: int | None
    text: tuple[int, ...]
    id: int | None
    metadata: tuple[tuple[int, str], ...]
    abstracts: tuple[int, ...]
    # How the cells of each metadata column are typed, in the order of `metadata`.
    fields: tuple[Fields, ...]

    def record(self, cells: Sequence[Any], line: int) -> Record:
        metadata = {}
        for (index, name), fields in zip(self.metadata, self.fields, strict=True):
            value = fields.value(cells[index])
            if value != "" and value != []:
                metadata[name] = from_day_number(value) if name == "date" else value
        title = "" if self.title is None else _cell(cells[self.title])
        texts = {index: _cell(cells[index]) for index in self.text}
        for index in self.abstracts:
            if is_missing_abstract(texts[index]):
                del texts[index]
        own_id = "" if self.id is None else clean(_cell(cells[self.id]))
        doi = str(metadata.get("doi", ""))
        return Record(title, "\n\n".join(filter(None, texts.values())), metadata, own_id or None, doi, line)


@dataclass(frozen=True, slots=True)
class Habits:
    """What a table's first rows show about how its cells are written."""

    date_order: DateOrder | None = None
    # The fields in which 1.10 is not 1.1.
    unpadded: frozenset[str] = frozenset()


def whole_table_remark(source: Source) -> Remark:
    return source.remark(f"read as one document{IN_TERMINAL}--text COLUMN makes one of each row")


def _cell(cell: Any) -> str:
    text = cell.strip() if isinstance(cell, str) else as_text(cell)
    # Exports, docman's too, put an apostrophe before text that looks like a formula.
    return text[1:] if text.startswith("'") and FORMULA.match(text, 1) else text


def label_fields(heading: str) -> list[str]:
    """The fields that `--labels` may mean, the likeliest first."""
    name = field_name(heading)
    return [*ASREVIEW_COLUMNS, "label"] if name == "asreview" else [name, _STANDARD_NAME.get(name, name)]


def label_hint(name: str) -> str:
    return f"its labels are not imported{IN_TERMINAL}give --labels {name}"


def choose_layout(headings: Sequence[str], options: Options, habits: Habits | None = None) -> Layout:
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
    own_id = assign([field_name(chosen.id)] if chosen.id else IDS, limit=1)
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
    habits = habits or Habits()
    return Layout(
        title=title[0] if title else None,
        text=tuple(text),
        id=own_id[0] if own_id else None,
        metadata=tuple((index, name) for name, index in metadata.items()),
        abstracts=tuple(index for index in text if names[index] in _ABSTRACTS),
        # A label is a name, so 1.1 and 1.10 are two.
        fields=tuple(Fields(habits.date_order, name in labels, name in habits.unpadded) for name in metadata),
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
    source: Source, headings: Sequence[str], sample: Sequence[Sequence[Any]], is_form: bool = False
) -> tuple[Habits, list[Item]]:
    """The habits of a table and remarks on it, from its first rows. Refuses a table that is unclear.

    `is_form` says that a sheet has more on it than this table, as an invoice has.
    """
    chosen = source.options.columns
    listing = "the columns are " + ", ".join(
        " ".join(heading.split()) for heading in headings[:60] if heading
    )
    names = _distinct_names(headings)
    for wanted in filter(None, (chosen.title, *chosen.text, chosen.id)):
        if field_name(wanted) not in names:
            raise Unreadable(Cause.UNCLEAR, f"it has no column '{wanted}'; {listing}")

    layout = choose_layout(headings, source.options)
    if not chosen.text and not chosen.title:
        _require_documents(layout, names, sample, is_form, source.options, listing)
    metadata_cells = (row[index] for index, _ in layout.metadata for row in sample)
    order = chosen.date_order or date_order(metadata_cells)
    unpadded = [
        name for index, name in layout.metadata if has_unpadded_decimals(row[index] for row in sample)
    ]

    remarks = [_describe(layout, headings)]
    label_columns = [name for name in (*ASREVIEW_COLUMNS, *_LABELS) if name in names]
    if label_columns and not source.options.label_column:
        remarks.append(label_hint(label_columns[0]))
    if order is None:
        remarks += _ambiguous_date_remarks(layout, headings, sample)
    return Habits(order, frozenset(unpadded)), [source.remark(message) for message in remarks]


def _require_documents(
    layout: Layout,
    names: Sequence[str],
    sample: Sequence[Sequence[Any]],
    is_form: bool,
    options: Options,
    listing: str,
) -> None:
    """Raises unless the columns that were found by their names make a document of each row."""
    advice = f"{listing}; head the one that holds the text 'text'{IN_TERMINAL}name it with --text instead"
    has_amounts = any(word in _AMOUNTS for _, name in layout.metadata for word in name.split("_"))
    # Whoever names an id or a label column means each row for a document.
    rows_are_meant = options.label_column or options.columns.id
    if not layout.text and (_has_prose(layout, sample) or (layout.title is None and rows_are_meant)):
        raise Unreadable(Cause.UNCLEAR, advice)
    if not layout.text and layout.title is None:
        raise NoDocuments(advice, has_amounts)
    # The "Description" of an invoice heads a list of items.
    lists_items = all(
        names[index] not in _TEXTS and _mean_words(sample, index) < _ITEM_WORDS for index in layout.text
    )
    if is_form and has_amounts and lists_items and not rows_are_meant:
        raise NoDocuments(advice, has_amounts)


def _describe(layout: Layout, headings: Sequence[str]) -> str:
    """Such as "title: Subject, text: Body + Summary, id: (none)"."""
    roles = {"title": [layout.title], "text": layout.text, "id": [layout.id]}
    descriptions = []
    for role, indexes in roles.items():
        columns = " + ".join(" ".join(headings[index].split()) for index in indexes if index is not None)
        descriptions.append(f"{role}: {columns or '(none)'}")
    return ", ".join(descriptions)


def _ambiguous_date_remarks(
    layout: Layout, headings: Sequence[str], sample: Sequence[Sequence[Any]]
) -> Iterator[str]:
    advice = f"such dates stay text{IN_TERMINAL}give --date-order dmy or mdy"
    for index, _ in layout.metadata:
        values = (Fields().value(row[index]) for row in sample)
        if example := next(filter(is_unclear_date, values), None):
            yield f"'{example}' in {headings[index]} can be read two ways; {advice}"


def _has_prose(layout: Layout, sample: Sequence[Sequence[Any]]) -> bool:
    """Whether some column of an unknown name looks like the text."""
    return any(
        _mean_words(sample, index) > _PROSE_WORDS
        for index, name in layout.metadata
        if not any(word in name for word in _LONG_BUT_NO_TEXT)
    )


def _mean_words(sample: Sequence[Sequence[Any]], index: int) -> float:
    return sum(len(as_text(row[index]).split()) for row in sample) / max(len(sample), 1)


def is_blank(cells: Sequence[Any]) -> bool:
    return not any(map(str.strip, map(str, cells)))


def read_rows(
    source: Source, headings: list[str], rows: Iterator[Row | Skipped], is_form: bool = False
) -> Iterator[Item]:
    """A record or a cause for each row below the header."""
    totals: list[Row] = []
    fitted = _without_last_totals(_fit_to_header(source, headings, rows), totals)
    first = list(islice(fitted, SAMPLE_ROWS))
    habits, remarks = survey(source, headings, [row[1] for row in first if isinstance(row, tuple)], is_form)
    layout = choose_layout(headings, source.options, habits)
    yield from remarks
    for row in chain(first, fitted):
        yield layout.record(row[1], row[0]) if isinstance(row, tuple) else row
    yield from (source.remark(f"line {line} holds totals, and is passed over") for line, _ in totals)


def _without_last_totals(rows: Iterable[Row | Skipped], totals: list[Row]) -> Iterator[Row | Skipped]:
    """The rows, but for those of totals at the table's end, which are left in `totals`."""
    for row in rows:
        if isinstance(row, tuple) and _is_total(row[1]):
            totals.append(row)
        else:
            yield from totals
            totals.clear()
            yield row


def _is_total(cells: Sequence[Any]) -> bool:
    """Whether a row has a word such as "Total" first, and then only amounts."""
    filled = filter(None, map(_cell, cells))
    return bool(_TOTAL_LABEL.fullmatch(next(filled, ""))) and all(map(_AMOUNT.fullmatch, filled))


def _is_markdown(cells: Sequence[Any]) -> bool:
    """Whether a row is a code fence, or the rule under a header."""
    first = str(cells[0] or cells[min(1, len(cells) - 1)])
    if CODE_FENCE.fullmatch(first):
        return is_blank(cells[1:])
    return bool(_MARKDOWN_RULE.fullmatch(first) and _MARKDOWN_RULE.fullmatch("|".join(map(str, cells))))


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
        if (
            is_blank(cells) or _is_markdown(cells) or cells == headings
        ):  # Files that were joined repeat their header.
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
