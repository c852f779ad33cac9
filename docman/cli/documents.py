"""Commands that search, show and remove documents."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

import docman
from docman.cli.common import Ids, Json, opened, read_ids
from docman.cli.output import counted, one_line, print_hits, print_json, remark, say
from docman.cli.topics import expansion_note, print_topics

if TYPE_CHECKING:
    from docman import Collection, Document, Label, Prediction

commands = typer.Typer()


class _QueryCommand(TyperCommand):
    """Takes `-moon` for a word of the query. Declared short options would be picked out of such words."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        long_forms = {"-n": "--limit", "-h": "--help"}
        return super().parse_args(ctx, [long_forms.get(argument, argument) for argument in args])


@commands.command(
    cls=_QueryCommand, context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]}
)
def search(
    ctx: typer.Context,
    query: Annotated[
        list[str], typer.Argument(metavar="QUERY", help='Words, "phrases", AND, OR, NOT, field:value.')
    ],
    limit: Annotated[
        int, typer.Option("--limit", min=0, metavar="N", help="List at most this many; 0 for all.")
    ] = 10,
    topics: Annotated[bool, typer.Option("--topics", help="Group all hits by topic.")] = False,
    expand: Annotated[
        bool, typer.Option("--expand", help="Add documents from the hits' clusters that lack the words.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Find documents by keyword."""
    if unknown := [word for word in query if word.startswith("--")]:
        raise typer.BadParameter(f"No such option: {unknown[0]}")
    if topics and expand:
        raise typer.BadParameter("Give --topics or --expand, not both.")
    text = " ".join(query)
    with opened(ctx) as collection:
        hits = collection.search(text, limit or None)
        if not hits:
            remark("No document matches. Try fewer words, OR between them, or a wildcard as in orbit*.")
        elif topics:
            print_topics(collection.topics(text)[: limit or None], as_json=as_json)
        else:
            print_hits(hits, as_json=as_json)
            added = collection.expand(text, limit or None) if expand else []
            print_hits(added, as_json=as_json, notes=[expansion_note(hit) for hit in added])
            if not as_json:
                remark(
                    f"{len(hits):,} of {counted(hits.total, 'hit')}"
                    + f", and {len(added):,} added" * expand
                    + "."
                    + " `--limit 0` gives all." * (len(hits) < hits.total)
                )


@commands.command()
def show(ctx: typer.Context, ids: Ids, as_json: Json = False) -> None:
    """Print documents with their metadata, labels and predictions."""
    with opened(ctx) as collection:
        for id in read_ids(ids):
            document, labels, predictions = (
                collection.document(id),
                collection.labels([id]),
                _guesses(collection, id),
            )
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
        yield name, "; ".join(map(str, value)) if isinstance(value, list) else value


def _decisions(
    labels: list["Label"], predictions: dict[str, list["Prediction"]]
) -> Iterator[tuple[str, str]]:
    def where(group: str) -> str:
        return "" if group == docman.DEFAULT_GROUP else f" in {group}"

    answered_none = {label.group for label in labels if label.verdict == "none"}
    for label in labels:
        if label.verdict != "is not" or label.group not in answered_none:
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
        say(
            f"Removed {counted(collection.remove(read_ids(ids)), 'document')}. Labels come back if one is added again."
        )
