"""Commands that label documents and take labels off."""

from typing import TYPE_CHECKING, Annotated

import typer

import docman
from docman.cli.opening import opened
from docman.cli.options import CategoryName, GroupName, Ids, Tag, chosen_group, group_to_write, read_ids
from docman.cli.terminal.output import remark, remark_on_changes, say
from docman.display import counted
from docman.wording import command

if TYPE_CHECKING:
    from docman import Collection

commands = typer.Typer()

Thread = Annotated[bool, typer.Option("--thread", help="Also the other messages in their threads.")]
Settle = Annotated[
    bool, typer.Option("--settle", help="Overrule other people's labels, and leave no conflict.")
]


@commands.command()
def label(
    ctx: typer.Context,
    arguments: Annotated[
        list[str],
        typer.Argument(metavar="CATEGORY ID...", help="A category, then ids or - to read them from a pipe."),
    ],
    none: Annotated[bool, typer.Option("--none", help="None of these: give ids only.")] = False,
    settle: Settle = False,
    thread: Thread = False,
    group: GroupName = None,
    tag: Tag = False,
) -> None:
    """Put documents in a category, which is created on first use."""
    category, ids = (None, arguments) if none else (arguments[0], arguments[1:])
    if not ids:
        raise typer.BadParameter("Give a category and then at least one id.")
    with opened(ctx) as collection, group_to_write(collection, group, tag, category) as chosen:
        labeled = collection.label(read_ids(ids), category, group=chosen, settle=settle, thread=thread)
        remark_on_changes(labeled)
        if labeled.created and labeled.category:
            _remark_on_namesakes(collection, labeled.category, chosen or docman.DEFAULT_GROUP)
    say(f"Labelled {counted(len(labeled.ids), 'document')} as {labeled.category or 'none of these'}.")


def _remark_on_namesakes(collection: "Collection", category: str, group: str) -> None:
    """A new category with the name of one in another group is often a forgotten --tag or --group."""
    for other in collection.groups():
        names = [one.name for one in collection.categories(group=other.name)]
        if other.name != group and category in names:
            meant = command("label", other.name, category, "ID...")
            remark(
                f"The group {other.name!r} has one of that name too. For that one, undo and run `{meant}`."
            )


@commands.command()
def reject(
    ctx: typer.Context,
    category: CategoryName,
    ids: Ids,
    settle: Settle = False,
    thread: Thread = False,
    group: GroupName = None,
    tag: Tag = False,
) -> None:
    """Say that documents are not in a category."""
    with opened(ctx) as collection, group_to_write(collection, group, tag, category) as chosen:
        labeled = collection.reject(read_ids(ids), category, group=chosen, settle=settle, thread=thread)
    remark_on_changes(labeled)
    say(f"Labelled {counted(len(labeled.ids), 'document')} as not {labeled.category}.")


@commands.command()
def unlabel(
    ctx: typer.Context,
    ids: Ids,
    category: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only the label on this category.")
    ] = None,
    group: GroupName = None,
    tag: Tag = False,
) -> None:
    """Take documents' labels off."""
    with opened(ctx) as collection:
        cleared = collection.unlabel(
            read_ids(ids), category, group=chosen_group(collection, group, tag, category)
        )
    say(f"Took the labels off {counted(cleared, 'document')}.")
