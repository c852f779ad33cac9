"""Assembles the commands, and turns every explained failure into a message and an exit status."""

import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from docman.cli.commands import (
    adding,
    backup,
    categories,
    conflicts,
    demo,
    documents,
    evaluation,
    exporting,
    finding,
    history,
    hosts,
    identity,
    labels,
    serve,
    sessions,
    sorting,
    topics,
)
from docman.cli.terminal.output import remark
from docman.errors import DocmanError


class _ExplainingGroup(TyperGroup):
    """Runs a command, and reports a foreseen failure in one line instead of a traceback."""

    def invoke(self, ctx: Any) -> Any:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
            return result
        except BrokenPipeError:  # the reader, such as `head`, has all that it wants
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise typer.Exit(0) from None
        except DocmanError as error:
            remark(f"Error: {error}")
            raise typer.Exit(1) from None
        except OSError as error:
            remark(f"Error: {error.strerror or error}" + (f": {error.filename}" if error.filename else ""))
            raise typer.Exit(1) from None
        except KeyboardInterrupt:
            remark("\nInterrupted. What was finished is kept.")
            raise typer.Exit(130) from None


app = typer.Typer(
    cls=_ExplainingGroup,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # plain help appears several times sooner
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
_FAMILIES = (
    adding,
    finding,
    documents,
    identity,
    labels,
    categories,
    conflicts,
    history,
    sorting,
    sessions,
    topics,
    evaluation,
    exporting,
    serve,
    hosts,
    backup,
    demo,
)
for family in _FAMILIES:
    app.add_typer(family.commands)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"docman {version('docman')}")
        raise typer.Exit


@app.callback()
def _options(
    ctx: typer.Context,
    folder: Annotated[
        Path | None,
        typer.Option(
            "-C",
            "--collection",
            envvar="DOCMAN_COLLECTION",
            metavar="FOLDER",
            help="The collection's folder. Default: the nearest .docman at or above the working folder.",
        ),
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Search, sort and review a collection of documents with few labels.

    Start with `docman add FOLDER`, or see it work with `docman demo`.
    """
    ctx.obj = folder and folder.expanduser()
