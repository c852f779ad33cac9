"""Sync round after round, outlasting a host that is down for a while."""

import time
from collections.abc import Iterator

from docman.errors import HostError, StoreError
from docman.sync import rounds
from docman.types.hosts import Synced
from docman.workspace import Workspace

LONGEST_PAUSE = 900.0


def watch(workspace: Workspace, *, dry_run: bool) -> Iterator[Synced | HostError | StoreError]:
    interval = pause = workspace.config.sync.interval
    # A failure of the first round is raised, since it most likely needs the user.
    yield rounds.sync(workspace, dry_run=dry_run, allow_removals=False)
    while True:
        time.sleep(pause)
        try:
            synced = rounds.sync(workspace, dry_run=dry_run, allow_removals=False)
        except (HostError, StoreError) as failure:
            pause = max(interval, min(2 * pause, LONGEST_PAUSE))
            yield failure
        else:
            pause = interval
            yield synced
