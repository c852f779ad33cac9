"""The options and arguments that several commands take."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Annotated

import typer

import docman
from docman.cli.terminal.output import remark
from docman.errors import DocmanError, InputError

if TYPE_CHECKING:
    from docman import Collection


Limit = Annotated[
    int, typer.Option("--limit", "-n", min=0, metavar="N", help="List at most this many; 0 for all.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]
Ids = Annotated[
    list[str], typer.Argument(metavar="ID...", help="Document ids, or - to read them from a pipe.")
]
GroupName = Annotated[
    str | None, typer.Option("--group", metavar="NAME", help="Work in this group of categories.")
]
Tag = Annotated[bool, typer.Option("--tag", help="Work with tags, of which a document can have several.")]
CategoryName = Annotated[str, typer.Argument(metavar="CATEGORY")]


def chosen_group(
    collection: "Collection", group: str | None, tag: bool, category: str | None = None
) -> str | None:
    """The group that --group and --tag name, or else the one that has the category."""
    if group or tag:
        return group or docman.TAGS
    return _group_having(collection, category) if category else None


def _group_having(collection: "Collection", category: str) -> str | None:
    """None stands for the default group, which goes first and takes new categories."""
    names = [group.name for group in collection.groups(having=category)]
    if not names or docman.DEFAULT_GROUP in names:
        return None
    if len(names) > 1:
        raise InputError(
            f"Several groups have a category {category!r}: {', '.join(names)}. Add --group NAME."
        )
    remark(f"{category!r} is in the group {names[0]!r}.")
    return names[0]


@contextmanager
def group_to_write(
    collection: "Collection", group: str | None, tag: bool, category: str | None = None
) -> Iterator[str | None]:
    """The chosen group, created if need be: with both options, as one of tags.

    If the command fails, a new group is taken away again.
    """
    before = collection.groups()
    is_new = False
    if group:
        exists = group in [one.name for one in before]
        if tag or not exists:
            is_new = collection.create_group(group, "tags" if tag else "exclusive") not in before
    try:
        yield chosen_group(collection, group, tag, category)
    except BaseException:
        if group and is_new:
            with suppress(DocmanError):  # it has been used after all
                collection.delete_group(group)
        raise
    if is_new:
        remark(f"Created the group {group!r}.")


def read_ids(arguments: list[str]) -> list[str]:
    """The ids given, with `-` standing for those on standard input: bare, or as another command's --json."""
    ids = []
    for argument in arguments:
        if argument != "-":
            ids.append(argument)
            continue
        lines = [line.strip().lstrip("\ufeff") for line in sys.stdin]
        piped = [_id_in(line, number) for number, line in enumerate(lines, 1) if line]
        if not piped:
            raise InputError("Standard input held no ids. Did the command before the pipe find anything?")
        ids += piped
    return ids


def _id_in(line: str, number: int) -> str:
    if not line.startswith('{"'):
        return line.partition("\t")[0]  # lists print a line of tab-separated fields when piped
    try:
        return str(json.loads(line)["id"])
    except (ValueError, KeyError):
        raise InputError(f'Line {number} of standard input is neither an id nor JSON with an "id".') from None
