"""BibTeX."""

import logging
import re
from collections.abc import Iterator

from bibtexparser.entrypoint import parse_string
from bibtexparser.model import DuplicateBlockKeyBlock, DuplicateFieldKeyBlock, Entry
from pylatexenc.latex2text import LatexNodes2Text

from docman.readers.decoding import decode
from docman.readers.references import reference
from docman.readers.source import Item, Record, Source, Unreadable
from docman.types.files import Cause

_FIELDS = {
    "title": "title",
    "text": "abstract",
    "authors": "author",
    "editors": "editor",
    "year": "year date",
    "journal": "journal journaltitle booktitle",
    "issue": "number",
    "notes": "note",
} | {name: name for name in ("date", "volume", "pages", "doi", "url", "publisher", "keywords", "groups")}
_ROLES = [(field, name) for field, names in _FIELDS.items() for name in names.split()]
_LINE_BREAK = re.compile(r"\n\s*")
_LATEX = LatexNodes2Text(math_mode="text")

# Failed entries are reported as skipped; without a handler, logging would print them as well.
for _library in ("bibtexparser", "pylatexenc"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


def read(source: Source) -> Iterator[Item]:
    library = parse_string(decode(source.read()))
    if library.blocks and not library.entries and not library.failed_blocks:
        raise Unreadable(Cause.DAMAGED, "it holds no BibTeX entry")
    strings = {string.key: string.value for string in library.strings}
    failed = set(map(id, library.failed_blocks))
    for block in library.blocks:
        line = (block.start_line or 0) + 1
        if isinstance(block, DuplicateBlockKeyBlock | DuplicateFieldKeyBlock):
            # A key that is used twice is a fault to BibTeX, but the reference is whole.
            if isinstance(block.ignore_error_block, Entry):
                yield _record(block.ignore_error_block, line, strings)
        elif isinstance(block, Entry):
            yield _record(block, line, {})
        elif id(block) in failed:
            yield source.skipped(Cause.DAMAGED, "the entry's braces, quotes or commas do not match", line)


def _record(entry: Entry, line: int, strings: dict[str, str]) -> Record:
    given = {field.key.lower(): strings.get(field.value, str(field.value)) for field in entry.fields}
    values = {"id": [entry.key] if entry.key else [], "type": [entry.entry_type]}
    for field, name in _ROLES:
        if name not in given or field in values:
            continue
        value = _LINE_BREAK.sub(" ", given[name])
        if value[:1] == value[-1:] == '"':
            value = value[1:-1]
        separator = {"authors": " and ", "editors": " and ", "keywords": ","}.get(field)
        parts = value.split(separator) if separator else [value]
        values[field] = [part if field in ("doi", "url") else _plain(part) for part in parts if part]
    return reference(values, line)


def _plain(latex: str) -> str:
    if "\\" not in latex:
        return latex.replace("{", "").replace("}", "").replace("~", " ").replace("--", "–")
    # Exports often leave % and & unescaped, and the rest of an abstract is no comment.
    return str(_LATEX.latex_to_text(re.sub(r"(?<!\\)([%&])", r"\\\1", latex)))
