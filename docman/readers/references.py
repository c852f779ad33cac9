"""RIS, MEDLINE, Web of Science and EndNote's tagged format: lines that each start with a tag."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from docman.readers.decoding import lines_of
from docman.readers.fields import Fields, is_missing_abstract, iso_date
from docman.readers.reading import clean
from docman.readers.source import Item, Record, Source, Unreadable
from docman.readers.tables import ASREVIEW_LABEL, label_hint
from docman.types.files import Cause

# A record's values, by tag or by field.
Values = dict[str, list[str]]


@dataclass(frozen=True)
class _Dialect:
    name: str
    # Its groups are the tag, what stands between tag and value, and the value.
    tagged_line: re.Pattern[str]
    first_tag: str
    # For each field, the tags that may hold it. The first that is present counts.
    tags: Mapping[str, tuple[str, ...]]
    # Tags that list one value on each line instead of repeating the tag.
    listing_tags: tuple[str, ...] = ()

    @cached_property
    def roles(self) -> list[tuple[str, str]]:
        return [(tag, field) for field, tags in self.tags.items() for tag in tags]

    def fields(self, tags: Values) -> Values:
        values: Values = {}
        for tag, field in self.roles:
            if tag in tags and field not in values and any(tags[tag]):
                values[field] = [value for value in tags[tag] if value]
        return values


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
    series="T3",
    edition="ET",
    volume="VL",
    issue="IS",
    pages="SP",
    last_page="EP",
    doi="DO",
    issn="SN",
    url="UR",
    publisher="PB",
    place="CY",
    address="AD",
    language="LA",
    accession="AN",
    database="DB",
    keywords="KW",
    notes="N1",
)
# Metadata under this prefix and a tag, such as `ris_c1`, lists that tag's values as they were written.
RIS_PREFIX = "ris_"
_OTHER_RIS_TAGS = re.compile(
    r"A[2-6V]|C[1-8AN]|D[PS]|ER|J1|L[1-4BK]|M[1-3]|NV|OP|PP|R[INP]|SE|SV|T[AT]|U[1-5]|VO|Y[23]"
)
_NAMED_RIS_TAGS = frozenset(tag for tags in RIS_TAGS.values() for tag in tags)
_FIELD_WRITTEN_AS = {tags[0]: field for field, tags in RIS_TAGS.items()}
_RIS = _Dialect("RIS", re.compile(r"([A-Z][A-Z0-9])(  -| -(?= |$))(.*)"), "TY", RIS_TAGS, ("KW",))
_MEDLINE = _Dialect(
    "MEDLINE",
    re.compile(r"(?=[A-Z0-9 ]{4}-)([A-Z][A-Z0-9]+)( *-)(.*)"),
    "PMID",
    _tags(title="TI BTI TT", text="AB OAB", id="PMID", authors="FAU AU CN", year="DP", date="DP DEP")
    | _tags(journal="JT TA", volume="VI", issue="IP", pages="PG", doi="AID LID", language="LA")
    | _tags(keywords="OT", mesh="MH", publication_types="PT", issn="IS", address="AD", place="PL")
    | _tags(publisher="PB", editors="FED ED", notes="GN", pmcid="PMC"),
)
_WEB_OF_SCIENCE = _Dialect(
    "Web of Science",
    re.compile(r"([A-Z][A-Z0-9])( |$)(.*)"),
    "PT",
    _tags(title="TI", text="AB", id="UT", authors="AF AU", year="PY", date="PD", journal="SO", volume="VL")
    | _tags(issue="IS", pages="BP", last_page="EP", doi="DI", issn="SN", language="LA", keywords="DE ID"),
    listing_tags=("AU", "AF"),
)
_ENDNOTE = _Dialect(
    "EndNote",
    re.compile(r"%(\S)( |$)(.*)"),
    "0",
    _tags(
        title="T", text="X", id="M", authors="A", editors="E", year="D", date="8", journal="J B", volume="V"
    )
    | _tags(issue="N", pages="P", doi="R", issn="@", url="U", publisher="I", place="C", address="+")
    | _tags(language="G", keywords="K", notes="Z"),
    listing_tags=("K",),
)

_LISTS = ("authors", "editors", "keywords", "mesh", "notes", "publication_types", "address")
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


def read_endnote_tagged(source: Source) -> Iterator[Item]:
    return _read(source, _ENDNOTE)


def _read(source: Source, dialect: _Dialect) -> Iterator[Item]:
    # Search histories between records have tags too, but neither a start nor a title.
    marks = {dialect.first_tag, *dialect.tags["title"], *dialect.tags["text"]}
    records = (
        ris_reference(tags, line) if dialect is _RIS else reference(dialect.fields(tags), line)
        for line, tags in _split(source, dialect)
        if not marks.isdisjoint(tags)
    )
    return with_remarks(records, source, dialect.name)


def with_remarks(records: Iterable[Record], source: Source, format_name: str) -> Iterator[Item]:
    """The records, and a word on decisions that they hold. A file without any is refused."""
    found = has_decisions = False
    for record in records:
        found = True
        has_decisions = has_decisions or ASREVIEW_LABEL in record.metadata
        yield record
    if has_decisions and not source.options.label_column:
        yield source.remark(label_hint("asreview"))
    if not found:
        raise Unreadable(Cause.DAMAGED, f"it holds no {format_name} record")


def _split(source: Source, dialect: _Dialect) -> Iterator[tuple[int, Values]]:
    """Each record's first line number and its values by tag."""
    tags: Values = {}
    start, tag, spacing = 0, "", ""
    for number, line in enumerate(lines_of(source), 1):
        # A word processor may have changed the spaces or the dash after a tag.
        match = dialect.tagged_line.match(line if line.isascii() else _with_ascii_tag(line))
        if match and not (dialect is _RIS and tags and _is_wrapped_line(match, spacing, tag, tags[tag][-1])):
            tag, spacing, value = match.groups()
            # A record may lack its end, so the start of the next also ends it.
            if tag == "ER" or (tag == dialect.first_tag and (tag in tags or "TI" not in tags)):
                if tags:
                    yield start, tags
                tags = {}
            if tag != "ER":
                start = start if tags else number
                tags.setdefault(tag, []).append(value.strip())
        elif tags and (text := line.strip()):
            if tag in dialect.listing_tags:
                tags[tag].append(text)
            else:
                tags[tag][-1] = f"{tags[tag][-1]} {text}".lstrip()
    if tags:
        yield start, tags


