"""Commands that add files, and list what could not be added."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import docman
from docman.cli.commands.identity import remark_on_unsure
from docman.cli.opening import collection_folder, is_collection, opened
from docman.cli.options import GroupName, Json, Limit, Tag, group_to_write
from docman.cli.terminal.output import one_line, print_json, remark, say, short_path
from docman.display import counted
from docman.errors import InputError

if TYPE_CHECKING:
    from docman import Imported, ImportedLabels, Remark, Skipped

commands = typer.Typer()


_LISTED = 10


def _column(help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar="COLUMN", help=help)
    return option


@commands.command()
def add(
    ctx: typer.Context,
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Files and folders.", readable=False)
    ],
    title: Annotated[str | None, _column("The tables' column of titles.")] = None,
    text: Annotated[
        list[str] | None, _column("The tables' column of text; repeat it to join several.")
    ] = None,
    id: Annotated[str | None, _column("The tables' column of ids.")] = None,
    date_order: Annotated[
        Literal["dmy", "mdy"] | None, typer.Option(help="How to read dates such as 01/02/2024.")
    ] = None,
    labels: Annotated[str | None, _column("Import this column as labels; `asreview` for ASReview's.")] = None,
    category: Annotated[
        str | None, typer.Option(metavar="NAME", help="What a label column of yes and no is about.")
    ] = None,
    labels_from_folders: Annotated[
        bool, typer.Option("--labels-from-folders", help="Label each file with the name of its folder.")
    ] = False,
    group: GroupName = None,
    tag: Tag = False,
    remove_gone: Annotated[
        bool, typer.Option("--remove-gone", help="Remove the documents whose files or rows are gone.")
    ] = False,
    reread: Annotated[
        bool, typer.Option("--reread", help="Also read the files that have not changed.")
    ] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Read on this Dask cluster.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Add files, folders and exports. Makes ./.docman when there is no collection."""
    if (group or tag) and not (labels or labels_from_folders):
        raise typer.BadParameter("--group and --tag go with --labels or --labels-from-folders.")
    is_new = not is_collection(collection_folder(ctx, create=True))
    if is_new and (missing := [path for path in paths if not path.expanduser().exists()]):
        raise InputError(f"There is no file or folder {missing[0]}. Check the name.")
    columns = (
        docman.Columns(title, tuple(text or ()), id, date_order)
        if title or text or id or date_order
        else None
    )
    with opened(ctx, create=True) as collection, group_to_write(collection, group, tag) as chosen:
        if is_new:
            remark(f"Made a collection in {short_path(str(collection.folder))}.")
        imported = collection.add_files(
            paths,
            columns=columns,
            labels=labels,
            labels_from_folders=labels_from_folders,
            category=category,
            group=chosen,
            remove_gone=remove_gone,
            reread=reread,
            scheduler=scheduler,
        )
        gone = [] if imported.removed else [collection.document(id) for id in imported.gone[:_LISTED]]
    if as_json:
        print_json([imported])
    else:
        _report(imported, gone, remove_gone)
    if imported.failed:
        raise typer.Exit(1)


def _report(imported: "Imported", gone: Sequence["docman.Document"], remove_gone: bool) -> None:
    _print_remarks(imported.remarks)
    for one in sorted(imported.skipped, key=lambda one: not one.failed)[:_LISTED]:
        remark(f"Skipped {_describe(one)}")
    if len(imported.skipped) > _LISTED:
        remark(f"… and {len(imported.skipped) - _LISTED:,} more. `docman skipped` lists them all.")
    for document in gone:
        remark(one_line(f"Gone from {short_path(document.source)}: {document.id} {document.title:.60}"))
    causes = Counter(one.cause for one in imported.skipped).most_common()
    say(
        f"{imported.added:,} added, {imported.updated:,} updated"
        + (f" ({imported.moved:,} moved)" if imported.moved else "")
        + f", {imported.unchanged:,} unchanged, {counted(imported.duplicates, 'duplicate')}"
        + f", {len(imported.skipped):,} skipped"
        + (f" ({', '.join(f'{number:,} {cause}' for cause, number in causes)})." if causes else ".")
    )
    if imported.joined:
        say(
            f"{counted(imported.joined, 'paper')} found twice, and joined. `docman show` lists a paper's sources."
        )
    if imported.left_out:
        say(f"{imported.left_out:,} left out, since you removed them. `docman removed` lists them.")
    if imported.removed:
        say(f"{imported.removed:,} gone and removed. Their labels are kept, should they come back.")
    elif imported.gone:
        advice = "" if remove_gone else " Add again with --remove-gone to remove them."
        say(f"{len(imported.gone):,} gone but kept.{advice}")
    remark_on_unsure(imported.unsure)
    if imported.labels:
        _report_labels(imported.labels)


def _print_remarks(remarks: Sequence["Remark"]) -> None:
    """Tables that were read alike share a line."""
    places = defaultdict(list)
    for one in remarks:
        places[one.message].append(_place(one.file, one.part))
    for message, (first, *others) in places.items():
        where = f"{first} and {len(others):,} more" if others else first
        remark(one_line(f"{where}: {message}"))


def _report_labels(labels: "ImportedLabels") -> None:
    if labels.created:
        names = ", ".join(labels.created[: 2 * _LISTED])
        if len(labels.created) > 2 * _LISTED:
            names += ", …"
        remark(f"Created {counted(len(labels.created), 'category', 'categories')}: {names}")
    for problem in labels.problems[:_LISTED]:
        remark(problem)
    say(
        f"{labels.labeled:,} labelled, {labels.unchanged:,} already so"
        + (f", {labels.kept:,} left as a person decided." if labels.kept else ".")
    )


def _place(file: str, part: str) -> str:
    return f"{short_path(file)} > {part}" if part else short_path(file)


def _describe(one: "Skipped") -> str:
    line = f", line {one.line}" if one.line else ""
    return one_line(f"{_place(one.file, one.part)}{line}: {one.cause} ({one.detail})")


@commands.command()
def skipped(ctx: typer.Context, limit: Limit = 0, as_json: Json = False) -> None:
    """List the files and records that could not be added, each with its cause."""
    with opened(ctx) as collection:
        found = collection.skipped()[: limit or None]
    if as_json:
        print_json(found)
    elif not found:
        remark("Nothing was skipped.")
    else:
        say("\n".join(map(_describe, found)))
