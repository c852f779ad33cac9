"""Commands that say which documents are the same."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from docman.cli.opening import opened
from docman.cli.options import Json
from docman.cli.terminal import keys
from docman.cli.terminal.output import one_line, print_json, remark, say, short_path
from docman.cli.terminal.prompts import is_interactive
from docman.display import counted, label_text, stated_labels

if TYPE_CHECKING:
    from docman import Collection, UnsurePair

commands = typer.Typer()


@commands.command()
def same(
    ctx: typer.Context,
    old: Annotated[str | None, typer.Argument(help="The document to join into NEW.")] = None,
    new: Annotated[str | None, typer.Argument(help="The document whose text is kept.")] = None,
    no: Annotated[bool, typer.Option("--no", help="Say that OLD and NEW are different documents.")] = False,
    as_json: Json = False,
) -> None:
    """Settle whether two documents are the same. Without ids, go through the pairs that docman is unsure of."""
    if (old is None) != (new is None) or (no and old is None):
        raise typer.BadParameter("Give two ids, the old document's and the new one's.")
    with opened(ctx) as collection:
        if old is not None and new is not None:
            _settle(collection, old, new, same=not no)
        elif as_json:
            print_json(collection.unsure_pairs())
        elif not (pairs := collection.unsure_pairs()):
            remark("There is nothing to settle.")
        elif is_interactive():
            _ask(collection)
        else:
            for pair in pairs:
                _show(collection, pair)
            remark("Answer with `docman same OLD NEW`, or `docman same --no OLD NEW`.")


def remark_on_unsure(pairs: int) -> None:
    if pairs:
        say(
            f"{counted(pairs, 'pair')} of documents may be the same; no label was moved. `docman same` asks you."
        )


def _ask(collection: "Collection") -> None:
    skipped: list[UnsurePair] = []
    with suppress(keys.Quit):
        # Listed anew each time, since one answer can settle another pair too.
        while pair := next((one for one in collection.unsure_pairs() if one not in skipped), None):
            _show(collection, pair)
            settle = partial(_settle, collection, str(pair.old.id), str(pair.new.id))
            actions = {
                "y": partial(settle, same=True),
                "n": partial(settle, same=False),
                "s": partial(skipped.append, pair),
            }
            keys.act("The same document? [y]es [n]o [s]kip [q]uit", actions)
            say()


def _show(collection: "Collection", pair: "UnsurePair") -> None:
    say(pair.explanation)
    for side, document, excerpt in zip(("old", "new"), (pair.old, pair.new), pair.excerpts, strict=True):
        labels = stated_labels(collection.labels([str(document.id)]))
        decided = ", ".join(map(label_text, labels))
        say(f"  {side}: " + one_line(f"{document.id} {document.title:.70}"))
        say("       " + one_line(f"{short_path(document.source)} ({decided or 'unlabelled'})"))
        say("       " + (one_line(excerpt) or "(no text)"))
    say()


def _settle(collection: "Collection", old: str, new: str, *, same: bool) -> None:
    collection.settle(old, new, same=same)
    if same:
        say(f"{old} is now part of {new}, with its labels. `docman undo` takes that back.")
    else:
        say(f"{old} and {new} stay two documents, each with its own labels.")


@commands.command()
def split(
    ctx: typer.Context, id: Annotated[str, typer.Argument(help="A document with several sources.")]
) -> None:
    """Make a document of each of a document's sources again. Labels stay with the one they were given to."""
    with opened(ctx) as collection:
        ids = collection.split(id)
    say(f"Split into {counted(len(ids), 'document')}: {', '.join(ids)}.")
