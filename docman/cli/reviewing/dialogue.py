"""The review loop: show a document, take an answer, store it."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from docman import Collection, InputError, Question, is_group_of_tags
from docman.cli.reviewing import views
from docman.cli.terminal.keys import Quit, act
from docman.cli.terminal.output import console, one_line, remark, remark_on_changes, safe, say
from docman.cli.terminal.prompts import is_interactive, read_line
from docman.cli.terminal.question_view import QuestionView
from docman.cli.terminal.undo_keys import UndoKeys
from docman.display import counted

Actions = dict[str, Callable[[], object]]


class Dialogue:
    """One run of `docman review`, at a group's queue or at its doubtful labels."""

    def __init__(self, collection: Collection, group: str | None) -> None:
        self._collection, self._group = collection, group
        self._of_tags = is_group_of_tags(group, collection.groups())
        self._keys = UndoKeys(collection)
        self._steps: list[tuple[str, bool]] = []  # each document dealt with, and whether it was answered
        self._undone: list[tuple[str, bool]] = []

    @property
    def answers(self) -> int:
        return sum(answered for _, answered in self._steps)

    def ask_queue(self, limit: int | None) -> None:
        with suppress(Quit), self._keys.recording():
            while limit is None or self.answers < limit:
                question = self._collection.question(group=self._group)
                if question is None or (question.id, False) in self._steps:
                    remark(
                        "Only skipped documents are left." if question else "There is nothing left to ask."
                    )
                    return
                self._ask(question, f"{self.answers:,} answered")

    def ask_doubts(self, limit: int | None) -> None:
        doubts = self._collection.doubts(limit, group=self._group)
        if not doubts:
            remark("No label is contradicted by the others.")
        with suppress(Quit), self._keys.recording():
            while (at := len(self._steps)) < len(doubts):
                question = self._collection.question(doubts[at], group=self._group)
                assert question is not None
                self._ask(question, f"{at + 1} of {len(doubts):,}")

    def _ask(self, question: Question, progress: str) -> None:
        """Take keys until one of them has changed what comes next."""
        view = QuestionView(question)
        view.show(progress)
        choices = self._choices(question)
        console().print(safe(choices), style="bold")
        more, explain = view.show_more, partial(self._explain, question)
        skip = partial(self._skip, question.id)
        actions: Actions = {
            "s": skip,
            "skip": skip,
            "u": self._undo,
            "undo": self._undo,
            "r": self._redo,
            "redo": self._redo,
            "m": more,
            "e": explain,
        }
        for key, others in (("g", [copy.id for copy in question.copies]), ("t", question.thread)):
            if others:
                actions[key] = partial(self._ask_for_all, question, [question.id, *others])
        actions |= self._answers(question, [question.id])
        group_key = " [g]roup with near-copies" if question.copies else ""
        thread_key = " [t]hread" if question.thread else ""
        keys = f"[s]kip [u]ndo [r]edo [m]ore [e]xplain{group_key}{thread_key} [q]uit"
        if not is_interactive():
            keys = f"{choices}  {keys}"  # the error for a wrong piped answer lists them all
        while actions[act(keys, actions)] in (more, explain):
            pass

    def _ask_for_all(self, question: Question, ids: list[str]) -> None:
        back: Actions = {"b": lambda: None}
        act(f"For all {len(ids):,}: {self._choices(question)}  [b]ack", back | self._answers(question, ids))

    def _choices(self, question: Question) -> str:
        if question.category:
            return f"{question.prompt}  [y]es  [n]o  [c] another tag"
        if self._of_tags:
            return "[c] name a tag"
        numbered = [f"[{number}] {name}" for number, name in enumerate(question.candidates, 1)]
        other = "[c] another or new category" if numbered else "[c] name a category"
        return "  ".join([*numbered, other, "[n]one of these"])

    def _answers(self, question: Question, ids: list[str]) -> Actions:
        label = partial(self._label, ids)
        answers: Actions = {"c": lambda: label(self._typed_category())}
        if question.category:
            answers |= dict.fromkeys(("y", "yes"), partial(label, question.category))
            answers |= dict.fromkeys(("n", "no"), partial(self._reject, ids, question.category))
        elif not self._of_tags:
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
        for_several = f", for {counted(len(ids), 'document')}" if len(ids) > 1 else ""
        say(one_line(f"→ {answer}{for_several}"))

    def _skip(self, id: str) -> None:
        self._collection.skip([id], group=self._group)
        self._steps.append((id, False))

    def _undo(self) -> None:
        self._keys.undo()
        self._undone.append(self._steps.pop())

    def _redo(self) -> None:
        self._keys.redo()
        self._steps.append(self._undone.pop())

    def _explain(self, question: Question) -> None:
        views.print_explanation(self._collection.explain(question.id, question.category, group=self._group))
