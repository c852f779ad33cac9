"""What commands share: finding the collection, the usual options, and ids from standard input."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import docman
from docman.cli.output import remark
from docman.cli.progress import progress_bars
from docman.errors import InputError, NotFoundError

if TYPE_CHECKING:
    from docman import Collection, Labeled

FOLDER_NAME = ".docman"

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


def collection_folder(ctx: typer.Context, *, create: bool = False) -> Path:
    """The folder given by -C or the environment, else the nearest .docman."""
    if isinstance(given := ctx.obj, Path):
        holds_one = (given / FOLDER_NAME).is_dir() and not (given / "docman.db").exists()
        return given / FOLDER_NAME if holds_one else given
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / FOLDER_NAME).is_dir():
            return folder / FOLDER_NAME
    if create:
        return Path(FOLDER_NAME)
    raise NotFoundError(
        "There is no collection here or in a folder above. Make one with `docman add PATH`, "
        "or name one with `docman -C FOLDER`."
    )


@contextmanager
def opened(ctx: typer.Context, *, create: bool = False) -> Iterator["Collection"]:
    """The command's collection, with progress bars for whatever takes long."""
    folder, who = collection_folder(ctx, create=create), os.environ.get("DOCMAN_USER")
    with progress_bars() as progress, docman.open(folder, create, who=who, progress=progress) as collection:
        yield collection


def chosen_group(
    collection: "Collection", group: str | None, tag: bool, *, create: bool = False
) -> str | None:
    """The group that --group and --tag name. With both, a new group is one of tags."""
    if group and create:
        is_new = group not in [one.name for one in collection.groups()]
        if tag or is_new:
            collection.create_group(group, "tags" if tag else "exclusive")
        if is_new:
            remark(f"Created the group {group!r}.")
    return group or (docman.TAGS if tag else None)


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


def remark_on_changes(labeled: "Labeled", *, mend: str = "undo and label again") -> None:
    """Say what a label did besides the obvious: created a category, or replaced another label."""
    if labeled.created:
        remark(f"Created the category {labeled.category!r}.")
    if labeled.similar_name:
        remark(f"There is also {labeled.similar_name!r}. If you meant that one, {mend}.")
    for id, before in list(labeled.replaced.items())[:5]:
        remark(f"{id} was labelled {before!r} before; that label is replaced.")
    if len(labeled.replaced) > 5:
        remark(f"So are {len(labeled.replaced) - 5:,} more.")
