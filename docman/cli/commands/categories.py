"""Commands that list and change categories and their groups."""

from typing import TYPE_CHECKING

import typer

import docman
from docman.cli.opening import opened
from docman.cli.options import CategoryName, GroupName, Json, Limit, Tag, chosen_group
from docman.cli.terminal.output import print_json, print_table, remark, say
from docman.display import counted

if TYPE_CHECKING:
    from docman import CategoryChange

commands = typer.Typer()
category_commands = typer.Typer(no_args_is_help=True, help="Rename, merge or delete a category.")
commands.add_typer(category_commands, name="category")


@commands.command()
def categories(
    ctx: typer.Context, group: GroupName = None, tag: Tag = False, limit: Limit = 0, as_json: Json = False
) -> None:
    """List the categories, with the words that set each apart."""
    with opened(ctx) as collection:
        chosen = chosen_group(collection, group, tag)
        found = collection.categories(group=chosen)[: limit or None]
        words = collection.defining_words(group=chosen) if found else {}
    if as_json:
        print_json({**docman.as_json(one), "words": words.get(one.name, ())} for one in found)
    elif not found:
        remark("There are no categories yet. `docman label CATEGORY ID...` and `docman review` create them.")
    else:
        rows = [(one.name, one.labeled, ", ".join(words.get(one.name, ()))) for one in found]
        print_table(["Category", "Labeled", "Defining words"], rows)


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
        collection.rename_category(category, new_name, group=chosen_group(collection, group, tag, category))
    say(f"Renamed {category} to {new_name}.")


@category_commands.command()
def merge(
    ctx: typer.Context, category: CategoryName, into: str, group: GroupName = None, tag: Tag = False
) -> None:
    """Move a category's members into another, and drop it."""
    with opened(ctx) as collection:
        change = collection.merge_category(
            category, into, group=chosen_group(collection, group, tag, category)
        )
    say(f"Merged {category} into {into}: {_members(change)} moved{_rejections(change)}.")
    remark(f"`docman undo {change.action}` separates them again.")


@category_commands.command()
def delete(ctx: typer.Context, category: CategoryName, group: GroupName = None, tag: Tag = False) -> None:
    """Drop a category and its labels."""
    with opened(ctx) as collection:
        change = collection.delete_category(category, group=chosen_group(collection, group, tag, category))
    say(f"Deleted {category}: {_members(change)} taken off{_rejections(change)}.")
    remark(f"`docman undo {change.action}` brings it back with its labels.")


def _members(change: "CategoryChange") -> str:
    accepted = f" and {counted(change.accepted, 'acceptance')}" if change.accepted else ""
    return counted(change.labeled, "label") + accepted


def _rejections(change: "CategoryChange") -> str:
    return f", {counted(change.rejected, '“is not” label')} dropped" if change.rejected else ""
