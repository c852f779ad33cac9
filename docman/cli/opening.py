"""Find and open the collection that a command works on."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

import docman
from docman.cli.terminal.progress import progress_bars
from docman.errors import NotFoundError

if TYPE_CHECKING:
    from docman import Collection

FOLDER_NAME = ".docman"


def is_collection(folder: Path) -> bool:
    return (folder / "docman.db").exists()


def collection_folder(ctx: typer.Context, *, create: bool = False) -> Path:
    """The folder given by -C or the environment, else the nearest .docman."""
    if isinstance(given := ctx.obj, Path):
        holds_one = (given / FOLDER_NAME).is_dir() and not is_collection(given)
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
