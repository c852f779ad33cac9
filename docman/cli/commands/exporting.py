"""Commands that export documents, and keep a folder of them sorted."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from docman.cli.opening import opened
from docman.cli.options import GroupName, Json, Tag, chosen_group
from docman.cli.terminal.output import one_line, print_json, remark, say, short_path
from docman.display import counted
from docman.errors import DocmanError

if TYPE_CHECKING:
    from docman import Arranged, Exported

commands = typer.Typer()

_LISTED = 5
Query = Annotated[str | None, typer.Option("--query", "-q", metavar="QUERY", help="Only what matches.")]


@commands.command()
def export(
    ctx: typer.Context,
    path: Annotated[
        Path, typer.Argument(metavar="FILE", help="Ends in .csv, .tsv, .xlsx, .jsonl, .ris, .mbox or .eml.")
    ],
    query: Query = None,
    category: Annotated[
        str | None, typer.Option(metavar="NAME", help="Write the decisions on it as ASReview reads them.")
    ] = None,
    folders: Annotated[
        bool, typer.Option("--folders", help="Make FILE a folder of copies by category.")
    ] = False,
    links: Annotated[bool, typer.Option("--links", help="The same, with links in place of copies.")] = False,
    eml: Annotated[
        bool, typer.Option("--eml", help="Make FILE a folder with each message as an .eml file.")
    ] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace FILE if it exists.")] = False,
    group: GroupName = None,
    tag: Tag = False,
) -> None:
    """Write the documents with their categories and who decided, or hand messages over whole."""
    if (folders or links or eml) and (category or overwrite):
        raise typer.BadParameter("--category and --overwrite are for files, not folders.")
    if eml and (folders or links or group or tag):
        raise typer.BadParameter("--eml goes only with --query.")
    with opened(ctx) as collection:
        group = chosen_group(collection, group, tag, category)
        if eml:
            exported = collection.export_eml(path, query=query)
        elif folders or links:
            exported = collection.export_folders(path, query=query, group=group, links=links)
        else:
            exported = collection.export(
                path, query=query, group=group, category=category, overwrite=overwrite
            )
    _report_export(exported)
    raise typer.Exit(1 if exported.left_out else 0)


def _report_export(exported: "Exported") -> None:
    if exported.screened_for:
        remark(f"The decisions on {exported.screened_for!r} are written as ASReview reads them.")
    if exported.cut:
        remark(
            f"{counted(exported.cut, 'cell')} had to be cut to Excel's limit. CSV and JSON Lines keep all."
        )
    for agreement in exported.agreement:
        remark(one_line(f"In {agreement.group}, {agreement.line}"))
    _remark_on_text_files(exported.as_text)
    say(f"Exported {counted(exported.documents, 'document')} to {one_line(short_path(exported.path))}.")
    if exported.left_out:
        remark(
            f"Left out as no message, or as no longer in its mail file: {_some(exported.left_out, 'document')}. "
            "--folders exports documents of every kind."
        )


@commands.command()
def arrange(
    ctx: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="The folder to keep sorted.")],
    layout: Annotated[
        str | None,
        typer.Option(
            "--layout", metavar="LAYOUT", help="Such as {category}/{sender}/{year}. Default: {category}."
        ),
    ] = None,
    query: Query = None,
    links: Annotated[
        bool | None, typer.Option("--links/--copies", help="Link to the originals, or copy them.")
    ] = None,
    inboxes: Annotated[
        list[Path] | None,
        typer.Option("--from", metavar="INBOX", help="Add new files from this folder first."),
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Go on as files arrive and labels change.")] = False,
    as_json: Json = False,
) -> None:
    """Keep a folder of copies sorted by category, sender and date. It remembers its options."""
    with opened(ctx) as collection:
        if not watch:
            arranged = collection.arrange(folder, layout, query=query, links=links, inboxes=inboxes or None)
            _report_round(arranged, as_json)
            raise typer.Exit(1 if arranged.imported and arranged.imported.failed else 0)
        rounds = collection.keep_arranged(folder, layout, query=query, links=links, inboxes=inboxes or None)
        for number, result in enumerate(rounds):
            if isinstance(result, DocmanError):
                remark(f"Error: {result} It will be tried again.")
                continue
            _report_round(result, as_json)
            if number == 0:
                watched = (
                    "new files and labels"
                    if result.imported
                    else "labels (--from names a folder of new files)"
                )
                remark(f"Watching for {watched}. Ctrl-C stops.")


def _report_round(arranged: "Arranged", as_json: bool) -> None:
    if as_json:
        print_json([arranged])
    else:
        _describe_round(arranged)
    sys.stdout.flush()


def _describe_round(arranged: "Arranged") -> None:
    if imported := arranged.imported:
        if imported.added or imported.updated or imported.duplicates:
            say(
                f"Added {counted(imported.added + imported.duplicates, 'document')}, and updated {imported.updated:,}."
            )
        if failed := [short_path(one.file) for one in imported.skipped if one.failed]:
            remark(f"Not read: {_some(failed, 'file')}. `docman skipped` says why.")
    guesses = f", {arranged.guessed:,} of them under “guessed by docman”" if arranged.guessed else ""
    say(
        f"{one_line(short_path(arranged.path))} holds {counted(arranged.documents, 'document')}{guesses}. "
        f"{arranged.placed:,} placed, {arranged.moved:,} moved, {arranged.removed:,} removed."
    )
    _remark_on_text_files(arranged.as_text)
    if arranged.left:
        files = _some([short_path(path) for path in arranged.left], "file")
        remark(f"Out of place, but left alone as edited or as the last copy: {files}.")


def _remark_on_text_files(ids: Sequence[str]) -> None:
    if ids:
        remark(
            f"Written as text, since the file is gone or has changed since it was added: {_some(ids, 'document')}."
        )


def _some(names: Sequence[str], noun: str) -> str:
    more = ", …" if len(names) > _LISTED else ""
    return one_line(f"{counted(len(names), noun)} ({', '.join(names[:_LISTED])}{more})")