def _with_ascii_tag(line: str) -> str:
    return line[:6].replace("\xa0", " ").replace("–", "-") + line[6:]


def _is_wrapped_line(match: re.Match[str], usual_spacing: str, open_tag: str, open_value: str) -> bool:
    """Whether a RIS line that starts like a tag, as "OR - 1.5" does, goes on with the value before it."""
    if open_tag not in ("AB", "N2", "TI", "T1", "N1"):
        return False
    tag, spacing, value = match.groups()
    if tag in ("ER", "TY"):
        return len(value.split()) > (tag == "TY")  # "ER - positive tumours" ends no record.
    if not open_value:
        return False
    is_known = tag in _NAMED_RIS_TAGS or _OTHER_RIS_TAGS.fullmatch(tag)
    is_in_abstract = open_tag in ("AB", "N2")
    is_mid_sentence = is_in_abstract and not open_value.endswith((".", "!", "?", "]", ")"))
    if len(spacing) < len(usual_spacing):
        return is_mid_sentence or not is_known
    return is_mid_sentence and not is_known


def ris_reference(tags: Values, line: int) -> Record:
    """The record for a RIS reference. What its named fields would not give back is kept under the tag."""
    values = _RIS.fields(tags)
    record = reference(dict(values), line)
    for tag, written in tags.items():
        if (filled := list(filter(None, written))) and not _is_restorable(tag, filled, values, record):
            record.metadata[RIS_PREFIX + tag.lower()] = [clean(value) for value in filled]
    return record


def _is_restorable(tag: str, written: list[str], values: Values, record: Record) -> bool:
    """Whether an export writes these values from the record's named fields."""
    if tag in ("TY", "TI", "AB", "ID", "AU", "A2", "KW", "N1", "AD"):
        return True
    if synonym_field := {"T1": "title", "N2": "text", "A1": "authors"}.get(tag):
        return written == values[synonym_field]
    field = _FIELD_WRITTEN_AS.get(tag)
    if field not in record.metadata:
        return False
    stored = str(record.metadata[field])
    return [value.rstrip("/") for value in written] == [
        stored.replace("-", "/") if field == "date" else stored
    ]


def reference(values: Values, line: int) -> Record:
    """The record for a reference, given the values of each field."""
    title, paragraphs, own_id = (values.pop(field, []) for field in ("title", "text", "id"))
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
    # Volume 1.10 is not volume 1.1, and the pages 1-2-30 are no date.
    metadata = Fields(as_written=True).metadata(cells.items())
    text = "\n".join(paragraph for paragraph in paragraphs if not is_missing_abstract(paragraph))
    return Record(" ".join(title), text, metadata, next(iter(own_id), None), cells["doi"] or "", line)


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
