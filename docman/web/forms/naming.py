"""How a form names a category: by its number, which outlasts a renaming, or by a name that was typed."""

from typing import Literal

from docman import Category, Collection
from docman.errors import InputError
from docman.web.forms.submission import Fields, NameInDoubt, OutOfDate


class CategoryFields(Fields):
    category: int | None = None
    name: str = ""
    # Once the user has been asked about a name that differs from a category's in case alone, which of them to take.
    spelling: Literal["typed", "existing"] | None = None


def existing(collection: Collection, fields: CategoryFields) -> Category:
    """The category that the form names by its number."""
    return numbered(collection.categories(group=fields.group), fields.category)


def numbered(categories: list[Category], number: int | None) -> Category:
    for category in categories:
        if category.number == number:
            return category
    raise OutOfDate("That category has been deleted or merged since this page was drawn.")


def typed(collection: Collection, fields: CategoryFields, *, besides: str | None = None) -> str:
    """The name that was typed into the form's field `name`."""
    return checked(fields.name, [one for one in names_in(collection, fields.group) if one != besides], fields)


def checked(text: str, names: list[str], fields: CategoryFields) -> str:
    """A typed name. One that differs from one of `names` in case alone is queried first."""
    if not (name := " ".join(text.split())):
        raise InputError("Type a name first.")
    if name in names or fields.spelling == "typed" or (other := in_another_case(name, names)) is None:
        return name
    if fields.spelling is None:
        raise NameInDoubt(name, other)
    return other


def chosen(collection: Collection, fields: CategoryFields) -> str:
    """The name of the category that was pressed, or else the one that was typed."""
    return typed(collection, fields) if fields.category is None else existing(collection, fields).name


def names_in(collection: Collection, group: str | None) -> list[str]:
    """A group's categories; none if the group is yet to be made."""
    if group and group not in [one.name for one in collection.groups()]:
        return []
    return [category.name for category in collection.categories(group=group)]


def in_another_case(name: str, names: list[str]) -> str | None:
    return next((other for other in names if other.casefold() == name.casefold()), None)
