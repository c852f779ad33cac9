"""Commands that list and change categories and their groups."""

from typing import TYPE_CHECKING, Annotated

import typer

import docman
from docman.cli.opening import opened
from docman.cli.options import CategoryName, GroupName, Json, Limit, Tag, chosen_group, group_to_write
from docman.cli.terminal.output import print_json, print_table, remark, say
from docman.display import counted
from docman.wording import command

if TYPE_CHECKING:
    from docman import CategoryChange

commands = typer.Typer()
category_commands = typer.Typer(no_args_is_help=True, help="Add, rename, merge or delete a category.")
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
        remark("There are no categories yet. Name some with `docman category add NAME...`.")
    else:
        rows = [(one.name, one.labeled, ", ".join(words.get(one.name, ()))) for one in found]
        if any(one.description for one in found):
            described = [(*row, one.description or "") for row, one in zip(rows, found, strict=True)]
            print_table(["Category", "Labeled", "Defining words", "Description"], described)
        else:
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
def add(
    ctx: typer.Context,
    names: Annotated[list[str], typer.Argument(metavar="CATEGORY...")],
    description: Annotated[
        str | None,
        typer.Option("--description", "-d", metavar="TEXT", help="A few words on what belongs in it."),
    ] = None,
    group: GroupName = None,
    tag: Tag = False,
    as_json: Json = False,
) -> None:
    """Name categories, and sort the documents by those names before any is labelled."""
    if description is not None and len(names) > 1:
        raise docman.InputError("A description is for one category. Add that one by itself.")
    with opened(ctx) as collection:
        with group_to_write(collection, group, tag) as chosen:
            if description is None:  # naming a category again must not wipe out its description
                earlier = {one.name: one.description for one in _categories_in(collection, chosen)}
                texts = {name: earlier.get(name) or "" for name in names}
            else:
                texts = {names[0]: description}
            described = collection.describe_all(texts, group=chosen)
        if as_json:
            print_json([described])
            return
        status = collection.status(group=chosen)
    if status.missing:
        say(f"Noted {', '.join(described.categories)}.")
        remark(status.missing)
        return
    rows = [(one.name, one.counts.suggested, one.counts.ambiguous) for one in status.categories]
    print_table(["Category", "Suggested", "Ambiguous"], rows)
    remark(
        f"Names only suggest. `{command('review', status.group)}` tests them, and learns from your answers."
    )


def _categories_in(collection: "docman.Collection", group: str | None) -> "list[docman.Category]":
    exists = group is None or group in {one.name for one in collection.groups()}
    return collection.categories(group=group) if exists else []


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
