"""Worker processes for parsers, so that a parser that crashes or hangs loses only its own file.

They are started as plain Python commands and spoken to through pipes. That needs neither fork nor a
`__main__` guard in the calling program, and works inside a Dask worker too.

The parent sends a pickled job. The worker replies with the position of each piece as it starts on it,
then None when all are parsed, then the pickled batch. So the parent knows which piece a crash was in.
"""

import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from threading import Lock

from docman.importing.batch import extract
from docman.readers import watchdog
from docman.readers.source import MEGABYTE, Item, Piece

Report = Callable[[int | None], None]

_WORKER_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # Otherwise glibc gives each job's arrays back to the system, and faults them in again for the next.
    "MALLOC_MMAP_THRESHOLD_": str(32 * MEGABYTE),
    "MALLOC_TRIM_THRESHOLD_": str(256 * MEGABYTE),
}


@dataclass(frozen=True)
class WorkerCrash:
    """A worker process ended in the middle of a job."""

    position: int | None  # of the item that it was parsing; None if it was in no parser
    status: int  # its exit status
    seconds: float  # spent on that item


class WorkerPool:
    """Starts a process whenever `run` is called and none is idle. It runs `serve` of the given module."""

    def __init__(self, module: str = __name__) -> None:
        self._module = module
        self._lock = Lock()
        self._idle: list[subprocess.Popen[bytes]] = []
        self._started: list[subprocess.Popen[bytes]] = []

    def run(self, job: bytes) -> bytes | WorkerCrash:
        """The reply to a job. For parsers, that is the pickled batch for a pickled list of items."""
        with self._lock:
            process = self._idle.pop() if self._idle else self._start()
        assert process.stdin and process.stdout
        position, since = None, time.monotonic()
        try:
            pickle.dump(job, process.stdin)
            process.stdin.flush()
            while not isinstance(reply := pickle.load(process.stdout), bytes):
                position, since = reply, time.monotonic()
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            return WorkerCrash(position, _close_and_wait(process), time.monotonic() - since)
        self._idle.append(process)
        return reply

    def _start(self) -> "subprocess.Popen[bytes]":
        # With -P, no file in the working folder can stand in for a module.
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {self._module} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path)), **_WORKER_ENVIRONMENT},
        )
        self._started.append(process)
        _widen_pipes(process)
        return process

    def close(self) -> None:
        with self._lock:
            for process in self._started:
                process.kill()
                _close_and_wait(process)


def _widen_pipes(process: "subprocess.Popen[bytes]") -> None:
    """Enlarge the pipes' buffers: a full pipe stalls the worker until the parent's thread gets the GIL."""
    if sys.platform == "linux":
        import fcntl

        for pipe in filter(None, (process.stdin, process.stdout)):
            with suppress(OSError):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, MEGABYTE)


_CLUSTER_POOL = WorkerPool()


def run_on_cluster(job: bytes) -> bytes | WorkerCrash:
    """The task that Dask runs. Its processes end with the Dask worker, whose pipes they read."""
    return _CLUSTER_POOL.run(job)


def _close_and_wait(process: "subprocess.Popen[bytes]") -> int:
    for pipe in (process.stdin, process.stdout):
        with suppress(OSError):
            assert pipe
            pipe.close()
    return process.wait()


def answer_jobs(answer: Callable[[bytes, Report], bytes]) -> None:
    """A worker's main loop, until the pipe closes. `answer` may report its position in the job as it goes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Whatever a parser prints must not pass for a reply.
    watchdog.enable()

    def reply(value: int | bytes | None) -> None:
        pickle.dump(value, replies)
        replies.flush()

    with suppress(EOFError):
        while True:
            reply(answer(pickle.load(sys.stdin.buffer), reply))


def serve() -> None:
    answer_jobs(_parse)


def _parse(job: bytes, report: Report) -> bytes:
    def announced(items: list[Item]) -> Iterator[Item]:
        for position, item in enumerate(items):
            if isinstance(item, Piece):
                report(position)
            yield item
        watchdog.rest()
        report(None)

    return pickle.dumps(extract(announced(pickle.loads(job))))
