"""Where jobs run: in processes on this machine, or on a Dask cluster."""

import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib import import_module

from docman.errors import DocmanError, InputError
from docman.importing.worker import WorkerCrash, WorkerPool, run_on_cluster
from docman.threads import cores

Pending = Future[bytes | WorkerCrash]

_CONNECT_SECONDS = 10
_ADDRESS = re.compile(r"((tcp|tls)://)?[^/\s]+:\d{1,5}")


@dataclass(frozen=True)
class Executor:
    """Jobs go in and batches come out as pickles. `parallelism` is the number of jobs that run at once."""

    submit: Callable[[bytes], Pending]
    parallelism: int
    result: Callable[[Pending], bytes | WorkerCrash] = Future.result


@contextmanager
def local(workers: int) -> Iterator[Executor]:
    """Run jobs in `workers` processes, or one a core if that is 0. A process starts when first needed."""
    parallelism = workers or cores()
    processes = WorkerPool()
    threads = ThreadPoolExecutor(parallelism)  # each waits on the pipe of one process
    try:
        yield Executor(lambda job: threads.submit(processes.run, job), parallelism)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        processes.close()


@contextmanager
def cluster(address: str, timeout_seconds: float) -> Iterator[Executor]:
    """Run jobs on Dask, which repeats a job whose worker dies. Fail after `timeout_seconds` without workers."""
    if not _ADDRESS.fullmatch(address):
        raise InputError(f"{address!r} is not the address of a scheduler. Write it as tcp://HOST:PORT.")
    try:
        distributed = import_module("distributed")
    except ImportError:
        raise InputError("--scheduler needs Dask. Install docman with its extra: docman[dask].") from None
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address} ({error}). Check the address.") from None

    def result(pending: Pending) -> bytes | WorkerCrash:
        last_had_workers = time.monotonic()
        try:
            while not wait([pending], timeout=1).done:
                if client.nthreads():
                    last_had_workers = time.monotonic()
                elif time.monotonic() - last_had_workers > timeout_seconds:
                    raise TimeoutError("it has no workers")
            return pending.result()
        except Exception as error:
            advice = "What was added is kept. Check that its workers run and have docman, then add again."
            raise DocmanError(f"The Dask cluster at {address} failed: {error!r}. {advice}") from error

    with client:
        tasks = client.get_executor(pure=False)
        try:
            parallelism = max(sum(client.nthreads().values()), 2)
            yield Executor(partial(tasks.submit, run_on_cluster), parallelism, result)
        finally:
            tasks.shutdown(wait=False)
