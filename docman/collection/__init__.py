"""The public API. Each module holds one family of methods, and delegates to the package that does the work."""

import getpass
from os import PathLike
from pathlib import Path
from typing import Self

from docman.collection.backup import BackupMethods
from docman.collection.documents import DocumentMethods
from docman.collection.evaluation import EvaluationMethods
from docman.collection.exporting import ExportMethods
from docman.collection.files import FileMethods
from docman.collection.finding import FindingMethods
from docman.collection.history import HistoryMethods
from docman.collection.hosts import HostMethods
from docman.collection.identity import IdentityMethods
from docman.collection.labels import LabelMethods
from docman.collection.review import ReviewMethods
from docman.collection.sessions import SessionMethods
from docman.config import Config
from docman.errors import InputError
from docman.store import uploads
from docman.store.categories import clean_name
from docman.store.history import has_steps, rename_reviewer
from docman.text import month_names
from docman.types import Progress
from docman.workspace import Workspace, language


class Collection(
    DocumentMethods,
    FileMethods,
    IdentityMethods,
    FindingMethods,
    LabelMethods,
    HistoryMethods,
    ReviewMethods,
    SessionMethods,
    ExportMethods,
    EvaluationMethods,
    HostMethods,
    BackupMethods,
):
    """An open collection. Threads may share it, and other processes may use its folder at the same time.

    Nobody has to train: whatever reads a model first brings it up to date.
    """

    @property
    def folder(self) -> Path:
        return self._workspace.folder

    @property
    def config(self) -> Config:
        return self._workspace.config

    @property
    def who(self) -> str:
        """The name that this caller's actions are recorded under."""
        return self._workspace.who

    def acting_as(self, who: str) -> Self:
        """The same open collection for another person, with an undo of their own."""
        return type(self)(self._workspace.acting_as(clean_name(who)))

    def rename_reviewer(self, name: str, *, join: bool = False) -> Self:
        """Put the caller's steps under another name, and return the collection acting as that.

        A name that has steps already needs `join`, since the two can never be told apart again.
        """
        renamed = self.acting_as(name)
        if renamed.who != self.who:
            with self._workspace.database.write() as db:
                if not join and has_steps(db, renamed.who) and has_steps(db, self.who):
                    raise InputError(
                        f"There are steps by {renamed.who} already. "
                        "Choose another name, or join the two if both are you."
                    )
                rename_reviewer(db, self.who, renamed.who)
        return renamed

    def warm_up(self) -> None:
        """Build and load now what the first questions would otherwise wait for. A server calls it as it starts."""
        self.queue(0)
        month_names.load_all()

    def close(self) -> None:
        self._workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def open(
    folder: str | PathLike[str],
    create: bool = False,
    *,
    who: str | None = None,
    progress: Progress | None = None,
) -> Collection:
    """Open the collection in a folder. `who` defaults to the login name; `progress` hears of long work."""
    workspace = Workspace(
        Path(folder).expanduser().absolute(),
        create=create,
        who=clean_name(who or _login_name()),
        progress=progress or (lambda task, done, total: None),
    )
    try:
        language.apply_configured(workspace)
        uploads.follow_move(workspace.database)
    except BaseException:
        workspace.close()
        raise
    return Collection(workspace)


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container may run under a user id that has no name
        return "user"
