"""The loop of a session: show a document, take a key, act on it."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress

from docman import Collection, InputError, Question, Session, SessionStatus
from docman.cli.isolating import views
from docman.cli.terminal.keys import Quit, act
from docman.cli.terminal.output import console, highlighted, one_line, remark, remark_on_changes, say
from docman.cli.terminal.prompts import is_interactive, read_line
from docman.cli.terminal.question_view import QuestionView
from docman.cli.terminal.undo_keys import UndoKeys
from docman.display import counted
from docman.wording import command

SEARCH_HITS = 10
RECENT_ANSWERS = 9
MORE_SAMPLES = 10

KEYS = "[y]es [n]o [s]kip [u]ndo [m]ore [/]search [b]order [f]inish [?]help [q]uit"
BORDER_KEYS = "[a]ccept [c]ut elsewhere [s]ample more [u]ndo [r]ead on [q]uit"
HELP = """\
y  yes, a member            m  show more of the text      i  progress, and whether to stop
n  no                       /  search, and mark hits      k  keywords worth a search
s  skip for now             c  change an earlier answer   b  draw the border
u  undo the last step       o  add a note                 f  finish the session
g  answer near-copies too   a  add files                  q  quit; it resumes later
r  redo what was undone     t  answer the whole thread"""


class _SwitchMode(Exception):
    """The user wants to go from reading to the border, or back."""


class Dialogue:
    """One run of `docman isolate`, which goes back and forth between reading and drawing the border."""

    def __init__(
        self, collection: Collection, session: Session, recall: float | None, confidence: float | None
    ) -> None:
        self._collection, self._session = collection, session
        self._recall, self._confidence = recall, confidence
        self._keys = UndoKeys(collection)
        self._previous: SessionStatus | None = None  # at the previous document
        self._cut: int | None = None  # None follows the proposal
        self._samples = 0  # to have answered before the border is shown

    def run(self, *, border: bool) -> None:
        with suppress(Quit), self._keys.recording():
            while True:
                with suppress(_SwitchMode):
                    if border:
                        self._draw_border()
                    else:
                        self._read()
                border = not border
        status = self._status()
        say(f"\n{one_line(views.progress_line(status))}\n{status.advice}")
        if status.finished or not status.unread:
            remark(f"For a report: {command('sessions', status.group, status.name)} --report report.html")
        else:
            remark(f"To resume: {command('isolate', status.group, status.name)}")

    def _status(self) -> SessionStatus:
        return self._session.status(recall=self._recall, confidence=self._confidence)

    def _read(self) -> None:
        while True:
            status = self._status()
            question = self._session.question(recall=self._recall, confidence=self._confidence)
            if question is None:
                if status.read and not status.finished:  # no document is left to press f on
                    self._session.finish()
                raise Quit
            self._ask(question, views.progress_line(status), self._news(status))

    def _news(self, status: SessionStatus) -> str:
        """Said when it may stop, and when finds dry up, but not again with every document."""
        before, self._previous = self._previous, status

        def has_become(state: Callable[[SessionStatus], bool]) -> bool:
            return state(status) and not (before and state(before))

        if has_become(lambda one: one.can_stop) or has_become(lambda one: one.likely_done):
            return "" if status.finished else f"{status.advice} Press f to finish."
        if has_become(lambda one: one.only_skipped_left):
            return status.advice
        if has_become(lambda one: one.dry) and (words := self._session.keywords()):
            return f"No find in {status.since_last_find:,} reads. Words worth a search: {', '.join(words)}"
        return ""

    def _ask(self, question: Question, progress: str, news: str = "") -> None:
        """Take keys until one of them changes what should come next."""
        view, id = QuestionView(question), question.id
        view.show(progress)
        if news:
            console().print(one_line(news), style="bold green")
        moving_on: dict[str, Callable[[], object]] = {
            "y": lambda: self._mark([id], True),
            "n": lambda: self._mark([id], False),
            "s": lambda: self._session.skip(id),
            "g": lambda: self._mark_together([id, *(copy.id for copy in question.copies)]),
            "t": lambda: self._mark_together([id, *question.thread]),
            "u": self._keys.undo,
            "r": self._keys.redo,
            "/": self._search,
            "c": self._change,
            "a": self._add,
            "b": self._enough_samples if question.reason == "sample" else self._to_border,
            "f": self._finish,
        }
        staying: dict[str, Callable[[], object]] = {
            "m": view.show_more,
            "o": lambda: self._note(id),
            "i": lambda: views.print_details(self._session, self._status()),
            "k": lambda: say(", ".join(self._session.keywords()) or "There are none before the first find."),
            "?": lambda: say(HELP),
        }
        keys = KEYS + (" [g]roup" if question.copies else "") + (" [t]hread" if question.thread else "")
        while act(keys, moving_on | staying) not in moving_on:
            pass

    def _mark(self, ids: Sequence[str], relevant: bool) -> None:
        remark_on_changes(self._session.mark(ids, relevant))

    def _mark_together(self, ids: Sequence[str]) -> None:
        answers = {"y": lambda: self._mark(ids, True), "n": lambda: self._mark(ids, False), "c": lambda: None}
        act(f"For {counted(len(ids), 'document')}: [y]es [n]o [c]ancel", answers)

    def _note(self, id: str) -> None:
        if text := read_line("Note:"):
            self._session.note(id, text)

    def _search(self) -> None:
        if not (query := read_line("Search:")):
            return
        hits = self._session.search(query, SEARCH_HITS)
        known = {one.id: " (yes)" if one.relevant else " (no)" for one in self._session.answers()}
        for number, hit in enumerate(hits, 1):
            console().print(
                f"{number:2} {one_line(hit.title or hit.id):.70}{known.get(hit.id, '')}", style="bold"
            )
            console().print(highlighted(hit.passage))
        say(f"{counted(hits.total, 'match', 'matches')}.")
        if not hits and is_interactive():  # piped answers always have a line for the picks
            return
        picks = read_line("Members by number, and others with a minus, as in 1 3 -2:")
        numbers = _numbers(picks, len(hits))
        self._mark([hits[number - 1].id for number in numbers if number > 0], True)
        self._mark([hits[-number - 1].id for number in numbers if number < 0], False)

    def _change(self) -> None:
        answers = self._session.answers()
        for one in answers[-RECENT_ANSWERS:]:
            say(f"{'yes' if one.relevant else 'no ':3} {one_line(f'{one.id} {one.title:.60}')}")
        if not (id := read_line("The id of the document whose answer is to be reversed:")):
            return
        if (answer := next((one for one in answers if one.id == id), None)) is None:
            raise InputError(f"{id!r} has not been answered in this session. Search for it to mark it.")
        self._mark([id], not answer.relevant)
        say(one_line(f"{id} is now {'no member' if answer.relevant else 'a member'}."))

    def _add(self) -> None:
        if path := read_line("File or folder:"):
            added = self._collection.add_files(path)
            say(f"{added.added:,} added, {added.updated:,} updated, {len(added.skipped):,} skipped.")

    def _to_border(self) -> None:
        self._session.border()  # which explains it if there is nothing to rank by yet
        raise _SwitchMode

    def _finish(self) -> None:
        self._session.finish()
        raise Quit

    def _draw_border(self) -> None:
        self._cut, first = None, self._session.border()
        self._samples = first.sampled + first.samples_wanted
        actions: dict[str, Callable[[], object]] = {
            "a": self._accept,
            "c": self._move_cut,
            "s": self._sample_more,
            "u": self._keys.undo,
            "r": _switch_mode,
        }
        while True:
            border = self._session.border()
            self._cut = self._cut and min(self._cut, border.unread)
            wants_sample = border.sampled < self._samples
            if wants_sample and (question := self._session.question(sample=True, cut=self._cut)):
                self._ask(
                    question, f"{self._session.name}: border sample {border.sampled + 1} of {self._samples}"
                )
            else:
                views.print_border(self._session, self._session.border(self._cut))
                act(BORDER_KEYS, actions)

    def _move_cut(self) -> None:
        if re.fullmatch(r"\d{1,12}", typed := read_line("Cut after how many documents?").replace(",", "")):
            self._cut = self._session.border(int(typed)).cut
        elif typed:
            raise InputError(f"{typed!r:.40} is not a whole number.")

    def _sample_more(self) -> None:
        self._samples = self._session.border().sampled + MORE_SAMPLES

    def _enough_samples(self) -> None:
        self._samples = 0

    def _accept(self) -> None:
        border = self._session.accept(self._cut)
        say(f"Accepted {counted(border.cut, 'document')}. `docman undo` takes that back.")
        raise Quit


def _switch_mode() -> None:
    raise _SwitchMode


def _numbers(typed: str, most: int) -> list[int]:
    parts = typed.replace(",", " ").split()
    for part in parts:
        if not re.fullmatch(r"-?\d{1,3}", part) or not 1 <= abs(int(part)) <= most:
            raise InputError(f"{part!r:.40} is not the number of a hit. Nothing was marked.")
    return list(map(int, parts))
