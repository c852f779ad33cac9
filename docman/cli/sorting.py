"""Commands that classify, review, accept and explain."""

from typing import Annotated

import typer

import docman
from docman.cli.common import GroupName, Json, Limit, Tag, chosen_group, opened, read_ids
from docman.cli.output import counted, one_line, print_hits, print_json, print_table, remark, say
from docman.cli.prompts import confirm
from docman.errors import InputError
from docman.wording import command

commands = typer.Typer()


@commands.command()
def classify(ctx: typer.Context, group: GroupName = None, tag: Tag = False, as_json: Json = False) -> None:
    """Give every document a status, and count them by category."""
    from docman.cli import standing

    with opened(ctx) as collection:
        result = collection.classify(group=chosen_group(collection, group, tag))
    if as_json:
        print_json([result])
        return
    standing.print_categories(result)
    standing.print_promise(result)
    standing.remark_on_next_steps(result)


@commands.command()
def status(ctx: typer.Context, group: GroupName = None, tag: Tag = False, as_json: Json = False) -> None:
    """Show how far sorting has come, how much of it is right, and what filing still needs."""
    from docman.cli import standing

    with opened(ctx) as collection:
        result = collection.status(group=chosen_group(collection, group, tag))
    if as_json:
        print_json([result])
    elif result.missing:
        say(f"{counted(result.documents, 'document')}, {result.counts.labeled:,} labelled. {result.missing}")
    else:
        standing.print_categories(result)
        standing.print_promise(result)
        standing.print_rounds(result)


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
    from docman.cli import standing
    from docman.cli.reviewing import Review

    with opened(ctx) as collection:
        chosen = chosen_group(collection, group, tag, create=True)
        of_tags = docman.Group(chosen or "", "tags") in collection.groups()
        sitting = Review(collection, chosen, tags=of_tags)
        (sitting.of_doubts if doubts else sitting.of_queue)(limit or None)
        say(f"\n{counted(sitting.answers, 'answer')} stored.")
        if sitting.answers:
            result = collection.status(group=chosen)
            standing.print_promise(result)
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
    from docman.cli import standing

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
            standing.print_precision(offered.precision, f"the {what}")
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
    from docman.cli import standing

    with opened(ctx) as collection:
        chosen = chosen_group(collection, group, tag)
        for number, id in enumerate(read_ids(ids)):
            reasons = collection.explain(id, category, against, group=chosen)
            if as_json:
                print_json([reasons])
                continue
            if number:
                say()
            standing.print_explanation(reasons)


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
