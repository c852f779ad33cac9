"""The history of steps, with undo and redo."""

from contextlib import AbstractContextManager

from docman.collection.base import CollectionBase
from docman.store import Connection, identity_steps, steps, undoing
from docman.types import Action
from docman.workspace.arguments import check_limit


class HistoryMethods(CollectionBase):
    def history(self, limit: int | None = 20, *, offset: int = 0, who: str | None = None) -> list[Action]:
        """Everyone's steps, or one person's, latest first."""
        check_limit(limit)
        check_limit(offset, "offset")
        with self._workspace.database.read() as db:
            return steps.recent(db, limit, offset, who)

    def action(self, number: int) -> Action:
        """One step of the history."""
        with self._workspace.database.read() as db:
            return steps.get(db, number)

    def undo(self, action: int | None = None) -> Action:
        """Take back the step with this `Action.number`, or else the caller's last. Later steps stand."""
        with self._workspace.database.write() as db:
            return self._follow(db, undoing.undo(db, self._workspace.who, action))

    def redo(self, action: int | None = None) -> Action:
        """Restore the undone step with this number, or else the one that the caller undid last."""
        with self._workspace.database.write() as db:
            return self._follow(db, undoing.redo(db, self._workspace.who, action))

    def _follow(self, db: Connection, step: Action) -> Action:
        """A join or a split changes documents, which no replay of the history brings back."""
        if step.kind == identity_steps.KIND:
            from docman.importing.identity import settling

            settling.follow_history(self._workspace, db, step)
        return step

    def recording(self) -> AbstractContextManager[list[int]]:
        """A list that gets the number of each step taken inside the `with` block, by this thread or task."""
        return self._workspace.database.recording()
