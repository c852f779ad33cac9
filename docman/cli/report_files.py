"""The file that a command's --report writes."""

from pathlib import Path
from typing import Annotated

import typer

from docman.cli.terminal.output import one_line, remark
from docman.errors import InputError

Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the report's file if it exists.")]


def check_report(path: Path, overwrite: bool) -> None:
    """Refuse a name before the work is done."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise typer.BadParameter(
            f"A report is HTML. Name its file {path.stem or 'report'}.html, for example."
        )
    if not path.expanduser().parent.is_dir():
        raise InputError(f"There is no folder {path.parent}. Make it, or choose another.")
    if path.expanduser().exists() and not overwrite:
        raise InputError(f"{path} already exists. Choose another name, or give --overwrite.")


def write_report(path: Path, html: str, overwrite: bool) -> None:
    # A file of that name may have come since the check.
    with path.expanduser().open("w" if overwrite else "x", encoding="utf-8") as file:
        file.write(html)
    remark(one_line(f"Wrote {path}."))
