"""Show one document to a person who is to judge it. It loads rich: import it inside a command."""

import re
import shutil

from rich.text import Text

from docman import Passage, Question
from docman.cli.terminal.output import console, highlighted, one_line, say

NEAR_COPIES_SHOWN = 5
_LINES_BESIDES_TEXT = 12
_MOST_LINES = 14


class QuestionView:
    """A document's text, a screenful at a time. A long one opens where its highlights are densest."""

    def __init__(self, question: Question) -> None:
        self._question, self._passage = question, question.passage
        screen = shutil.get_terminal_size()
        lines = max(4, min(_MOST_LINES, screen.lines - _LINES_BESIDES_TEXT))
        self._length = min(screen.columns, 120) * lines  # characters in a screenful
        self._position = question.passage.start

    def show(self, progress: str) -> None:
        question, near_copies = self._question, self._question.copies
        say()
        console().rule(Text(one_line(f"{progress} · {question.why}"), "dim"), align="left", style="dim")
        console().print(
            Text.assemble((one_line(question.id), "cyan"), "  ", (one_line(question.title), "bold"))
        )
        if question.caption.line:
            console().print(Text(one_line(question.caption.line), "green"))
        self.show_more()
        for copy in near_copies[:NEAR_COPIES_SHOWN]:
            say(one_line(f"Near-copy, {copy.overlap:.0%} the same: {copy.id} {copy.title:.60}"))
        if len(near_copies) > NEAR_COPIES_SHOWN:
            say(f"… and {len(near_copies) - NEAR_COPIES_SHOWN:,} more near-copies.")
        if question.thread:
            say(f"One of {len(question.thread) + 1:,} messages in a thread.")

    def show_more(self) -> None:
        """The next screenful; after the last, the first."""
        text, start = self._passage.text, self._position
        end = self._word_start(start + self._length)
        self._position = end if end < len(text) else 0
        # Line breaks become spaces one for one, so that the highlights stay in place.
        spans = tuple((a - start, b - start) for a, b in self._passage.highlights if start <= a < end)
        words = highlighted(Passage(re.sub(r"\s", " ", text[start:end]), spans)).split(" ")
        before = [Text("…")] if start > 0 else []
        after = [Text("…")] if end < len(text) else []
        console().print(Text(" ").join([*before, *filter(None, words), *after]))

    def _word_start(self, position: int) -> int:
        """The position, or the end of the word that it would split."""
        space = re.search(r"\s", self._passage.text[position : position + 40]) if position else None
        return position + space.end() if space else position
