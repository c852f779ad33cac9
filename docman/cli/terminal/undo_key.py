"""The undo key, which reaches no further back than the start of the command."""

from docman import Collection, InputError
from docman.cli.terminal.output import say


class UndoKey:
    """One key too many must not take back an import or an earlier day's work: there is no redo."""

    def __init__(self, collection: Collection) -> None:
        self._collection, self._start = collection, self._latest(collection)

    def __call__(self) -> None:
        since = self._collection.history(max(0, self._latest(self._collection) - self._start))
        if not any(
            one.number > self._start and one.who == self._collection.who and not one.undone for one in since
        ):
            raise InputError("There is nothing to undo in this sitting. `docman undo` reverts earlier steps.")
        say(f"Undone: {self._collection.undo().summary}")

    @staticmethod
    def _latest(collection: Collection) -> int:
        return max((action.number for action in collection.history(1)), default=0)
