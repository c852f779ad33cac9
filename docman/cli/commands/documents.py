"""Commands that show and remove documents."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

import docman
from docman.cli.commands.identity import remark_on_unsure
from docman.cli.opening import opened
from docman.cli.options import Ids, Json, read_ids
from docman.cli.terminal.output import one_line, print_json, remark, say, short_path
from docman.display import counted, field_text, label_text, stated_labels
from docman.wording import command

if TYPE_CHECKING:
    from docman import Collection, Document, DocumentSource, Label, Prediction

commands = typer.Typer()


@commands.command()
def show(ctx: typer.Context, ids: Ids, as_json: Json = False) -> None:
    """Print documents with their metadata, note, labels and predictions."""
    with opened(ctx) as collection:
        for id in read_ids(ids):
            document = collection.document(id)
            labels = collection.labels([id])
            predictions = _guesses(collection, id)
            sources, note = collection.sources(id), collection.note(id)
            if as_json:
                about = {"note": note, "sources": sources, "labels": labels, "predictions": predictions}
                print_json([docman.as_json(document) | about])
                continue
            for name, value in [
                *_facts(document, sources),
                _thread_line(collection, id),
                ("your note", note),
                *_decisions(labels, predictions),
            ]:
                if value not in ("", None):
                    say(f"{one_line(name) + ':':<11} {one_line(value)}")
            say(f"\n{document.text.strip()}\n")


@commands.command()
def thread(
    ctx: typer.Context,
    id: Annotated[str, typer.Argument(metavar="ID", help="Any message of the thread.")],
    as_json: Json = False,
) -> None:
    """List the messages of a mail thread, oldest first."""
    with opened(ctx) as collection:
        messages = collection.thread(id)
    if as_json:
        print_json(messages)
        return
    for message in messages:
        sent = f"{message.date or ''} {str(message.metadata.get('time', ''))[:5]}".strip()
        cells = (message.id, sent, message.metadata.get("from", ""), message.title)
        print(*map(one_line, cells), sep="\t")


def _thread_line(collection: "Collection", id: str) -> tuple[str, str]:
    count = len(collection.thread(id))
    return "thread", f"{count:,} messages; see `{command('thread', None, id)}`" if count > 1 else ""


def _guesses(collection: "Collection", id: str) -> dict[str, list["Prediction"]]:
    """The document's predictions in each group that has categories."""
    groups = [group.name for group in collection.groups() if collection.categories(group=group.name)]
    return {group: collection.predictions([id], group=group) for group in groups}


def _facts(document: "Document", sources: list["DocumentSource"]) -> Iterator[tuple[str, object]]:
    yield from (("id", document.id), ("title", document.title), ("source", document.source))
    for joined in sources[1:]:
        yield "also from", f"{_source_text(joined)}, as {joined.id}"
    yield "date", document.date
    for name, value in document.metadata.items():
        if name != "date":
            yield name, None if value is None else field_text(value)
        elif value != str(document.date):  # it is corrected, or says more or less than the day
            yield "meta_date", value


def _decisions(
    labels: list["Label"], predictions: dict[str, list["Prediction"]]
) -> Iterator[tuple[str, str]]:
    def where(group: str) -> str:
        return "" if group == docman.DEFAULT_GROUP else f" in {group}"

    for label in stated_labels(labels):
        shared = f", given to its copy {label.shared_from}" if label.shared_from else ""
        day = label.at.astimezone().date()
        yield "label", f"{label_text(label)}{where(label.group)} ({label.who}, {day}{shared})"
    for group, guesses in predictions.items():
        for guess in guesses:
            if guess.new:
                nearest = f"; nearest to {guess.best}" if guess.best else ""
                yield "prediction", f"new{where(group)}: unlike every category{nearest}"
            elif guess.status != "labeled":
                yield "prediction", f"{guess.best or 'none of these'}{where(group)} ({guess.status})"


@commands.command()
def date(
    ctx: typer.Context,
    id: Annotated[str, typer.Argument(metavar="ID")],
    day: Annotated[list[str], typer.Argument(metavar="DATE", help="Such as 2024-03-31, or none.")],
) -> None:
    """Correct a document's date."""
    typed = " ".join(day)
    with opened(ctx) as collection:
        stored = collection.set_date(id, None if typed.lower() == "none" else typed)
    say(f"{id} is dated {stored}." if stored else f"{id} has no date.")


@commands.command()
def note(
    ctx: typer.Context,
    id: Annotated[str, typer.Argument(metavar="ID")],
    words: Annotated[list[str], typer.Argument(metavar="TEXT", help='"" removes the note.')],
) -> None:
    """Keep a note on a document, in place of any earlier one."""
    with opened(ctx) as collection:
        collection.set_note(id, " ".join(words))
        stored = collection.note(id)
    say(f"Note on {id}: {one_line(stored)}" if stored else f"{id} has no note.")


@commands.command()
def remove(ctx: typer.Context, ids: Ids) -> None:
    """Erase documents from the collection. Their files and their labels are kept."""
    with opened(ctx) as collection:
        removed = collection.remove(read_ids(ids))
    say(
        f"Removed {counted(removed, 'document')}. Adding their files again leaves them out; see `docman removed`."
    )


@commands.command()
def removed(ctx: typer.Context, as_json: Json = False) -> None:
    """List the removed documents, which stay out until `docman bring-back`."""
    with opened(ctx) as collection:
        found = collection.removed()
    if as_json:
        print_json(found)
    elif not found:
        remark("No document is kept out.")
    else:
        for one in found:
            print(one_line(one.id), one_line(_source_text(one)), sep="\t")


@commands.command()
def bring_back(ctx: typer.Context, ids: Ids) -> None:
    """Add removed documents again from their files, with their labels."""
    wanted = read_ids(ids)
    with opened(ctx) as collection:
        back = collection.bring_back(wanted)
        unsure = len(collection.unsure_pairs())
    say(f"Brought back {counted(len(back), 'document')}.")
    if others := len(set(wanted) - set(back)):
        remark(f"{others:,} not found as they were. They return when a file, a host or a program has them.")
    remark_on_unsure(unsure)


def _source_text(source: "DocumentSource") -> str:
    return short_path(source.source) + (" (gone from there)" if source.gone else "")
