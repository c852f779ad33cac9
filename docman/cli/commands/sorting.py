"""Commands that classify, review, accept and explain."""

from typing import Annotated

import typer

from docman.cli.opening import opened
from docman.cli.options import (
    CategoryName,
    GroupName,
    Ids,
    Json,
    Limit,
    Tag,
    chosen_group,
    group_to_write,
    read_ids,
)
from docman.cli.terminal.output import one_line, print_hits, print_json, remark, say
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
        captions = collection.captions([item.id for item in items], guesses=False)
    if not items:
        remark("There is nothing to ask.")
    print_hits(items, captions, as_json=as_json, notes=[item.why for item in items])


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

    with opened(ctx) as collection, group_to_write(collection, group, tag) as chosen:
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
def checks(
    ctx: typer.Context,
    limit: Annotated[
        int,
        typer.Option("--limit", "-n", min=0, metavar="N", help="So many, instead of as many as are needed."),
    ] = 0,
    group: GroupName = None,
    tag: Tag = False,
    as_json: Json = False,
) -> None:
    """Look down one sheet of random guesses and name the wrong ones. This is the quickest way to filing."""
    from docman.cli.reviewing import sheet, views

    with opened(ctx) as collection:
        chosen = chosen_group(collection, group, tag)
        pending = collection.checks(limit or None, group=chosen)
        if as_json:
            print_json(pending.checks)
        elif not pending.checks:
            say("There are no guesses to check.")
        else:
            if pending.would_file:
                say(
                    f"If these are all right, about {counted(pending.would_file, 'more document')} can be filed.\n"
                )
            if marks := sheet.ask(pending.checks):
                sheet.store(collection, pending.checks, marks, chosen)
            views.print_promise(collection.status(group=chosen))


@commands.command()
def accept(
    ctx: typer.Context,
    category: CategoryName,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Accept without a check or a question.")] = False,
    sample: Annotated[int, typer.Option(min=0, metavar="N", help="Check this many of them first.")] = 20,
    leave_out: Annotated[
        list[str] | None, typer.Option("--except", metavar="ID", help="Leave this one out. May be repeated.")
    ] = None,
    group: GroupName = None,
    tag: Tag = False,
) -> None:
    """Check a sample of a category's suggestions, then take the rest in bulk. They do not become training data."""
    from docman.cli.reviewing import sheet, views

    with opened(ctx) as collection:
        chosen = chosen_group(collection, group, tag, category)
        left_out = {str(collection.document(id).id) for id in leave_out or ()}
        # What the check finds may change the suggestions. Only those that it was drawn from are taken.
        checked = set(collection.suggestions(category, group=chosen, sample=0).ids)
        if checked and sample and not yes:
            sampled = collection.checks(sample, category=category, group=chosen).checks
            if marks := sheet.ask(sampled, may_waive=True):
                sheet.store(collection, sampled, marks, chosen)
                left_out.update(check.id for check in marks.unsure)
            yes = marks is None
        offered = collection.suggestions(category, group=chosen, sample=0)
        ids = [id for id in offered.ids if id in checked and id not in left_out]
        if not ids:
            say(one_line(f"{offered.category} has no {'more ' if checked else ''}suggestions to accept."))
            return
        what = f"{counted(len(ids), 'suggestion')} for {one_line(offered.category)}"
        if offered.precision:
            views.print_precision(offered.precision, f"the {what}")
        else:
            say(f"The {what} have had too few checks for an estimate.")
        if not yes and not confirm("Accept them all?"):
            raise InputError("Nothing was accepted. Answer y, or give --yes.")
        count = collection.accept(offered.category, ids, group=chosen)
    say(f"Accepted {counted(count, 'document')}. `docman undo` takes them back.")


@commands.command()
def explain(
    ctx: typer.Context,
    ids: Ids,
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
        chosen = chosen_group(collection, group, tag, category)
        for number, id in enumerate(read_ids(ids)):
            reasons = collection.explain(id, category, against, group=chosen)
            if as_json:
                print_json([reasons])
                continue
            if number:
                say()
            views.print_explanation(reasons)
