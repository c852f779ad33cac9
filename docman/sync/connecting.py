"""Connect a collection to a host, and open that host again."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, closing
from pathlib import Path

from docman.errors import HostError, InputError, NotFoundError
from docman.hosts import FieldKind, Host, HostRefusal, open_host
from docman.store import categories, hosts
from docman.types.hosts import HostConnection
from docman.types.labels import DEFAULT_GROUP, TAGS
from docman.workspace import Workspace, locks

SEES_NOTHING = (
    "{kind} at {address} shows no documents, so nothing was changed. If it has some, give the token's user "
    "permission to view them (each document has its own permissions), or use their owner's token."
)


def connect(
    workspace: Workspace,
    kind: str,
    address: str,
    *,
    token_file: Path | None,
    fields: Sequence[str] | None,
    ignore: Sequence[str] | None,
    learn_from_inbox: bool | None,
    moved: bool,
) -> HostConnection:
    """Check the host and store the connection. An option that is None keeps its stored value."""
    with sync_lock(workspace):
        with workspace.database.read() as db:
            old, is_connected = hosts.connection(db, ended_too=True), hosts.connection(db) is not None
        token_path = None
        if token_file:
            token_path = str(token_file.expanduser().absolute())
        elif old and old.kind == kind:
            token_path = old.token_file
        with _open(workspace, kind, address, token_path) as host:
            # Checked before any request is sent: the token must not reach another server by mistake.
            if old and (old.kind != kind or (old.address != host.address and not moved)):
                if is_connected:
                    raise InputError(
                        f"This collection is connected to {old.kind} at {old.address}. If that has only changed "
                        "its address, add --moved. For another archive, make another collection."
                    )
                old = None
            if next(iter(host.entries()), None) is None:
                raise HostError(SEES_NOTHING.format(kind=kind, address=host.address))
            names = _category_names(host, fields or (list(old.groups) if old else None))
            groups = {field: group for field, group in _groups(host.fields).items() if field in names}
            ignored = old.ignored if old else ()
            if ignore is not None:
                ignored = _checked_ignore_list(ignore, names)
            if learn_from_inbox is None:
                learn_from_inbox = bool(old and old.learn_from_inbox)
            new = HostConnection(
                kind=kind,
                address=host.address,
                source=old.source if old else host.address,
                token_file=token_path,
                groups=groups,
                ignored=ignored,
                learn_from_inbox=learn_from_inbox,
                write_back=bool(old and old.write_back),
            )
        with workspace.database.write() as db:
            for field, group in groups.items():
                categories.ensure_group(db, group, host.fields[field])
            if old is None:
                hosts.forget_host(db)
            elif old.address != new.address:
                hosts.forget_revisions(db)  # the documents' links have changed
            hosts.save_connection(db, new)
    return new


def connection(workspace: Workspace) -> HostConnection | None:
    with workspace.database.read() as db:
        return hosts.connection(db)


def required_connection(workspace: Workspace) -> HostConnection:
    if (found := connection(workspace)) is None:
        raise NotFoundError("No document manager is connected. Run `docman connect paperless URL` first.")
    return found


def switch_write_back(workspace: Workspace, on: bool) -> None:
    with workspace.database.write() as db:
        required_connection(workspace)
        hosts.switch_write_back(db, on)


def connected_host(workspace: Workspace, stored: HostConnection) -> closing[Host]:
    return _open(workspace, stored.kind, stored.address, stored.token_file)


def sync_lock(workspace: Workspace) -> AbstractContextManager[object]:
    """Allow one sync at a time. Two would each mistake the other's writes for a person's edits."""
    if (held := locks.take(workspace.folder, "syncing", workspace.config.sync.timeout)) is None:
        raise HostError("Another sync of this collection is still running. Try again after it.")
    return held


def _open(workspace: Workspace, kind: str, address: str, token_file: str | None) -> closing[Host]:
    limits, file = workspace.config.sync, Path(token_file) if token_file else None
    return closing(open_host(kind, address, file, timeout=limits.timeout, retries=limits.retries))


def _groups(fields: Mapping[str, FieldKind]) -> dict[str, str]:
    """The first field of each kind gets the default group of that kind, so that few users need --group."""
    defaults = {"exclusive": DEFAULT_GROUP, "tags": TAGS}
    return {field: defaults.pop(kind, field) for field, kind in fields.items()}


def _category_names(host: Host, chosen: Sequence[str] | None) -> dict[str, list[str]]:
    """The category names of each chosen field. Without a choice, of each field that the token may read."""
    names = {}
    for field in chosen or host.fields:
        if field not in host.fields:
            raise InputError(f"There is no field {field!r}. Choose among: {', '.join(host.fields)}.")
        try:
            names[field] = [category.name for category in host.categories(field)]
        except HostRefusal:
            if chosen or host.fields[field] == "tags":
                raise
    return names


def _checked_ignore_list(ignore: Sequence[str], names: Mapping[str, list[str]]) -> tuple[str, ...]:
    everything = [name for found in names.values() for name in found]
    for name in filter(None, ignore):
        if name not in everything:
            close = categories.nearly_same(name, everything)
            hint = f"Did you mean {close!r}?" if close else "Spell it as the host does."
            raise InputError(f"There is no {name!r} to ignore. {hint}")
    return tuple(filter(None, ignore))
