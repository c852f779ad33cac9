"""Commands that back up, restore and check a collection."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import docman
from docman.cli.commands.identity import remark_on_unsure
from docman.cli.opening import collection_folder, opened
from docman.cli.options import Json
from docman.cli.terminal.output import one_line, print_json, print_table, remark, say
from docman.cli.terminal.progress import progress_bars
from docman.display import counted

if TYPE_CHECKING:
    from docman import Applied, Backup

commands = typer.Typer()

_SHOWN = 10
_OUTCOMES = {  # by whether a differing decision is replaced, and whether it is queued
    (True, False): "Replaced by the dump's",
    (False, True): "Both kept, as conflicts for `docman review`",
    (False, False): "Kept, unless you give --replace",
}
File = Annotated[
    Path, typer.Argument(metavar="FILE", help="A whole backup; or a dump, if it ends in .jsonl or .jsonl.gz.")
]


@commands.command()
def backup(
    ctx: typer.Context,
    file: File,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace FILE if it exists.")] = False,
) -> None:
    """Save the whole collection in one file, or dump its labels as text."""
    with opened(ctx) as collection:
        made = collection.backup(file, overwrite=overwrite)
    if docman.is_dump(file):
        say(f"Dumped {_decisions(made)} to {file}. It holds no texts.")
    else:
        say(f"Backed up {counted(made.documents, 'document')}, with {_decisions(made)}, to {file}.")


@commands.command()
def restore(
    ctx: typer.Context,
    file: File,
    replace: Annotated[
        bool,
        typer.Option(
            "--replace", help="Let a backup replace the collection, or a dump the decisions that differ."
        ),
    ] = False,
    as_json: Json = False,
) -> None:
    """Bring a collection back from a backup, or add a dump's labels to it."""
    if docman.is_dump(file):
        with opened(ctx) as collection:
            applied = collection.apply_dump(file, replace=replace)
            unsure = len(collection.unsure_pairs())
        if as_json:
            print_json([applied])
        else:
            _report(applied)
            remark_on_unsure(unsure)
        return
    folder = collection_folder(ctx, create=True)
    with progress_bars() as progress:
        restored = docman.restore(file, folder, replace=replace, progress=progress)
    if as_json:
        print_json([restored])
        return
    documents = counted(restored.backup.documents, "document")
    say(f"Restored {documents}, with {_decisions(restored.backup)}, into {folder}.")
    if restored.kept:
        remark(f"What was there before is kept as {restored.kept}.")


@commands.command()
def check(ctx: typer.Context, as_json: Json = False) -> None:
    """Verify the database and the cache, and print versions."""
    with opened(ctx) as collection:
        checked = collection.check()
    if as_json:
        print_json([checked])
    else:
        print_table(["Part", "Version"], checked.versions.items())
        say()
        for line in (*checked.remarks, *checked.problems):
            say(line)
        say(
            f"The collection in {collection.folder} is sound."
            if checked.ok
            else "The database is damaged. Save its labels with `docman backup labels.jsonl`. Then restore a "
            "backup, or add the sources to a new collection, and run `docman restore labels.jsonl` there."
        )
    raise typer.Exit(0 if checked.ok else 1)


def _decisions(held: "Backup") -> str:
    return (
        f"{counted(held.categories, 'category', 'categories')}, {counted(held.sessions, 'session')} "
        f"and the labels of {counted(held.labeled, 'document')}"
    )


def _report(applied: "Applied") -> None:
    say(
        f"Added {counted(applied.decisions, 'decision')}, {counted(applied.categories, 'category', 'categories')} "
        f"and {counted(applied.sessions, 'session')}."
        + (f" Already here: {counted(applied.present, 'decision')}." if applied.present else "")
    )
    if applied.second_opinions:
        say(f"Added other people's opinions on {counted(applied.second_opinions, 'document')} decided here.")
    for state, outcome in _OUTCOMES.items():
        if conflicts := [one for one in applied.conflicts if (one.replaced, one.queued) == state]:
            remark(f"{outcome}: {counted(len(conflicts), 'differing decision')}.")
            for one in conflicts[:_SHOWN]:
                remark(f"  {one.id}: {one_line(one.here):.80} here; {one_line(one.dumped):.80} in the dump")
    if applied.missing:
        remark(
            f"Not found: {counted(len(applied.missing), 'document')} with decisions "
            f"({', '.join(applied.missing[:_SHOWN])}). Add the sources, then restore the dump again."
        )
    if applied.removed_there:
        remark(
            f"Removed where the dump was made, but still here: {', '.join(applied.removed_there[:_SHOWN])}. "
            "`docman remove` takes them out."
        )
    if max(len(applied.conflicts), len(applied.missing), len(applied.removed_there)) > _SHOWN:
        remark("--json lists them all.")
