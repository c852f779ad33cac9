"""The command that exports documents with their categories."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from docman.cli.opening import opened
from docman.cli.options import GroupName, Tag, chosen_group
from docman.cli.terminal.output import one_line, remark, say, short_path
from docman.display import counted

if TYPE_CHECKING:
    pass

commands = typer.Typer()


@commands.command()
def export(
    ctx: typer.Context,
    path: Annotated[Path, typer.Argument(metavar="FILE", help="Ends in .csv, .tsv, .xlsx, .jsonl or .ris.")],
    query: Annotated[
        str | None, typer.Option("--query", "-q", metavar="QUERY", help="Only what matches.")
    ] = None,
    category: Annotated[
        str | None, typer.Option(metavar="NAME", help="Write the decisions on it as ASReview reads them.")
    ] = None,
    folders: Annotated[
        bool, typer.Option("--folders", help="Make FILE a folder of copies by category.")
    ] = False,
    links: Annotated[bool, typer.Option("--links", help="The same, with links in place of copies.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace FILE if it exists.")] = False,
    group: GroupName = None,
    tag: Tag = False,
) -> None:
    """Write the documents with their category, status and who decided."""
    if (folders or links) and (category or overwrite):
        raise typer.BadParameter("--category and --overwrite are for files, not folders.")
    with opened(ctx) as collection:
        group = chosen_group(collection, group, tag)
        if folders or links:
            exported = collection.export_folders(path, query=query, group=group, links=links)
        else:
            exported = collection.export(
                path, query=query, group=group, category=category, overwrite=overwrite
            )
    if exported.screened_for:
        remark(f"The decisions on {exported.screened_for!r} are written as ASReview reads them.")
    if exported.cut:
        remark(
            f"{counted(exported.cut, 'cell')} had to be cut to Excel's limit. CSV and JSON Lines keep all."
        )
    say(f"Exported {counted(exported.documents, 'document')} to {one_line(short_path(exported.path))}.")
