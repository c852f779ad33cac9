"""Commands that find documents: by keyword, by example, and as near-copies."""

from typing import Annotated, Any

import typer
from typer.core import TyperCommand

import docman
from docman.cli.commands.topics import print_topics
from docman.cli.opening import opened
from docman.cli.options import Json, Limit, read_ids
from docman.cli.terminal.output import one_line, print_hits, print_json, quoted, remark, say
from docman.display import counted

# Guessing trains a model first, which in a larger collection takes far longer than the search.
_GUESSED_UP_TO = 20_000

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
    sort: Annotated[docman.Sort, typer.Option("--sort", help="By relevance, or by date.")] = "relevance",
    guesses: Annotated[
        bool | None,
        typer.Option(help=f"Show guessed categories. Default: up to {_GUESSED_UP_TO:,} documents."),
    ] = None,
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
        hits = collection.search(text, limit or None, sort=sort)
        for hint in hits.hints:
            remark(hint)
        if hits.suggestion:
            remark(f"Did you mean: docman search {quoted(hits.suggestion)}")
        if not hits:
            remark("No document matches. Try fewer words, OR between them, or a wildcard as in orbit*.")
        elif topics:
            print_topics(collection.topics(text)[: limit or None], as_json=as_json)
        else:
            guesses = collection.count() <= _GUESSED_UP_TO if guesses is None else guesses
            print_hits(hits, collection.captions([hit.id for hit in hits], guesses=guesses), as_json=as_json)
            added = collection.expand(text, limit or None) if expand else []
            notes = [f"added: does not match the query, but is near {hit.via}" for hit in added]
            print_hits(
                added,
                collection.captions([hit.id for hit in added], guesses=guesses),
                as_json=as_json,
                notes=notes,
            )
            if not as_json:
                with_added = f", and {len(added):,} added" if expand else ""
                hint = " `--limit 0` gives all." if len(hits) < hits.total else ""
                remark(f"{len(hits):,} of {counted(hits.total, 'hit')}{with_added}.{hint}")


@commands.command()
def similar(
    ctx: typer.Context,
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="Examples, or - to read them from a pipe.")
    ] = None,
    text: Annotated[
        str | None, typer.Option("--text", metavar="TEXT", help="Free text as an example.")
    ] = None,
    unlike: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A counter-example; repeatable.")
    ] = None,
    query: Annotated[
        str | None, typer.Option("--query", "-q", metavar="QUERY", help="List only matches of this query.")
    ] = None,
    limit: Limit = 20,
    as_json: Json = False,
) -> None:
    """List the documents most like some examples, or like a text."""
    if not ids and text is None:
        raise typer.BadParameter("Give the id of an example, or --text.")
    with opened(ctx) as collection:
        examples, counter_examples = read_ids(ids or []), read_ids(unlike or [])
        hits = collection.similar(examples, limit or None, text=text, unlike=counter_examples, query=query)
        captions = collection.captions(hit.id for hit in hits)
    if not hits:
        remark("No other document matches the query." if query else "There is no other document.")
    shared = [] if as_json else [", ".join(hit.shared_words) for hit in hits]
    print_hits(hits, captions, as_json=as_json, notes=[words and f"shares: {words}" for words in shared])


@commands.command()
def copies(
    ctx: typer.Context,
    id: Annotated[str | None, typer.Argument(help="Only this document's near-copies.")] = None,
    limit: Limit = 20,
    as_json: Json = False,
) -> None:
    """List groups of documents that have nearly the same words."""
    with opened(ctx) as collection:
        if id is None:
            groups = collection.near_copy_groups()
        else:
            near = collection.near_copies(id, limit or None)
            groups = [near] if near else []
    listed = groups[: limit or None]
    if as_json:
        for number, group in enumerate(listed, 1):
            print_json({**docman.as_json(copy), "group": number} for copy in group)
    else:
        for number, group in enumerate(listed):
            if number:
                say()
            for copy in group:
                say(f"{copy.id}\t{copy.overlap:.0%}\t{one_line(copy.title)}")
    if len(listed) < len(groups):
        remark(f"{len(listed):,} of {len(groups):,} groups. `--limit 0` lists them all.")
    elif not groups:
        remark("No near-copies.")
