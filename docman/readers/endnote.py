"""EndNote's XML export, which Zotero and Mendeley also write. Its fields are those of RIS."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, XMLPullParser

from docman.readers.decoding import lines_of
from docman.readers.references import Values, ris_reference, with_remarks
from docman.readers.source import Item, Record, Source

_PATHS = {
    "TI": "titles/title",
    "T2": "titles/secondary-title",
    "T3": "titles/tertiary-title",
    "J2": "titles/alt-title",
    "ST": "titles/short-title",
    "JF": "periodical/full-title",
    "AB": "abstract",
    "AU": "contributors/authors/author",
    "A2": "contributors/secondary-authors/author",
    "AD": "auth-address",
    "PY": "dates/year",
    "DA": "dates/pub-dates/date",
    "VL": "volume",
    "IS": "number",
    "SP": "pages",
    "ET": "edition",
    "PB": "publisher",
    "CY": "pub-location",
    "SN": "isbn",
    "DO": "electronic-resource-num",
    "UR": "urls/related-urls/url",
    "L1": "urls/pdf-urls/url",
    "KW": "keywords/keyword",
    "N1": "notes",
    "RN": "research-notes",
    "LB": "label",
    "LA": "language",
    "AN": "accession-num",
    "CN": "call-num",
    "M3": "work-type",
    "DB": "remote-database-name",
    "DP": "remote-database-provider",
} | {f"C{number}": f"custom{number}" for number in range(1, 9)}
_TYPES = {
    "Journal Article": "JOUR",
    "Book": "BOOK",
    "Book Section": "CHAP",
    "Conference Paper": "CPAPER",
    "Conference Proceedings": "CONF",
    "Report": "RPRT",
    "Thesis": "THES",
    "Web Page": "ELEC",
}
# Word writes these for a line break, and XML allows none of them.
_ILLEGAL = dict.fromkeys([*range(9), 11, 12, *range(14, 32)], " ")
_CHUNK_CHARACTERS = 1 << 16


def read(source: Source) -> Iterator[Item]:
    return with_remarks(_records(source), source, "EndNote")


def _records(source: Source) -> Iterator[Record]:
    parser: XMLPullParser[Element] = XMLPullParser(["end"])
    for number, line in enumerate(lines_of(source), 1):
        # EndNote writes a whole library on one line, and its tree would be many times as large.
        for start in range(0, len(line), _CHUNK_CHARACTERS):
            parser.feed(line[start : start + _CHUNK_CHARACTERS].translate(_ILLEGAL))
            for *_, element in parser.read_events():
                if isinstance(element, Element) and element.tag == "record":
                    yield ris_reference(_tags(element), number)
                    element.clear()
    parser.close()


def _tags(record: Element) -> Values:
    kind = record.find("ref-type")
    tags = {"TY": [_TYPES.get("" if kind is None else kind.get("name", ""), "GEN")]}
    for tag, path in _PATHS.items():
        # A value is split among `style` elements wherever its font changes.
        if values := [" ".join("".join(element.itertext()).split()) for element in record.iterfind(path)]:
            tags[tag] = values
    return tags
