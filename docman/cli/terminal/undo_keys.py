"""The undo and redo keys, which reach only the steps that this command took."""

from collections.abc import Iterator
from contextlib import contextmanager

from docman import Collection, InputError
from docman.cli.terminal.output import one_line, say


class UndoKeys:
    """Steps taken earlier, or meanwhile in another terminal, are out of reach of one key too many."""

    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._taken: list[int] = []
        self._undone: list[int] = []

    @contextmanager
    def recording(self) -> Iterator[None]:
        with self._collection.recording() as self._taken:
            yield

    def undo(self) -> None:
        if not self._taken:
            raise InputError("There is nothing to undo in this sitting. `docman undo` reverts earlier steps.")
        # A step that is refused leaves the list too, or it would block all before it.
        step = self._collection.undo(self._taken.pop())
        self._undone.append(step.number)
        say(one_line(f"Undone: {step.summary}"))

    def redo(self) -> None:
        if not self._undone:
            raise InputError("There is nothing to redo in this sitting.")
        step = self._collection.redo(self._undone.pop())
        self._taken.append(step.number)
        say(one_line(f"Redone: {step.summary}"))
