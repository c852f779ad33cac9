"""The command that shows what a collection is about, and turns a topic into a category or a session."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

import docman
from docman.cli.opening import opened
from docman.cli.options import GroupName, Json, Limit, Tag, chosen_group, group_to_write
from docman.cli.terminal.output import console, one_line, print_json, quoted, remark, remark_on_changes, say
from docman.cli.terminal.prompts import read_line
from docman.display import counted
from docman.errors import InputError
from docman.wording import command

if TYPE_CHECKING:
    from rich.text import Text

    from docman import Collection, Hit, Topic

commands = typer.Typer()

_EXAMPLES_LISTED, _EXAMPLES_CONFIRMED = 3, 5


@commands.command()
def topics(
    ctx: typer.Context,
    number: Annotated[
        str | None,
        typer.Argument(metavar="[TOPIC]", help="Open this topic, such as 3 or 3.2, into subtopics."),
    ] = None,
    query: Annotated[
        str | None, typer.Option("--query", "-q", metavar="QUERY", help="Only its hits.")
    ] = None,
    unrelated: Annotated[bool, typer.Option("--unrelated", help="Only what is near no category.")] = False,
    k: Annotated[
        int | None,
        typer.Option("-k", "--k", min=1, metavar="N", help="How many topics. Default: from the data."),
    ] = None,
    subtopics: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="How many subtopics. Default: from the data.")
    ] = None,
    tree: Annotated[bool, typer.Option("--tree", help="Cluster hierarchically, and show the tree.")] = False,
    soft: Annotated[bool, typer.Option("--soft", help="Let a document be in several topics.")] = False,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Another seed gives another try.")] = 0,
    examples: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="Typical documents for each topic. Default: 3 or 5."),
    ] = None,
    category: Annotated[
        str | None, typer.Option(metavar="NAME", help="Label TOPIC's examples as this, once confirmed.")
    ] = None,
    session: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Start a session from TOPIC's examples, once confirmed."),
    ] = None,
    ids: Annotated[bool, typer.Option("--ids", help="Print the ids of TOPIC's documents.")] = False,
    group: GroupName = None,
    tag: Tag = False,
    limit: Limit = 0,
    as_json: Json = False,
) -> None:
    """Discover what the documents are about.

    A topic's number holds as long as the documents and the options stay the same.
    """
    uses = [category is not None, session is not None, ids]  # what can be done with one topic
    if sum(uses) > 1 or (any(uses) and number is None):
        raise typer.BadParameter("Give a topic's number and only one of --category, --session and --ids.")
    if number is not None and not re.fullmatch(r"[0-9]+([-.][0-9]+)*", number):
        raise typer.BadParameter(f"A topic is a number. For a query's topics, use --query {quoted(number)}.")
    if examples is None:
        examples = _EXAMPLES_CONFIRMED if any(uses) else _EXAMPLES_LISTED
    with opened(ctx) as collection:
        found = collection.topics(
            query,
            unrelated=unrelated,
            group=chosen_group(collection, group, tag) if unrelated else None,
            k=k,
            inside=number.rpartition(".")[0] if number and any(uses) else number,
            subtopics=subtopics,
            tree=tree,
            soft=soft,
            examples=examples,
            seed=seed,
        )
        if number is None or not any(uses):
            print_topics(found[: limit or None], as_json=as_json)
            _advise(found, as_json=as_json)
        elif ids:
            _print_ids(docman.numbered_topic(found, number).ids[: limit or None], as_json=as_json)
        else:
            name = category or session or ""
            chosen = _confirmed(collection, docman.numbered_topic(found, number), name)
            if chosen:
                make = _make_session if category is None else _make_category
                with group_to_write(collection, group, tag) as into:
                    make(collection, chosen, name, into)


def print_topics(found: Sequence["Topic"], *, as_json: bool) -> None:
    """Each topic with its examples; a tree with lines between its branches."""
    if as_json:
        print_json(found)
        return
    screen = console()
    is_tree = any(topic.children for topic in found)
    for line in _branches(found, "") if is_tree else _listed(found):
        screen.print(line, no_wrap=True, overflow="ellipsis")


def _listed(found: Sequence["Topic"]) -> Iterator["Text"]:
    from rich.text import Text

    for at, topic in enumerate(found):
        if at and topic.examples:
            yield Text()
        yield _heading(topic)
        yield from (Text("    ") + _example(hit) for hit in topic.examples)


def _branches(found: Sequence["Topic"], indent: str) -> Iterator["Text"]:
    from rich.text import Text

    for topic in found:
        fork, below = ("└─ ", "   ") if topic is found[-1] else ("├─ ", "│  ")
        yield Text(indent + fork) + _heading(topic)
        yield from _branches(topic.children, indent + below)
        if not topic.children:
            yield from (Text(f"{indent}{below}  ") + _example(hit) for hit in topic.examples)


def _heading(topic: "Topic") -> "Text":
    from rich.text import Text

    more = [word for word in topic.words if word not in topic.name.split(", ")]
    return Text.assemble(
        (topic.number, "bold green"),
        "  ",
        (one_line(topic.name), "bold"),
        f"  ({counted(topic.size, 'document')})",
        (f"  {one_line(' '.join(more))}".rstrip(), "dim"),
    )


def _example(hit: "Hit") -> "Text":
    from rich.text import Text

    return Text.assemble((one_line(hit.id), "cyan"), "  ", one_line(hit.title or hit.snippet))


def _print_ids(ids: Sequence[str], *, as_json: bool) -> None:
    if as_json:
        print_json({"id": id} for id in ids)
    else:
        say("\n".join(ids))


def _advise(found: Sequence["Topic"], *, as_json: bool) -> None:
    if not found:
        remark("There is no document to cluster.")
    elif not as_json:
        first = found[0].number
        remark(
            f"\nRepeat the command with `{first}` to open that topic, "
            f"or with `{first} --category NAME` or `{first} --session NAME` to start from it."
        )


def _confirmed(collection: "Collection", topic: "Topic", name: str) -> list[str]:
    """Show a topic's examples, and return the ids of those that the user takes."""
    if not topic.examples:
        raise InputError("There is nothing to confirm with --examples 0. Ask for at least one.")
    screen = console()
    screen.print(_heading(topic), no_wrap=True, overflow="ellipsis")
    for position, hit in enumerate(topic.examples, 1):
        labels = [label for label in collection.labels([hit.id]) if label.verdict == "is"]
        known = f"  (now labelled {', '.join(str(label.category) for label in labels)})" if labels else ""
        say(f"\n[{position}] {one_line(hit.id)}  {one_line(hit.title)}{known}\n    {one_line(hit.snippet)}")
    by_position = {str(position): hit.id for position, hit in enumerate(topic.examples, 1)}
    while True:
        answer = read_line(f"\nWhich are {name!r}? Type y for all, their numbers, or n for none:").lower()
        if answer in ("y", "yes"):
            return list(by_position.values())
        if answer in ("", "n", "no", "q"):
            remark("Nothing was labelled.")
            return []
        positions = answer.replace(",", " ").split()
        if positions and by_position.keys() >= set(positions):
            return [by_position[position] for position in dict.fromkeys(positions)]
        remark(f"{answer!r} is not y, n, or numbers from 1 to {len(by_position)}.")


def _make_category(collection: "Collection", ids: list[str], name: str, group: str | None) -> None:
    labeled = collection.label(ids, name, group=group)
    remark_on_changes(labeled)
    say(f"Labelled {counted(len(ids), 'document')} as {labeled.category}.")
    remark(f"`{command('classify', group)}` sorts the rest, and `docman undo` takes this back.")


def _make_session(collection: "Collection", ids: list[str], name: str, group: str | None) -> None:
    collection.isolate(name, like=ids, group=group)
    say(f"The session {name} has {counted(len(ids), 'example')} from this topic.")
    remark(f"Go on with `{command('isolate', group, name)}`.")
