"""Values as plain JSON data, under the same names in every interface."""

import dataclasses
from collections.abc import Iterable, Mapping
from datetime import date
from enum import Enum
from functools import cache
from os import PathLike
from typing import Any


def as_json(value: object) -> Any:
    """A value's fields and properties as dicts, lists, strings and numbers."""
    if isinstance(value, Enum):
        return value.value
    if value is None or isinstance(value, str | int | float):
        return value
    if dataclasses.is_dataclass(value):
        kind: type = type(value)
        return {name: as_json(getattr(value, name)) for name in public_names(kind)}
    if isinstance(value, Mapping):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, PathLike):
        return str(value)
    if isinstance(value, Iterable):
        return [as_json(item) for item in value]
    raise TypeError(f"{type(value).__name__} has no JSON form")


@cache
def public_names(kind: type) -> list[str]:
    """The fields and properties of a value type that its JSON has."""
    fields = [field.name for field in dataclasses.fields(kind) if field.repr]
    return fields + [name for name in dir(kind) if isinstance(getattr(kind, name), property)]
