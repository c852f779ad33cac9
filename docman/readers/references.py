"""RIS, MEDLINE and Web of Science: lines that each start with a tag."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from docman.readers.decoding import lines_of
from docman.readers.fields import Fields, iso_date
from docman.readers.source import Item, Record, Source, Unreadable
from docman.readers.tables import ASREVIEW_LABEL, label_hint
from docman.types.files import Cause

_Tags = dict[str, list[str]]


@dataclass(frozen=True)
class _Dialect:
    name: str
    tagged_line: re.Pattern[str]
    first_tag: str
    # For each field, the tags that may hold it. The first that is present counts.
    tags: Mapping[str, tuple[str, ...]]
    # Tags that list one value on each line instead of repeating the tag.
    listing_tags: tuple[str, ...] = ()

    @cached_property
    def roles(self) -> list[tuple[str, str]]:
        return [(tag, field) for field, tags in self.tags.items() for tag in tags]


def _tags(**fields: str) -> dict[str, tuple[str, ...]]:
    return {field: tuple(tags.split()) for field, tags in fields.items()}


RIS_TAGS = _tags(
    type="TY",
    title="TI T1 CT BT ST",
    text="AB N2",
    id="ID AN",
    authors="AU A1",
    editors="A2 ED",
    year="PY Y1 DA",
    date="DA Y1 PY",
    journal="T2 JF JO JA J2",
    volume="VL",
    issue="IS",
    pages="SP",
    last_page="EP",
    doi="DO",
    issn="SN",
    url="UR",
    publisher="PB",
    language="LA",
    accession="AN",
    database="DB",
    keywords="KW",
    notes="N1",
)
_RIS = _Dialect("RIS", re.compile(r"([A-Z][A-Z0-9])(?:  -| -(?= |$))(.*)"), "TY", RIS_TAGS)
_MEDLINE = _Dialect(
    "MEDLINE",
    re.compile(r"(?=[A-Z0-9 ]{4}-)([A-Z][A-Z0-9]+) *-(.*)"),
    "PMID",
    _tags(title="TI BTI TT", text="AB OAB", id="PMID", authors="FAU AU CN", year="DP", date="DP DEP")
    | _tags(journal="JT TA", volume="VI", issue="IP", pages="PG", doi="AID LID", language="LA")
    | _tags(keywords="OT", mesh="MH", publication_types="PT"),
)
_WEB_OF_SCIENCE = _Dialect(
    "Web of Science",
    re.compile(r"([A-Z][A-Z0-9])(?: |$)(.*)"),
    "PT",
    _tags(title="TI", text="AB", id="UT", authors="AF AU", year="PY", date="PD", journal="SO", volume="VL")
    | _tags(issue="IS", pages="BP", last_page="EP", doi="DI", issn="SN", language="LA", keywords="DE ID"),
    listing_tags=("AU", "AF"),
)

_LISTS = ("authors", "editors", "keywords", "mesh", "notes", "publication_types")
_DOI = re.compile(r"10\.\d{4,}/\S+")
YEAR = re.compile(r"\b\d{4}\b")
_DECISION = re.compile(r"ASReview_(relevant|irrelevant|not_seen|prior)\b\.?")
_ASREVIEW_FIELD = re.compile(r'(asreview_\w+): "?(.*?)"?')


def read_ris(source: Source) -> Iterator[Item]:
    return _read(source, _RIS)


def read_medline(source: Source) -> Iterator[Item]:
    return _read(source, _MEDLINE)


def read_web_of_science(source: Source) -> Iterator[Item]:
    return _read(source, _WEB_OF_SCIENCE)


def _read(source: Source, dialect: _Dialect) -> Iterator[Item]:
    found = has_decisions = False
    for line, tags in _split(source, dialect):
        values: _Tags = {}
        for tag, field in dialect.roles:
            if tag in tags and field not in values and any(tags[tag]):
                values[field] = [value for value in tags[tag] if value]
        # Search histories between records have tags too, but neither a start nor a title.
        if dialect.first_tag in tags or "title" in values or "text" in values:
            found = True
            record = reference(values, line)
            yield record
            has_decisions = has_decisions or ASREVIEW_LABEL in record.metadata
    if has_decisions and not source.options.label_column:
        yield source.remark(label_hint("asreview"))
    if not found:
        raise Unreadable(Cause.DAMAGED, f"it holds no {dialect.name} record")


def _split(source: Source, dialect: _Dialect) -> Iterator[tuple[int, _Tags]]:
    """Each record's first line number and its values by tag."""
    tags: _Tags = {}
    start, tag = 0, ""
    for number, line in enumerate(lines_of(source), 1):
        # A word processor may have changed the spaces or the dash after a tag.
        if match := dialect.tagged_line.match(line if line.isascii() else _with_ascii_tag(line)):
            tag = match[1]
            # A record may lack its end, so the start of the next also ends it.
            if tag == "ER" or (tag == dialect.first_tag and (tag in tags or "TI" not in tags)):
                if tags:
                    yield start, tags
                tags = {}
            if tag != "ER":
                start = start if tags else number
                tags.setdefault(tag, []).append(match[2].strip())
        elif tags and (text := line.strip()):
            if tag in dialect.listing_tags or tag == "KW":
                tags[tag].append(text)
            else:
                tags[tag][-1] = f"{tags[tag][-1]} {text}".lstrip()
    if tags:
        yield start, tags


def _with_ascii_tag(line: str) -> str:
    return line[:6].replace("\xa0", " ").replace("–", "-") + line[6:]


def reference(values: dict[str, list[str]], line: int) -> Record:
    """The record for a reference, given the values of each field."""
    title, text, own_id = (values.pop(field, []) for field in ("title", "text", "id"))
    cells: dict[str, Any] = {
        field: given if field in _LISTS else given[0] for field, given in values.items() if given
    }
    doi = _DOI.search(" ".join(values.get("doi", ())))
    year = YEAR.search(" ".join(values.get("year", ())))
    cells["doi"] = doi[0] if doi else None
    cells["year"] = year[0] if year else None
    if day := cells.get("date"):
        cells["date"] = iso_date(day) or iso_date(f"{day} {cells['year']}")
    cells["keywords"] = [word for words in cells.get("keywords", ()) for word in words.split(";")]
    cells |= _asreview_fields(cells.get("notes", []))
    metadata = Fields().metadata(cells.items())
    return Record(
        " ".join(title), "\n".join(text), metadata, next(iter(own_id), None), cells["doi"] or "", line
    )


def _asreview_fields(notes: list[str]) -> dict[str, Any]:
    """ASReview keeps its decisions among the notes. They become the fields that its tables have."""
    fields: dict[str, Any] = {"notes": []}
    for note in notes:
        if field := _ASREVIEW_FIELD.fullmatch(note):
            fields[field[1]] = field[2]
            continue
        for decision in _DECISION.findall(note):
            if decision.endswith("relevant"):
                fields[ASREVIEW_LABEL] = int(decision == "relevant")
        fields["notes"].append(_DECISION.sub("", note))
    return fields
