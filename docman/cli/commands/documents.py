"""Commands that show and remove documents."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import typer

import docman
from docman.cli.opening import opened
from docman.cli.options import Ids, Json, read_ids
from docman.cli.terminal.output import one_line, print_json, say
from docman.display import counted, field_text, stated_labels

if TYPE_CHECKING:
    from docman import (
        Collection,
        Document,
        Label,
        Prediction,
    )

commands = typer.Typer()


@commands.command()
def show(ctx: typer.Context, ids: Ids, as_json: Json = False) -> None:
    """Print documents with their metadata, labels and predictions."""
    with opened(ctx) as collection:
        for id in read_ids(ids):
            document = collection.document(id)
            labels = collection.labels([id])
            predictions = _guesses(collection, id)
            if as_json:
                print_json([{**docman.as_json(document), "labels": labels, "predictions": predictions}])
                continue
            for name, value in [*_facts(document), *_decisions(labels, predictions)]:
                if value not in ("", None):
                    say(f"{one_line(name) + ':':<11} {one_line(value)}")
            say(f"\n{document.text.strip()}\n")


def _guesses(collection: "Collection", id: str) -> dict[str, list["Prediction"]]:
    """The document's predictions in each group that has categories."""
    groups = [group.name for group in collection.groups() if collection.categories(group=group.name)]
    return {group: collection.predictions([id], group=group) for group in groups}


def _facts(document: "Document") -> Iterator[tuple[str, object]]:
    yield from (("id", document.id), ("title", document.title), ("source", document.source))
    for name, value in document.metadata.items():
        yield name, None if value is None else field_text(value)


def _decisions(
    labels: list["Label"], predictions: dict[str, list["Prediction"]]
) -> Iterator[tuple[str, str]]:
    def where(group: str) -> str:
        return "" if group == docman.DEFAULT_GROUP else f" in {group}"

    for label in stated_labels(labels):
        decision = f"{label.verdict} {label.category}" if label.category else "none of these"
        yield "label", f"{decision}{where(label.group)} ({label.who}, {label.at.astimezone():%Y-%m-%d})"
    for group, guesses in predictions.items():
        for guess in guesses:
            if guess.status != "labeled":
                yield "prediction", f"{guess.best or 'none of these'}{where(group)} ({guess.status})"


@commands.command()
def remove(ctx: typer.Context, ids: Ids) -> None:
    """Erase documents from the collection. Their files and their labels are kept."""
    with opened(ctx) as collection:
        removed = collection.remove(read_ids(ids))
    say(f"Removed {counted(removed, 'document')}. Labels come back if one is added again.")
