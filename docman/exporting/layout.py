"""Layouts such as `{category}/{sender}/{year}`: the folders that each document belongs in."""

import json
from collections.abc import Iterator, Mapping
from datetime import date
from email.utils import parseaddr
from itertools import product
from string import Formatter
from typing import Any, NamedTuple, Self

from docman.errors import InputError
from docman.exporting.outcomes import Outcomes
from docman.importing.exported import GUESS_FOLDER, NO_CATEGORY
from docman.store import categories, documents
from docman.types.labels import DEFAULT_GROUP
from docman.workflow.finding import dates
from docman.workspace import Workspace

DEFAULT = "{category}"
_DATE_FORMATS = {"year": "%Y", "month": "%m", "day": "%d"}
_SENDER_FIELDS = ("sender", "from", "authors", "author")
_NO_DATE = "no date"
_DEEPEST = 8


class Place(NamedTuple):
    key: int
    folders: tuple[str, ...]
    is_label: bool  # people's labels alone put it there


class _Value(NamedTuple):
    """What one field of a layout is for one document."""

    text: str
    is_label: bool = True
    is_guess: bool = False


# A folder's name, as pieces of literal text that are each followed by a field or by nothing.
_Template = list[tuple[str, str | None]]


class Layout:
    """A field is `category` or a group's name, a part of the date, `sender`, or a field of the metadata."""

    def __init__(self, workspace: Workspace, pattern: str) -> None:
        self._workspace = workspace
        self._templates = _parse(pattern)
        self._fields = list(
            dict.fromkeys(field for template in self._templates for _, field in template if field)
        )
        with workspace.database.read() as db:
            groups = {"category": DEFAULT_GROUP} | {
                group.name: group.name for group in categories.all_groups(db)
            }
            known = {*groups, *_DATE_FORMATS, "sender", *documents.field_names(db)}
        for field in self._fields:
            if field not in known:
                close = categories.nearly_same(field, known)
                hint = (
                    f"Did you mean {{{close}}}?"
                    if close
                    else "Use category, sender, year, month, day or a group."
                )
                raise InputError(
                    f"The layout has {{{field}}}, which is no group and no field of any document. {hint}"
                )
        self._groups = {field: groups[field] for field in self._fields if field in groups}
        self._is_export = False

    @classmethod
    def by_category(cls, workspace: Workspace, group: str | None) -> Self:
        """For an export: a folder for each category, in which all but people's labels lie in a folder of guesses."""
        layout = cls(workspace, DEFAULT)
        layout._groups, layout._is_export = {"category": group or DEFAULT_GROUP}, True
        return layout

    def places(self, keys: list[int]) -> list[Place]:
        """A document has one place for each of its tags, if the layout has any. This may train models."""
        outcomes = {field: Outcomes(self._workspace, group) for field, group in self._groups.items()}
        others = [field for field in self._fields if field not in outcomes]
        days = dates.dates_of(self._workspace, keys) if _DATE_FORMATS.keys() & others else {}
        with self._workspace.database.read() as db:
            stored = documents.by_keys(db, keys) if set(others) - _DATE_FORMATS.keys() else {}

        places = []
        for key in keys:
            metadata = json.loads(stored[key].metadata) if key in stored else {}
            choices = {field: _categories(field, one, key) for field, one in outcomes.items()}
            choices |= {field: [_Value(_fact(field, days.get(key), metadata))] for field in others}
            for chosen in product(*choices.values()):
                values = dict(zip(choices, chosen, strict=True))
                places.append(self._place(key, values))
        return list(dict.fromkeys(places))

    def _place(self, key: int, values: Mapping[str, _Value]) -> Place:
        is_label = all(value.is_label for value in values.values())
        folders = [
            "".join(literal + (values[field].text if field else "") for literal, field in template)
            for template in self._templates
        ]
        if not self._is_export and any(value.is_guess for value in values.values()):
            folders.insert(0, GUESS_FOLDER)
        elif self._is_export and not is_label and folders != [NO_CATEGORY]:
            folders.append(GUESS_FOLDER)
        return Place(key, tuple(folders), is_label)


def _parse(pattern: str) -> list[_Template]:
    example = "Write it like {category}/{sender}/{year}."
    names = pattern.replace("\\", "/").strip("/").split("/")
    if (
        pattern.startswith(("/", "\\"))
        or len(names) > _DEEPEST
        or not all(name.strip(". ") for name in names)
    ):
        raise InputError(
            f"The layout {pattern!r:.80} must name 1 to {_DEEPEST} folders below the target. {example}"
        )
    try:
        return [list(_pieces(name)) for name in names]
    except ValueError:
        raise InputError(
            f"The braces in the layout {pattern!r:.80} must each hold just a name. {example}"
        ) from None


def _pieces(name: str) -> Iterator[tuple[str, str | None]]:
    for literal, field, specification, conversion in Formatter().parse(name):
        if field == "" or specification or conversion:
            raise ValueError(name)
        yield literal, field


def _categories(field: str, outcomes: Outcomes, key: int) -> list[_Value]:
    found = [
        _Value(one.category, is_label=one.status == "labeled", is_guess=not one.is_settled)
        for one in outcomes.of(key)
        if one.category and one.status != "unrelated"  # which may have a best guess, but is in no category
    ]
    return found or [_Value(f"no {field}", is_label=False)]


def _fact(field: str, day: date | None, metadata: Mapping[str, Any]) -> str:
    if field in _DATE_FORMATS:
        return day.strftime(_DATE_FORMATS[field]) if day else _NO_DATE
    names = _SENDER_FIELDS if field == "sender" else (field,)
    value = next(
        (metadata[name] for name in names if metadata.get(name) not in (None, "", [])), f"no {field}"
    )
    text = str(value[0] if isinstance(value, list) else value)
    if field in ("sender", "from") and "@" in text:
        name, address = parseaddr(text)
        return name or address or text
    return text
