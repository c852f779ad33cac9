"""What the calls share: paging, and schemas that follow the public value types."""

import dataclasses
import operator
from collections.abc import Sequence
from functools import cache, reduce
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from fastapi import Depends, Query
from pydantic import BaseModel, ConfigDict, Field, create_model

import docman
from docman.types.plain import public_names

LONGEST_PAGE = 1000
DEEPEST_OFFSET = 10**9

Id = Annotated[str, Field(coerce_numbers_to_str=True)]
Ids = Annotated[list[Id], Field(min_length=1)]


class Body(BaseModel):
    """A misspelt field is refused, since ignoring it could record the wrong decision."""

    model_config = ConfigDict(extra="forbid")


class Count(BaseModel):
    count: int


@dataclasses.dataclass(frozen=True)
class Window:
    """The part of a list that was asked for."""

    limit: int
    offset: int

    @property
    def reach(self) -> int:
        """How much of a list to fetch from its start: one more than is shown tells whether it goes on."""
        return self.offset + self.limit + 1

    def of(self, items: Sequence[object], *, whole: bool = True) -> dict[str, Any]:
        """A page of a whole list, or of the start of one."""
        return self.page(items[self.offset : self.reach], len(items) if whole else None)

    def page(self, items: Sequence[object], total: int | None = None) -> dict[str, Any]:
        """A page of items that start at the offset."""
        end = self.offset + self.limit
        goes_on = len(items) > self.limit if total is None else total > end
        return {
            "items": docman.as_json(items[: self.limit]),
            "total": total,
            "next": end if goes_on else None,
        }


async def _window(
    limit: Annotated[int, Query(ge=1, le=LONGEST_PAGE)] = 20,
    offset: Annotated[int, Query(ge=0, le=DEEPEST_OFFSET)] = 0,
) -> Window:
    return Window(limit, offset)


Paging = Annotated[Window, Depends(_window)]


@cache
def page_of(kind: type) -> type[BaseModel]:
    return create_model(
        f"{kind.__name__}Page",
        items=(_plain(list[kind]), ...),  # type: ignore[valid-type]
        total=(int | None, Field(description="The length of the whole list, where it is known.")),
        next=(int | None, Field(description="The offset of the next page, if there is one.")),
    )


@cache
def shape_of(kind: type) -> type[BaseModel]:
    """The schema of what `docman.as_json` makes of a value type."""
    hints = get_type_hints(kind)
    fields: dict[str, Any] = {}
    for name in public_names(kind):
        hint = hints[name] if name in hints else get_type_hints(getattr(kind, name).fget)["return"]
        fields[name] = _plain(hint), ...
    return create_model(kind.__name__, __doc__=kind.__doc__, **fields)


def _plain(hint: Any) -> Any:
    """A type with its value types replaced by their schemas."""
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return shape_of(hint)
    origin: Any = get_origin(hint)
    if origin in (None, Literal):
        return hint
    parts = tuple(_plain(part) for part in get_args(hint))
    return reduce(operator.or_, parts) if origin in (Union, UnionType) else origin[parts]
