"""Write RIS, with every tag that the references were imported with."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docman.exporting.cells import as_cell, metadata_of
from docman.exporting.rows import Table
from docman.readers.references import RIS_PREFIX, RIS_TAGS
from docman.readers.tables import ASREVIEW_LABEL
from docman.types.documents import Document

_DECISIONS = {True: "ASReview_relevant", False: "ASReview_irrelevant", None: "ASReview_not_seen"}
_NOTE_PREFIX = "docman_"
_TYPE = re.compile(r"[A-Z]{3,6}")
_KEPT_TAG = re.compile(rf"{RIS_PREFIX}(?!ty$|er$)([a-z][a-z0-9])")
_SEPARATORS = {"authors": ";| and ", "keywords": ";", "mesh": ";"}  # in a field that came from a table's cell


def write_ris(path: Path, table: Table) -> int:
    with path.open("w", encoding="utf-8", newline="\r\n") as file:
        for document, cells in table.rows:
            for tag, value in _lines(document, dict(zip(table.decision_names, cells, strict=True))):
                # A line break inside a value could start a tag of its own.
                if text := " ".join(str(as_cell(value)).split()):
                    file.write(f"{tag}  - {text}\n")
            file.write("ER  - \n\n")
    return 0


def _lines(document: Document, decisions: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    is_screening = "included" in decisions
    kind = str(document.metadata.get("type"))
    if not _TYPE.fullmatch(kind):
        kind = "JOUR" if "journal" in document.metadata else "GEN"
    yield "TY", kind
    if is_screening:
        # ASReview goes by the first note that names a decision.
        yield "N1", _DECISIONS[decisions.pop("included")]
    for tag, values in _reference(document, is_screening).items():
        yield from ((tag, value) for value in values)
    for name, value in decisions.items():
        if value:
            yield "N1", f"{_NOTE_PREFIX}{name}: {as_cell(value)}"


def _reference(document: Document, is_screening: bool) -> dict[str, list[Any]]:
    """The values of each tag."""
    fields = {
        **metadata_of(document, is_screening),
        "id": document.id,
        "title": document.title,
        "text": document.text,
    }
    fields["date"] = str(fields.get("date", "")).replace("-", "/")
    tags = {
        names[0]: _values(field, fields.get(field)) for field, names in RIS_TAGS.items() if field != "type"
    }
    tags["KW"] += [term for term in _values("mesh", fields.get("mesh")) if term not in tags["KW"]]
    # The notes of an earlier export are out of date.
    tags["N1"] = [note for note in tags["N1"] if not str(note).startswith(_NOTE_PREFIX)]
    # The reader took ASReview's notes for fields. A screening states today's decision instead of the imported one.
    if not is_screening and fields.get(ASREVIEW_LABEL) in (0, 1):
        tags["N1"].insert(0, _DECISIONS[bool(fields[ASREVIEW_LABEL])])
    for field, value in fields.items():
        if field.startswith("asreview_") and field != ASREVIEW_LABEL:
            tags["N1"].append(f"{field}: {json.dumps(value, ensure_ascii=False)}")
        # The reader kept these as they were written, where a named field would not give them back.
        if (kept := _KEPT_TAG.fullmatch(field)) and not (is_screening and kept[1] == "py"):
            tags[kept[1].upper()] = _values(field, value)
    return tags


def _values(field: str, value: Any) -> list[Any]:
    if isinstance(value, str) and field in _SEPARATORS:
        return re.split(_SEPARATORS[field], value)
    return list(value) if isinstance(value, list) else [value]
