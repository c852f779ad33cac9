"""Commands that classify, review, accept and explain."""

from typing import Annotated

import typer

from docman.cli.opening import opened
from docman.cli.options import GroupName, Json, Limit, Tag, chosen_group, read_ids
from docman.cli.terminal.output import (
    one_line,
    print_hits,
    print_json,
    remark,
    say,
)
from docman.cli.terminal.prompts import confirm
from docman.display import counted
from docman.errors import InputError
from docman.wording import command

commands = typer.Typer()


@commands.command()
def classify(ctx: typer.Context, group: GroupName = None, tag: Tag = False, as_json: Json = False) -> None:
    """Give every document a status, and count them by category."""
    from docman.cli.reviewing import views

    with opened(ctx) as collection:
        result = collection.classify(group=chosen_group(collection, group, tag))
    if as_json:
        print_json([result])
        return
    views.print_categories(result)
    views.print_promise(result)
    views.remark_on_next_steps(result)


@commands.command()
def status(ctx: typer.Context, group: GroupName = None, tag: Tag = False, as_json: Json = False) -> None:
    """Show how far sorting has come, how much of it is right, and what filing still needs."""
    from docman.cli.reviewing import views

    with opened(ctx) as collection:
        result = collection.status(group=chosen_group(collection, group, tag))
    if as_json:
        print_json([result])
    elif result.missing:
        say(f"{counted(result.documents, 'document')}, {result.counts.labeled:,} labelled. {result.missing}")
    else:
        views.print_categories(result)
        views.print_promise(result)
        views.print_rounds(result)


@commands.command()
def queue(
    ctx: typer.Context, group: GroupName = None, tag: Tag = False, limit: Limit = 10, as_json: Json = False
) -> None:
    """List the documents most worth asking about, and why."""
    with opened(ctx) as collection:
        items = collection.queue(limit or None, group=chosen_group(collection, group, tag))
    if not items:
        remark("There is nothing to ask.")
    print_hits(items, as_json=as_json, notes=[item.why for item in items])


@commands.command()
def review(
    ctx: typer.Context,
    doubts: Annotated[
        bool, typer.Option("--doubts", help="Look again at the labels that the others contradict.")
    ] = False,
    limit: Annotated[
        int, typer.Option("--limit", "-n", min=0, metavar="N", help="Stop after this many answers.")
    ] = 0,
    group: GroupName = None,
    tag: Tag = False,
) -> None:
    """Answer the queue, one document at a time. Each answer is stored at once and retrains the model.

    Answers are single keys. From a pipe they come one a line: a key, or the name of a category.
    """
    from docman.cli.reviewing import views
    from docman.cli.reviewing.dialogue import Dialogue

    with opened(ctx) as collection:
        chosen = chosen_group(collection, group, tag, create=True)
        dialogue = Dialogue(collection, chosen)
        if doubts:
            dialogue.ask_doubts(limit or None)
        else:
            dialogue.ask_queue(limit or None)
        say(f"\n{counted(dialogue.answers, 'answer')} stored.")
        if dialogue.answers:
            result = collection.status(group=chosen)
            views.print_promise(result)
            remark(result.missing or f"To see every category: `{command('classify', chosen)}`")


@commands.command()
def accept(
    ctx: typer.Context,
    category: Annotated[str, typer.Argument(metavar="CATEGORY")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    sample: Annotated[int, typer.Option(min=0, metavar="N", help="Show this many of them first.")] = 8,
    group: GroupName = None,
    tag: Tag = False,
) -> None:
    """Take a category's suggestions in bulk, after a look at a sample. They do not become training data."""
    from docman.cli.reviewing import views

    with opened(ctx) as collection:
        chosen = chosen_group(collection, group, tag)
        offered = collection.suggestions(category, group=chosen, sample=sample)
        if not offered.ids:
            say(one_line(f"{offered.category} has no suggestions to accept."))
            return
        print_hits(offered.sample, as_json=False)
        what = f"{counted(len(offered.ids), 'suggestion')} for {one_line(offered.category)}"
        say()
        if offered.precision:
            views.print_precision(offered.precision, f"the {what}")
        else:
            say(
                f"The {what} have had too few checks for an estimate. `{command('review', chosen)}` gives one."
            )
        if not yes and not confirm("Accept them all?"):
            raise InputError("Nothing was accepted. Answer y, or give --yes.")
        count = collection.accept(offered.category, offered.ids, group=chosen)
    say(f"Accepted {counted(count, 'document')}. `docman undo` takes them back.")


@commands.command()
def explain(
    ctx: typer.Context,
    ids: Annotated[
        list[str], typer.Argument(metavar="ID...", help="Documents, or - to read them from a pipe.")
    ],
    category: Annotated[
        str | None, typer.Option(metavar="NAME", help="Explain this category instead of the best.")
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="NAME", help="Compare with this one instead of the runner-up.")
    ] = None,
    group: GroupName = None,
    tag: Tag = False,
    as_json: Json = False,
) -> None:
    """Show why a document is in one category and not in another."""
    from docman.cli.reviewing import views

    with opened(ctx) as collection:
        chosen = chosen_group(collection, group, tag)
        for number, id in enumerate(read_ids(ids)):
            reasons = collection.explain(id, category, against, group=chosen)
            if as_json:
                print_json([reasons])
                continue
            if number:
                say()
            views.print_explanation(reasons)
