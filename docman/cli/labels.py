"""Commands that label documents, manage categories, and show or undo the history."""

from typing import Annotated

import typer

import docman
from docman.cli.common import (
    GroupName,
    Ids,
    Json,
    Limit,
    Tag,
    chosen_group,
    opened,
    read_ids,
    remark_on_changes,
)
from docman.cli.output import counted, print_json, print_table, remark, say
from docman.wording import command

commands = typer.Typer()
category_commands = typer.Typer(no_args_is_help=True, help="Rename, merge or delete a category.")
commands.add_typer(category_commands, name="category")

CategoryName = Annotated[str, typer.Argument(metavar="CATEGORY")]


@commands.command()
def label(
    ctx: typer.Context,
    arguments: Annotated[
        list[str],
        typer.Argument(metavar="CATEGORY ID...", help="A category, then ids or - to read them from a pipe."),
    ],
    none: Annotated[bool, typer.Option("--none", help="None of these: give ids only.")] = False,
    group: GroupName = None,
    tag: Tag = False,
) -> None:
    """Put documents in a category, which is created on first use."""
    category, ids = (None, arguments) if none else (arguments[0], arguments[1:])
    if not ids:
        raise typer.BadParameter("Give a category and then at least one id.")
    with opened(ctx) as collection:
        chosen = chosen_group(collection, group, tag, create=True)
        labeled = collection.label(read_ids(ids), category, group=chosen)
        remark_on_changes(labeled)
        for other in collection.groups() if labeled.created else ():
            names = [one.name for one in collection.categories(group=other.name)]
            if labeled.category in names and other.name != (chosen or docman.DEFAULT_GROUP):
                meant = command("label", other.name, str(labeled.category), "ID...")
                remark(
                    f"The group {other.name!r} has one of that name too. For that one, undo and run `{meant}`."
                )
    say(f"Labelled {counted(len(labeled.ids), 'document')} as {labeled.category or 'none of these'}.")


@commands.command()
def reject(
    ctx: typer.Context, category: CategoryName, ids: Ids, group: GroupName = None, tag: Tag = False
) -> None:
    """Say that documents are not in a category."""
    with opened(ctx) as collection:
        labeled = collection.reject(
            read_ids(ids), category, group=chosen_group(collection, group, tag, create=True)
        )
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
        cleared = collection.unlabel(read_ids(ids), category, group=chosen_group(collection, group, tag))
    say(f"Took the labels off {counted(cleared, 'document')}.")


@commands.command()
def undo(ctx: typer.Context) -> None:
    """Revert your own last action."""
    with opened(ctx) as collection:
        say(f"Undone: {collection.undo().summary}")


@commands.command()
def history(ctx: typer.Context, limit: Limit = 20, as_json: Json = False) -> None:
    """List who did what, latest first."""
    with opened(ctx) as collection:
        actions = collection.history(limit or None)
    if as_json:
        print_json(actions)
    elif not actions:
        remark("Nothing has been labelled yet.")
    else:
        rows = [
            (
                f"{action.at.astimezone():%Y-%m-%d %H:%M}",
                action.who,
                action.summary + " (undone)" * action.undone,
            )
            for action in actions
        ]
        print_table(["When", "Who", "What"], rows)


@commands.command()
def groups(ctx: typer.Context, limit: Limit = 0, as_json: Json = False) -> None:
    """List the groups of categories."""
    with opened(ctx) as collection:
        found = collection.groups()[: limit or None]
        if as_json:
            print_json(found)
        else:
            rows = [(group.name, group.kind, len(collection.categories(group=group.name))) for group in found]
            print_table(["Group", "Kind", "Categories"], rows)


@category_commands.command()
def rename(
    ctx: typer.Context, category: CategoryName, new_name: str, group: GroupName = None, tag: Tag = False
) -> None:
    """Give a category another name."""
    with opened(ctx) as collection:
        collection.rename_category(category, new_name, group=chosen_group(collection, group, tag))
    say(f"Renamed {category} to {new_name}.")


@category_commands.command()
def merge(
    ctx: typer.Context, category: CategoryName, into: str, group: GroupName = None, tag: Tag = False
) -> None:
    """Move a category's members into another, and drop it."""
    with opened(ctx) as collection:
        collection.merge_category(category, into, group=chosen_group(collection, group, tag))
    say(f"Merged {category} into {into}. `docman undo` separates them again.")


@category_commands.command()
def delete(ctx: typer.Context, category: CategoryName, group: GroupName = None, tag: Tag = False) -> None:
    """Drop a category and its labels."""
    with opened(ctx) as collection:
        collection.delete_category(category, group=chosen_group(collection, group, tag))
    say(f"Deleted {category}. `docman undo` brings it back with its labels.")
