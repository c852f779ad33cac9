"""Commands that list and undo the steps taken."""

from typing import TYPE_CHECKING

import typer

from docman.cli.opening import opened
from docman.cli.options import Json, Limit
from docman.cli.terminal.output import print_json, print_table, remark, say
from docman.display import moment

if TYPE_CHECKING:
    pass

commands = typer.Typer()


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
                moment(action.at),
                action.who,
                f"{action.summary} (undone)" if action.undone else action.summary,
            )
            for action in actions
        ]
        print_table(["When", "Who", "What"], rows)
