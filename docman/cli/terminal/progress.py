"""A progress bar on standard error, shown only to a terminal and only while there is work."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress as Display

    from docman import Progress


class _Bar:
    def __init__(self) -> None:
        self._display: Display | None = None
        self._task = ""
        self._lock = threading.Lock()  # the server reports from several threads

    def __call__(self, task: str, done: int, total: int | None) -> None:
        with self._lock:
            if task != self._task or done == total:
                self.close()
            if done != total and sys.stderr.isatty():
                display = self._display or self._open(task)
                display.update(display.task_ids[0], completed=done, total=total)

    def _open(self, task: str) -> "Display":
        from rich import progress
        from rich.console import Console

        self._task = task
        self._display = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(text_format_no_percentage="{task.completed:,}"),
            progress.TimeElapsedColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        self._display.add_task(task, total=None)
        self._display.start()
        return self._display

    def close(self) -> None:
        if self._display:
            self._display.stop()
        self._display, self._task = None, ""


@contextmanager
def progress_bars() -> Iterator["Progress"]:
    bar = _Bar()
    try:
        yield bar
    finally:
        bar.close()
