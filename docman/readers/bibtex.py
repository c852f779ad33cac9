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
    "notes": "note annote",
    "place": "address location",
    "issn": "issn isbn",
} | {
    name: name
    for name in (
        "date",
        "volume",
        "pages",
        "doi",
        "url",
        "publisher",
        "keywords",
        "groups",
        "series",
        "edition",
    )
}
_ROLES = [(field, name) for field, names in _FIELDS.items() for name in names.split()]
_AND = re.compile(r"\s+(?i:and)\s+")
_SEPARATORS = {"authors": _AND, "editors": _AND, "keywords": re.compile(",")}
_CONCATENATION = re.compile("#")
_UNESCAPED = re.compile(r"(?<!\\)[%&]")
_DOLLAR = re.compile(r"(?<!\\)\$")
_URL_MACRO = re.compile(r"\\(?:url|href)\s*\{([^{}]*)\}")
_LINE_BREAK = re.compile(r" *\n\s*")
_LATEX = LatexNodes2Text(math_mode="text")

# Failed entries are reported as skipped; without a handler, logging would print them as well.
for _library in ("bibtexparser", "pylatexenc"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


def read(source: Source) -> Iterator[Item]:
    # Without the library's own steps, values keep their braces and quotes, which tell text from a @string.
    library = parse_string(decode(source.read()), parse_stack=[])
    if library.blocks and not library.entries and not library.failed_blocks:
        raise Unreadable(Cause.DAMAGED, "it holds no BibTeX entry")
    strings: dict[str, str] = {}
    for string in library.strings:
        strings[string.key.lower()] = _resolved(string.value, strings)
    failed = set(map(id, library.failed_blocks))
    for block in library.blocks:
        line = (block.start_line or 0) + 1
        if isinstance(block, DuplicateBlockKeyBlock | DuplicateFieldKeyBlock):
            # A key that is used twice is a fault to BibTeX, but the reference is whole.
            if isinstance(block.ignore_error_block, Entry):
                yield _record(block.ignore_error_block, line, strings)
        elif isinstance(block, Entry):
            yield _record(block, line, strings)
        elif id(block) in failed:
            yield source.skipped(Cause.DAMAGED, "the entry's braces, quotes or commas do not match", line)


def _record(entry: Entry, line: int, strings: dict[str, str]) -> Record:
    given = {field.key.lower(): str(field.value) for field in entry.fields}
    values = {"id": [entry.key] if entry.key else [], "type": [entry.entry_type]}
    for field, name in _ROLES:
        if name not in given or field in values:
            continue
        value = _LINE_BREAK.sub(" ", _resolved(given[name], strings))
        parts = _split_outside_braces(value, _SEPARATORS[field]) if field in _SEPARATORS else [value]
        values[field] = [
            _address(part) if field in ("doi", "url") else _plain(part) for part in parts if part
        ]
    return reference(values, line)


def _resolved(value: str, strings: dict[str, str]) -> str:
    """The text of a value such as `"Part one " # jml`, whose pieces are literals or names of @strings."""
    pieces = []
    for piece in map(str.strip, _split_outside_braces(value, _CONCATENATION, quotes_protect=True)):
        is_literal = len(piece) > 1 and piece[0] + piece[-1] in ("{}", '""')
        pieces.append(piece[1:-1] if is_literal else strings.get(piece.lower(), piece))
    return "".join(pieces)


def _split_outside_braces(value: str, separator: re.Pattern[str], quotes_protect: bool = False) -> list[str]:
    if not separator.search(value):
        return [value]
    parts, start, depth, in_quotes = [], 0, 0, False
    for token in re.finditer(rf'\\.|[{{}}"]|(?P<separator>{separator.pattern})', value):
        if token[0] in "{}":
            depth += 1 if token[0] == "{" else -1
        elif token[0] == '"':
            in_quotes ^= quotes_protect and depth == 0
        elif token["separator"] and depth == 0 and not in_quotes:
            parts.append(value[start : token.start()])
            start = token.end()
    return [*parts, value[start:]]


def _address(value: str) -> str:
    """A DOI or URL, in which only some exports escape the characters that LaTeX reserves."""
    return re.sub(r"\\url|[{}\\]", "", value)


def _plain(latex: str) -> str:
    if "\\" not in latex:
        return _without_braces(latex)
    # Exports often leave % and & unescaped, and the rest of an abstract is no comment.
    escaped = _UNESCAPED.sub(r"\\\g<0>", _URL_MACRO.sub(r"\1", latex))
    if len(_DOLLAR.findall(escaped)) % 2:  # A price, not the start of a formula.
        escaped = _DOLLAR.sub(r"\\$", escaped)
    try:
        return str(_LATEX.latex_to_text(escaped))
    except Exception:  # The library fails in many ways on a macro that lacks an argument.
        return _without_braces(re.sub(r"\\[a-zA-Z]+", " ", latex))


def _without_braces(latex: str) -> str:
    return latex.replace("{", "").replace("}", "").replace("~", " ").replace("--", "–")
