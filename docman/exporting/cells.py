"""Values as the cells of a table hold them."""

from collections.abc import Mapping
from typing import Any

from docman.readers.references import YEAR
from docman.types.documents import Document
from docman.wording import CONTROLS


def as_cell(value: Any) -> str | int | float:
    """A number, or text without control codes."""
    if isinstance(value, int | float):
        return int(value) if isinstance(value, bool) else value
    text = "; ".join(map(str, value)) if isinstance(value, list | tuple) else str(value or "")
    return CONTROLS.sub(" ", text)


def metadata_of(document: Document, is_screening: bool) -> Mapping[str, Any]:
    """In a screening the year is reduced to its number, since ASReview refuses a whole file for one that is none."""
    year = document.metadata.get("year") if is_screening else None
    if year is None or isinstance(year, int):
        return document.metadata
    number = YEAR.search(str(year))
    return {**document.metadata, "year": int(number[0]) if number else None}
