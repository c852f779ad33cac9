"""PubMed's export "Abstract (text)": numbered citations, made of paragraphs without tags."""

import re
from collections.abc import Iterator

from docman.readers.decoding import lines_of
from docman.readers.references import Values, reference, with_remarks
from docman.readers.source import Item, Record, Source

_NUMBERED = re.compile(r"\d+\. ")
_PMID = re.compile(r"^PMID: (\d+)", re.MULTILINE)
_DOI = re.compile(r"\bdoi:\s+(10\.\S+?)\.?(?:\s|$)", re.IGNORECASE)
# "1. J Roof Ecol. 2019 Mar 4;4(2):11-19."
_CITATION = re.compile(
    r"\d+\. (?P<journal>.+?)\. (?P<date>(?P<year>(?:19|20)\d\d)\b[^;:.]*)"
    r"(?:;(?P<volume>[^(:.]+)(?:\((?P<issue>[^)]+)\))?(?::(?P<pages>[^.]+))?)?"
)
_AFFILIATION_MARKS = re.compile(r"\((?:\d+|#)\)")
_NOTICE = re.compile(
    r"(?:Comment (?:in|on)|Erratum (?:in|for)|Update (?:in|of)|Retraction (?:in|of)|Republished (?:in|from)"
    r"|Expression of concern in|Collaborators:|RETRACTED ARTICLE|\[Article in |©|Copyright\b)"
)


def read(source: Source) -> Iterator[Item]:
    records = (_record(paragraphs, line) for line, paragraphs in _citations(source))
    return with_remarks(records, source, "PubMed")


def _citations(source: Source) -> Iterator[tuple[int, list[str]]]:
    """Each citation's first line number and its paragraphs."""
    lines: list[str] = []
    start, has_pmid = 1, False
    for number, line in enumerate(lines_of(source), 1):
        # An abstract may have numbered paragraphs, but they come before its PMID.
        if has_pmid and _NUMBERED.match(line) and lines[-1].isspace():
            yield start, _paragraphs(lines)
            lines, start, has_pmid = [], number, False
        lines.append(line)
        has_pmid = has_pmid or bool(_PMID.match(line))
    if paragraphs := _paragraphs(lines):
        yield start, paragraphs


def _paragraphs(lines: list[str]) -> list[str]:
    return [paragraph for paragraph in re.split(r"\n\s*\n", "".join(lines).strip()) if paragraph]


def _record(paragraphs: list[str], line: int) -> Record:
    whole = "\n".join(paragraphs)
    citation, *rest = (" ".join(paragraph.split()) for paragraph in paragraphs)
    values: Values = {"id": _PMID.findall(whole), "doi": _DOI.findall(citation), "notes": [], "text": []}
    if parts := _CITATION.match(citation):
        values |= {field: [value] for field, value in parts.groupdict().items() if value}
    after_identifiers = False
    for paragraph in rest:
        if paragraph.startswith(("DOI: ", "PMCID: ", "PMID: ")):
            values["doi"] += _DOI.findall(paragraph)
            after_identifiers = True
        elif paragraph.startswith("Author information:"):
            values["address"] = _AFFILIATION_MARKS.split(paragraph.removeprefix("Author information:"))
        elif after_identifiers or _NOTICE.match(paragraph):
            values["notes"].append(paragraph)
        elif "title" not in values:
            values["title"] = [paragraph]
        elif "authors" not in values:
            names = re.split("[,;] ", _AFFILIATION_MARKS.sub("", paragraph).rstrip("."))
            values["authors"] = [] if paragraph.startswith("[No authors") else names
        else:
            values["text"].append(paragraph)
    return reference(values, line)
