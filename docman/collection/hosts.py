"""Sync with a document manager."""

from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path

from docman.collection.base import CollectionBase
from docman.errors import HostError, StoreError
from docman.types.hosts import HostConnection, Synced


class HostMethods(CollectionBase):
    def connect(
        self,
        kind: str,
        address: str,
        *,
        token_file: str | PathLike[str] | None = None,
        fields: Sequence[str] | None = None,
        ignore: Sequence[str] | None = None,
        learn_from_inbox: bool | None = None,
        moved: bool = False,
    ) -> HostConnection:
        """Check that a host answers, and make it this collection's. Call again to change an option.

        The token is read at each use from `token_file`, else from a variable such as PAPERLESS_TOKEN.
        `fields` are those to sync (all by default), and `ignore` names values that are neither learned nor
        written. `moved` confirms that a new address leads to the same documents.
        """
        from docman.sync import connecting

        return connecting.connect(
            self._workspace,
            kind,
            address,
            token_file=None if token_file is None else Path(token_file),
            fields=fields,
            ignore=ignore,
            learn_from_inbox=learn_from_inbox,
            moved=moved,
        )

    def connection(self) -> HostConnection | None:
        """The connected host, if there is one."""
        from docman.sync import connecting

        return connecting.connection(self._workspace)

    def switch_write_back(self, on: bool) -> None:
        """Allow or forbid writing to the host from now on. It starts off."""
        from docman.sync import connecting

        connecting.switch_write_back(self._workspace, on)

    def sync(self, *, dry_run: bool = False, allow_removals: bool = False) -> Synced:
        """Fetch what has changed, learn from people's work in the host and, if switched on, write back.

        `dry_run` writes nothing to the host. `allow_removals` believes that many documents have left at once.
        """
        from docman.sync import rounds

        return rounds.sync(self._workspace, dry_run=dry_run, allow_removals=allow_removals)

    def sync_documents(self, host_ids: Iterable[str]) -> Synced:
        """Like `sync`, but reading only these documents of the host: the answer to its webhook.

        If they show nothing new, as after docman's own writes, nothing is written. Unknown ids are passed over.
        """
        from docman.sync import rounds

        return rounds.sync_documents(self._workspace, host_ids)

    def watch(self, *, dry_run: bool = False) -> Iterator[Synced | HostError | StoreError]:
        """Sync every `sync.interval` seconds for ever, yielding each result or, after the first, failure."""
        from docman.sync import watching

        return watching.watch(self._workspace, dry_run=dry_run)

    def undo_sync(self, *, dry_run: bool = False) -> Synced:
        """Take back in the host what the last sync that wrote has written, and switch write-back off."""
        from docman.sync import rounds

        return rounds.undo(self._workspace, dry_run=dry_run)

    def disconnect(self, *, take_back: bool = False, dry_run: bool = False) -> Synced:
        """End the connection. The collection keeps its documents and labels.

        `take_back` first removes from the host what docman wrote and created, except what people have confirmed.
        """
        from docman.sync import rounds

        return rounds.disconnect(self._workspace, take_back=take_back, dry_run=dry_run)
