"""Printing. Results go to standard output, remarks to standard error, and users' text stays text."""

import json
import shlex
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import docman
from docman.display import category_remarks, conflict_remarks
from docman.wording import CONTROLS

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

    from docman import Caption, Hit, Labeled, Passage

_REPLACED_LISTED = 5


def safe(text: object) -> str:
    """Text of the same length that a terminal only displays."""
    return CONTROLS.sub(" ", str(text))


def one_line(text: object) -> str:
    return " ".join(safe(text).split())


def quoted(argument: str) -> str:
    """A name as it must be typed in a suggested command."""
    return shlex.quote(one_line(argument))


def short_path(path: str) -> str:
    """Relative to the working folder, if it lies within it."""
    return str(Path(path).relative_to(Path.cwd())) if Path(path).is_relative_to(Path.cwd()) else path


def say(text: str = "") -> None:
    print(safe(text))


def remark(text: str) -> None:
    sys.stdout.flush()
    print(safe(text), file=sys.stderr)


def print_json(values: Iterable[object]) -> None:
    for value in values:
        print(json.dumps(docman.as_json(value)))


def console() -> "Console":
    """For styled output. It reads no markup; pass users' text through `safe` or `highlighted`."""
    from rich.console import Console

    return Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 200)


def highlighted(passage: "Passage") -> "Text":
    from rich.text import Text

    text = Text(safe(passage.text))
    for start, end in passage.highlights:
        text.stylize("bold yellow", start, end)
    return text


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns; those of numbers to the right."""
    from rich.table import Table

    rows = list(rows)
    table = Table(box=None, pad_edge=False, header_style="bold")
    for at, header in enumerate(headers):
        numeric = any(isinstance(row[at], int | float) for row in rows)
        table.add_column(header, justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*(f"{cell:,}" if isinstance(cell, int) else one_line(cell) for cell in row))
    screen = console()
    with screen.capture() as captured:
        screen.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def print_hits(
    hits: Sequence["Hit"], captions: Sequence["Caption"], *, as_json: bool, notes: Sequence[str] = ()
) -> None:
    """A ranked list, with a note on each hit if given. Piped, each hit is one line that starts with its id."""
    listed = zip(hits, captions, notes or [""] * len(hits), strict=True)
    if as_json:
        print_json({**docman.as_json(hit), "caption": caption} for hit, caption, _ in listed)
    elif not sys.stdout.isatty():
        for hit, caption, note in listed:
            categories = "; ".join(one.wording for one in caption.categories)
            fields = [
                f"{hit.score:.3g}",
                caption.heading,
                hit.snippet,
                note,
                caption.date or "",
                caption.origin,
            ]
            print(safe(hit.id), *map(one_line, [*fields, categories]), sep="\t")
    else:
        from rich.padding import Padding
        from rich.text import Text

        screen = console()
        for hit, caption, note in listed:
            heading = Text.assemble((safe(hit.id), "cyan"), "  ", (one_line(caption.heading), "bold"))
            screen.print(heading, no_wrap=True, overflow="ellipsis")
            lines = (
                Text(one_line(caption.line), "green"),
                highlighted(hit.passage),
                Text(one_line(note), "dim"),
            )
            for body in filter(None, lines):
                screen.print(Padding(body, (0, 0, 0, 4), expand=False))


def remark_on_changes(labeled: "Labeled", *, mend: str = "undo and label again") -> None:
    """Say what a label did besides the obvious: created a category, or replaced another label."""
    for sentence in category_remarks(labeled, mend):
        remark(sentence)
    for id, before in list(labeled.replaced.items())[:_REPLACED_LISTED]:
        remark(f"{id} was labelled {before!r} before; that label is replaced.")
    if len(labeled.replaced) > _REPLACED_LISTED:
        remark(f"So are {len(labeled.replaced) - _REPLACED_LISTED:,} more.")
    for id, others in list(labeled.disputed.items())[:_REPLACED_LISTED]:
        remark(f"{id} has another label too ({others}). Both are kept.")
    for sentence in conflict_remarks(labeled):
        remark(sentence)
