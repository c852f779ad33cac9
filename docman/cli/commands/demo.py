"""A tour of the three workflows, with the true categories standing in for a person."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import docman
from docman.cli.terminal.output import console, one_line, print_table, quoted, say

if TYPE_CHECKING:
    from docman import Collection, Hit

commands = typer.Typer()

_QUERY = "filter AND (lowpass OR bandpass)"
_ISOLATED, _ISOLATION_QUERY = "graphs", "graph OR nodes"
_ROUNDS, _ANSWERS_A_ROUND = 6, 10
_ANSWERS_SHOWN = 60


@commands.command()
def demo(
    ctx: typer.Context,
    folder: Annotated[
        Path | None, typer.Argument(help="A new folder for the demo's collection. Default: docman-demo.")
    ] = None,
) -> None:
    """See sorting, search and isolation work on SciPy's reference texts."""
    from docman.cli.commands.demo_documents import scipy_reference

    folder = _new_folder(folder.expanduser() if folder else ctx.obj)
    documents, truth = scipy_reference()
    with docman.open(folder, create=True) as collection:
        collection.add(documents)
        say(f"Added {len(documents):,} reference texts from the installed SciPy.")
        say("Each one's subpackage is its true category, which docman is not told.")
        _sort(collection, truth)
        _find(collection, truth)
        _isolate(collection, truth)
    _heading("Try it yourself")
    for command in (
        "search 'eigenvalue -sparse'",
        "review",
        "topics",
        "isolate bessel --tag --query bessel",
        "serve",
    ):
        say(f"docman -C {quoted(str(folder))} {command}")


def _new_folder(given: Path | None) -> Path:
    """Never one that holds anything, since the demo adds documents and labels."""
    if given is None:
        names = ("docman-demo" if number == 1 else f"docman-demo-{number}" for number in count(1))
        return next(Path(name) for name in names if not Path(name).exists())
    if given.exists() and (not given.is_dir() or any(given.iterdir())):
        raise docman.InputError(f"{given} is not empty. Give the demo a new folder: docman demo FOLDER.")
    return given


def _heading(text: str) -> None:
    console().print(f"\n{text}", style="bold")


def _list(hits: Sequence["Hit"], truth: dict[str, str]) -> None:
    rows = [(hit.id, hit.title, truth[hit.id], one_line(hit.snippet)[:48] + "…") for hit in hits]
    print_table(["Id", "Title", "Truly", "Text"], rows)


def _find(collection: "Collection", truth: dict[str, str]) -> None:
    _heading(f"3. Search: {_QUERY}")
    hits = collection.search(_QUERY, limit=3)
    _list(hits, truth)
    _heading("4. Find documents similar to those")
    _list(collection.similar([hit.id for hit in hits], limit=5), truth)


def _sort(collection: "Collection", truth: dict[str, str]) -> None:
    from docman.cli.commands.demo_documents import DESCRIPTIONS

    known = sorted(set(truth.values()) - {_ISOLATED})
    collection.describe_all({name: DESCRIPTIONS.get(name, "") for name in known})
    _heading(f"1. Sort by the names of {len(known)} categories, with no example")
    for name, description in DESCRIPTIONS.items():
        say(f"“{name}” is also described: {description}.")
    status, words = collection.classify(), collection.defining_words(4)
    rows = [
        (one.name, one.counts.suggested, one.counts.ambiguous, " ".join(words.get(one.name, ())))
        for one in status.categories
    ]
    print_table(["Category", "Suggested", "Ambiguous", "Defining words"], rows)

    _heading(f"2. Answer the review queue, {_ANSWERS_A_ROUND} questions at a time")
    (first,) = collection.queue(limit=1)
    say(f"The first question is {first.title}: {first.why}.")
    answers = {id: category if category in known else None for id, category in truth.items()}
    rounds = [(0, _accuracy(collection, answers))]
    for done in range(1, _ROUNDS + 1):
        for item in collection.queue(limit=_ANSWERS_A_ROUND):
            collection.label([item.id], answers[item.id])
        rounds.append((done * _ANSWERS_A_ROUND, _accuracy(collection, answers)))
    print_table(["Answers", "Unlabelled documents guessed right"], rounds)


def _accuracy(collection: "Collection", answers: dict[str, str | None]) -> str:
    guesses = [guess for guess in collection.predictions() if guess.status != "labeled"]
    return f"{sum(guess.best == answers[guess.id] for guess in guesses) / len(guesses):.1%}"


def _isolate(collection: "Collection", truth: dict[str, str]) -> None:
    _heading(f"5. Isolate a new category, {_ISOLATED}, from the query: {_ISOLATION_QUERY}")
    session, marks = collection.isolate(_ISOLATED, query=_ISOLATION_QUERY), ""
    while not (status := session.status()).likely_done:
        for hit in session.next(1 + status.read // 10):
            session.mark(hit.id, truth[hit.id] == _ISOLATED)
            marks += "y" if truth[hit.id] == _ISOLATED else "·"
    members = list(truth.values()).count(_ISOLATED)
    say(f"The first answers: {marks[:_ANSWERS_SHOWN]}")
    say(f"{status.read} of {len(truth):,} documents read, and {status.found} of its {members} found.")
    say(status.advice)
