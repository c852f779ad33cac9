"""The review loop: show a document, take an answer, store it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from docman import Collection, Doubt, InputError, QueueItem
from docman.cli import standing
from docman.cli.cards import Card
from docman.cli.common import remark_on_changes
from docman.cli.keys import Quit, act
from docman.cli.output import console, counted, one_line, remark, safe, say
from docman.cli.prompts import is_interactive, read_line
from docman.cli.undoing import UndoKey

Actions = dict[str, Callable[[], object]]


class _Question(NamedTuple):
    id: str
    title: str
    why: str
    candidates: Sequence[str]
    tag: str | None


class Review:
    """One sitting at a group's queue, or at its doubtful labels."""

    def __init__(self, collection: Collection, group: str | None, *, tags: bool) -> None:
        self._collection, self._group, self._tags = collection, group, tags
        self._undo_key = UndoKey(collection)
        self._steps: list[tuple[str, bool]] = []  # each document dealt with, and whether it was answered

    @property
    def answers(self) -> int:
        return sum(answered for _, answered in self._steps)

    def of_queue(self, limit: int | None) -> None:
        with suppress(Quit):
            while limit is None or self.answers < limit:
                items = self._collection.queue(1, group=self._group)
                if not items or (items[0].id, False) in self._steps:
                    remark("Only skipped documents are left." if items else "There is nothing left to ask.")
                    return
                self._ask(_from_item(items[0]), f"{self.answers:,} answered")

    def of_doubts(self, limit: int | None) -> None:
        doubts = self._collection.doubts(limit, group=self._group)
        if not doubts:
            remark("No label is contradicted by the others.")
        with suppress(Quit):
            while (at := len(self._steps)) < len(doubts):
                self._ask(_from_doubt(doubts[at]), f"{at + 1} of {len(doubts):,}")

    def _ask(self, question: _Question, progress: str) -> None:
        """Take keys until one of them has changed what comes next."""
        card = Card(
            question.id,
            question.title,
            self._collection.passage(question.id, question.tag, group=self._group),
        )
        copies = self._collection.near_copies(question.id)
        card.show(f"{progress} · {question.why}", copies)
        choices = self._choices(question)
        console().print(safe(choices), style="bold")
        more, explain = card.show_more, partial(self._explain, question)
        skip = partial(self._skip, question.id)
        actions: Actions = {
            "s": skip,
            "skip": skip,
            "u": self._undo,
            "undo": self._undo,
            "m": more,
            "e": explain,
        }
        if copies:
            together = [question.id, *(copy.id for copy in copies)]
            prompt = f"For all {len(together):,}: {choices}  [b]ack"
            back: Actions = {"b": lambda: None}
            actions["g"] = lambda: act(prompt, back | self._answers(question, together))
        actions |= self._answers(question, [question.id])
        keys = "[s]kip [u]ndo [m]ore [e]xplain" + " [g]roup with near-copies" * bool(copies) + " [q]uit"
        while actions[act(keys if is_interactive() else f"{choices}  {keys}", actions)] in (more, explain):
            pass

    def _choices(self, question: _Question) -> str:
        if self._tags:
            return f"{question.tag}?  [y]es  [n]o  [c] another tag" if question.tag else "[c] name a tag"
        numbered = [f"[{number}] {name}" for number, name in enumerate(question.candidates, 1)]
        other = "[c] another or new category" if numbered else "[c] name a category"
        return "  ".join([*numbered, other, "[n]one of these"])

    def _answers(self, question: _Question, ids: list[str]) -> Actions:
        label = partial(self._label, ids)
        answers: Actions = {"c": lambda: label(self._typed_category())}
        if question.tag:
            answers |= dict.fromkeys(("y", "yes"), partial(label, question.tag))
            answers |= dict.fromkeys(("n", "no"), partial(self._reject, ids, question.tag))
        elif not self._tags:
            answers |= {
                str(number): partial(label, name) for number, name in enumerate(question.candidates, 1)
            }
            answers |= dict.fromkeys(("n", "none"), partial(label, None))
        if not is_interactive():
            # A category's name is an answer too, and outranks a key. Single letters arrive in lower case.
            answers |= {
                name.lower() if len(name) == 1 else name: partial(label, name) for name in self._names()
            }
        return answers

    def _names(self) -> list[str]:
        return sorted(category.name for category in self._collection.categories(group=self._group))

    def _typed_category(self) -> str:
        names = self._names()
        if is_interactive() and names:
            console().print(one_line(" · ".join(f"{number} {name}" for number, name in enumerate(names, 1))))
        if not (typed := read_line("Name or number:" if names else "Name:")):
            raise InputError("No name was given, so nothing was labelled.")
        numbered = {str(number): name for number, name in enumerate(names, 1)} if is_interactive() else {}
        return typed if typed in names else numbered.get(typed, typed)

    def _label(self, ids: list[str], category: str | None) -> None:
        labeled = self._collection.label(ids, category, group=self._group)
        self._done(ids, labeled.category or "none of these")
        remark_on_changes(labeled)

    def _reject(self, ids: list[str], tag: str) -> None:
        self._collection.reject(ids, tag, group=self._group)
        self._done(ids, f"not {tag}")

    def _done(self, ids: list[str], answer: str) -> None:
        self._steps.append((ids[0], True))
        say(one_line(f"→ {answer}" + f", for {counted(len(ids), 'document')}" * (len(ids) > 1)))

    def _skip(self, id: str) -> None:
        self._collection.skip([id], group=self._group)
        self._steps.append((id, False))

    def _undo(self) -> None:
        self._undo_key()
        del self._steps[-1:]

    def _explain(self, question: _Question) -> None:
        standing.print_explanation(self._collection.explain(question.id, question.tag, group=self._group))


def _from_item(item: QueueItem) -> _Question:
    return _Question(item.id, item.title, item.why, item.candidates, item.tag)


def _from_doubt(doubt: Doubt) -> _Question:
    nothing = f"not {doubt.tag}" if doubt.tag else "none of these"
    why = f"labelled {doubt.labeled or nothing}, but the other labels say {doubt.likely or nothing}"
    return _Question(
        doubt.id, doubt.title, why, [name for name in (doubt.labeled, doubt.likely) if name], doubt.tag
    )
