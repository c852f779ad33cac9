"""Commands that list, undo and redo the steps taken."""

from typing import Annotated

import typer

from docman.cli.opening import opened
from docman.cli.options import Json, Limit
from docman.cli.terminal.output import one_line, print_json, print_table, remark, say
from docman.display import moment

commands = typer.Typer()

Step = Annotated[int | None, typer.Argument(metavar="[STEP]", help="A number from `docman history`.")]


@commands.command()
def undo(ctx: typer.Context, step: Step = None) -> None:
    """Take back your last step, or the one with this number. Later steps stand."""
    with opened(ctx) as collection:
        undone = collection.undo(step)
        by = "" if undone.who == collection.who else f" (by {undone.who})"
    say(one_line(f"Undone: {undone.summary}{by}"))
    remark(f"`docman redo {undone.number}` restores it.")


@commands.command()
def redo(ctx: typer.Context, step: Step = None) -> None:
    """Restore the step that you undid last, or the one with this number."""
    with opened(ctx) as collection:
        say(one_line(f"Redone: {collection.redo(step).summary}"))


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
        rows = []
        for action in actions:
            undone = f" (undone by {action.undone_by})" if action.undone else ""
            rows.append((str(action.number), moment(action.at), action.who, action.summary + undone))
        print_table(["Step", "When", "Who", "What"], rows)


@commands.command()
def reviewer(
    ctx: typer.Context,
    name: Annotated[str, typer.Argument(metavar="NAME", help="Your new name.")],
    join: Annotated[bool, typer.Option("--join", help="NAME has steps already, and is you too.")] = False,
) -> None:
    """Put the steps that you have taken under another name."""
    with opened(ctx) as collection:
        renamed = collection.rename_reviewer(name, join=join)
    say(one_line(f"The steps of {collection.who} are now those of {renamed.who}."))
    remark("Set DOCMAN_USER to that name, so that your next steps are recorded under it too.")
