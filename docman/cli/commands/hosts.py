"""Commands that connect a document manager and sync with it."""

import shutil
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from docman.cli.opening import collection_folder, is_collection, opened
from docman.cli.options import Json, Limit
from docman.cli.terminal.output import one_line, print_json, print_table, remark, say
from docman.display import counted

if TYPE_CHECKING:
    from docman import Collection, Synced

commands = typer.Typer()

SHOWN_IDS = 5


@commands.command()
def connect(
    ctx: typer.Context,
    kind: Annotated[str, typer.Argument(metavar="HOST", help="paperless, or another installed host.")],
    address: Annotated[str, typer.Argument(metavar="ADDRESS", help="Such as https://paperless.example.org.")],
    token_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Holds the token. Without it: PAPERLESS_TOKEN.")
    ] = None,
    field: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Sync only this field: tags, document_type, correspondent or storage_path. Repeatable.",
        ),
    ] = None,
    ignore: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Neither learn nor write this tag or other value. Repeatable."),
    ] = None,
    learn_from_inbox: Annotated[
        bool | None,
        typer.Option(
            "--learn-from-inbox/--no-learn-from-inbox", help="Trust values that nobody has checked."
        ),
    ] = None,
    moved: Annotated[bool, typer.Option("--moved", help="The same archive is now at this address.")] = False,
) -> None:
    """Connect a document manager, or change what is synced with it."""
    with _removed_on_failure(collection_folder(ctx, create=True)), opened(ctx, create=True) as collection:
        connection = collection.connect(
            kind,
            address,
            token_file=token_file,
            fields=field,
            ignore=ignore,
            learn_from_inbox=learn_from_inbox,
            moved=moved,
        )
    say(f"Connected to {connection.kind} at {connection.address}.")
    print_table(["Field", "Group in docman"], connection.groups.items())
    if connection.ignored:
        say(f"Ignored: {one_line(', '.join(connection.ignored))}")
    remark(f"Next: `docman sync`. Write-back is {'on' if connection.write_back else 'off'}.")


@contextmanager
def _removed_on_failure(folder: Path) -> Iterator[None]:
    """If the block makes a collection and then fails, remove what it made, and nothing that was there before."""
    is_new = not is_collection(folder)
    missing_folders = [path for path in (folder, *folder.parents) if not path.exists()]
    before = set(folder.glob("*"))
    try:
        yield
    except BaseException:
        if is_new:
            with suppress(OSError):
                for path in set(folder.glob("*")) - before:
                    shutil.rmtree(path) if path.is_dir() else path.unlink()
                for path in missing_folders:
                    path.rmdir()
        raise


@commands.command()
def disconnect(
    ctx: typer.Context,
    take_back: Annotated[
        bool, typer.Option("--take-back", help="First remove what docman wrote and created in the host.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would be taken back.")] = False,
    limit: Limit = 20,
    as_json: Json = False,
) -> None:
    """End the connection to the document manager. Documents and labels stay in the collection."""
    with opened(ctx) as collection:
        synced = collection.disconnect(take_back=take_back, dry_run=dry_run)
    if take_back or as_json:
        _show(synced, limit, as_json)
    if dry_run:
        remark("Still connected, since this was a dry run.")
    elif take_back:
        remark("Disconnected.")
    else:
        remark(
            "Disconnected. What docman wrote stays in the host. To remove it, connect again and add --take-back."
        )


@commands.command()
def sync(
    ctx: typer.Context,
    write_back: Annotated[
        bool | None,
        typer.Option("--write-back/--no-write-back", help="Switch writing to the host on or off, for good."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would be written.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take back the last sync's writes.")] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Keep syncing until Ctrl-C.")] = False,
    allow_removals: Annotated[
        bool, typer.Option("--allow-removals", help="Believe that many documents have left at once.")
    ] = False,
    limit: Limit = 20,
    as_json: Json = False,
) -> None:
    """Fetch documents and people's labels from the document manager, and write decisions back."""
    if undo + watch + allow_removals > 1:
        raise typer.BadParameter("Give only one of --undo, --watch and --allow-removals.")
    if write_back and (undo or dry_run):
        raise typer.BadParameter("--write-back goes with neither --undo nor --dry-run.")
    with opened(ctx) as collection:
        if write_back is not None:
            collection.switch_write_back(write_back)
        if watch:
            _watch(collection, dry_run, limit, as_json)
        elif undo:
            _show(collection.undo_sync(dry_run=dry_run), limit, as_json)
            if not dry_run:
                remark("Write-back is now off. `docman sync --write-back` switches it on again.")
        else:
            synced = collection.sync(dry_run=dry_run, allow_removals=allow_removals)
            _show(synced, limit, as_json)
            if synced.changes and not synced.written and not dry_run:
                remark("Write-back is off. `docman sync --write-back` switches it on and writes this.")


def _watch(collection: "Collection", dry_run: bool, limit: int, as_json: bool) -> None:
    """Print each round, unless it changed nothing and leaves the same things unresolved as the last."""
    last_shown = None
    for outcome in collection.watch(dry_run=dry_run):
        time = f"{datetime.now():%Y-%m-%d %H:%M:%S}"
        if isinstance(outcome, Exception):
            remark(f"{time} {outcome} Still watching.")
            last_shown = None
            continue
        unresolved = outcome.conflicts, outcome.notes, () if outcome.written else outcome.changes
        if not outcome.idle or unresolved != last_shown:
            remark(time)
            _show(outcome, limit, as_json)
            sys.stdout.flush()
        last_shown = unresolved


def _show(synced: "Synced", limit: int, as_json: bool) -> None:
    if as_json:
        print_json([synced])
        return
    say(
        f"Documents: {synced.added:,} added, {synced.updated:,} updated, {synced.removed:,} removed. "
        f"Learned {counted(synced.labels, 'label')}."
    )
    if synced.changes:
        say(f"{'Wrote' if synced.written else 'Would write'} {counted(len(synced.changes), 'change')}:")
        _show_changes(synced, limit)
    else:
        say("Nothing to write.")
    if synced.conflicts:
        say(
            f"Not written, to spare a person's work. Settle {'these' if synced.conflicts[1:] else 'this'} in the host:"
        )
        rows = [(one.id, one.title[:40], one.field, one.problem) for one in synced.conflicts]
        _table(["Document", "Title", "Field", "Problem"], rows, limit)
    for note in synced.notes:
        remark(one_line(note))


def _show_changes(synced: "Synced", limit: int) -> None:
    alike = defaultdict(list)
    for change in synced.changes:
        sign = "+" if change.added else "-"
        alike[change.field, f"{sign} {change.category}", change.reason].append(change.id)
    rows = [
        (*what, len(ids), " ".join(ids[:SHOWN_IDS]) + (" ..." if len(ids) > SHOWN_IDS else ""))
        for what, ids in sorted(alike.items())
    ]
    _table(["Field", "Change", "Why", "Documents", "Ids"], rows, limit)


def _table(headers: list[str], rows: Sequence[Sequence[object]], limit: int) -> None:
    print_table(headers, rows[: limit or None])
    if 0 < limit < len(rows):
        remark(f"... and {len(rows) - limit:,} more. --limit 0 lists all, and --json every document.")
