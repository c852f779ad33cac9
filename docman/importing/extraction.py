"""Turns files into batches of tokenised records: cuts them into jobs, and collects the results in order."""

import pickle
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice

from docman.errors import DocmanError
from docman.importing import executors
from docman.importing.batch import Batch, extract
from docman.importing.executors import Executor, Pending
from docman.importing.worker import WorkerCrash
from docman.readers import reading, watchdog
from docman.readers.formats import extensions_of
from docman.readers.source import MEGABYTE, Item, Piece, Record, Source
from docman.types.files import Cause, Skipped

_JOB_BYTES = 4 * MEGABYTE
# What a small file counts for in a job, since opening it takes time too.
_LEAST_BYTES = 8192
# These may need OCR, which takes so long that a job holds only one.
_SLOW_EXTENSIONS = extensions_of("pdf", "image")
# Results are taken in order, so that ids do not depend on timing. These limit the queue behind a slow job.
_WAITING_JOBS = 500
_WAITING_BYTES = 100 * MEGABYTE


@dataclass
class _Job:
    items: list[Item] = field(default_factory=list)
    finished: list[str] = field(default_factory=list)  # the files whose last item is in this job
    size: int = 0


def batches(
    sources: Iterable[Source], workers: int, scheduler: str | None, timeout_seconds: float
) -> Generator[Batch, None, None]:
    """Batches in the order of the sources."""
    jobs = _jobs(sources, remote=scheduler is not None)
    first = list(islice(jobs, 2))
    if scheduler is None and len(first) < 2 and all(reading.is_harmless(job.items) for job in first):
        # One job that cannot crash is not worth starting a process for.
        yield from (replace(extract(job.items), finished=job.finished) for job in first)
        return
    chosen = executors.cluster(scheduler, timeout_seconds) if scheduler else executors.local(workers)
    with chosen as executor:
        waiting: deque[tuple[_Job, Pending]] = deque()
        for job in chain(first, jobs):
            waiting.append((job, executor.submit(pickle.dumps(job.items))))
            # A full queue keeps the workers busy while the caller writes.
            while _is_full(waiting, executor.parallelism):
                yield _collect(executor, *waiting.popleft())
        while waiting:
            yield _collect(executor, *waiting.popleft())


def _is_full(waiting: deque[tuple[_Job, Pending]], parallelism: int) -> bool:
    is_large = len(waiting) >= _WAITING_JOBS or sum(job.size for job, _ in waiting) > _WAITING_BYTES
    return is_large and len(waiting) > parallelism


def _jobs(sources: Iterable[Source], remote: bool) -> Iterator[_Job]:
    job = _Job()
    for source in sources:
        for item in reading.cut_up(source):
            if job.size >= _JOB_BYTES or (job.items and _is_slow(job.items[-1])):
                yield job
                job = _Job()
            job.items.append(_with_content(item) if remote and isinstance(item, Piece) else item)
            job.size += _estimated_bytes(item)
        job.finished.append(source.file)
    if job.finished:
        yield job


def _is_slow(item: Item) -> bool:
    return isinstance(item, Piece) and item.source.extension in _SLOW_EXTENSIONS


def _estimated_bytes(item: Item) -> int:
    if isinstance(item, Piece):
        return max(item.size, _LEAST_BYTES)
    return 256 + (len(item.title) + len(item.text) if isinstance(item, Record) else 0)


def _with_content(piece: Piece) -> Piece | Skipped:
    """The piece with its bytes, since the machines of a cluster need not see our files."""
    try:
        return replace(piece, source=replace(piece.source, content=piece.source.read()))
    except Exception as error:
        return reading.explain(error, piece.source)


def _collect(executor: Executor, job: _Job, pending: Pending) -> Batch:
    """Wait for the job's batch. A piece that hangs its worker, or crashes it twice, is reported as damaged."""
    crashed_at: set[int | None] = set()
    while isinstance(reply := executor.result(pending), WorkerCrash):
        piece = None if reply.position is None else job.items[reply.position]
        if reply.position is not None and isinstance(piece, Piece):
            limit = piece.source.options.timeout_seconds
            timed_out = reply.status == watchdog.EXIT_STATUS and reply.seconds >= 0.9 * limit
            if timed_out:
                detail = f"its parser made no progress for {limit:g} seconds (add.timeout_seconds)"
                job.items[reply.position] = piece.source.skipped(Cause.DAMAGED, detail)
            elif reply.position in crashed_at:
                job.items[reply.position] = piece.source.skipped(Cause.DAMAGED, "it crashed its parser")
        elif None in crashed_at:
            raise DocmanError(
                f"A worker process ended twice with status {reply.status}, perhaps for lack of memory. "
                "What was added is kept. Lower add.workers and add again."
            )
        crashed_at.add(reply.position)
        pending = executor.submit(pickle.dumps(job.items))
    batch: Batch = pickle.loads(reply)
    return replace(batch, finished=job.finished)
