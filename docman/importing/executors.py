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
from docman.importing.worker import WorkerCrash, Workers, run_on_cluster
from docman.threads import cores

Pending = Future[bytes | WorkerCrash]

_CONNECT_SECONDS = 10
_ADDRESS = re.compile(r"((tcp|tls)://)?[^/\s]+:\d{1,5}")


@dataclass(frozen=True)
class Executor:
    submit: Callable[[bytes], Pending]
    width: int
    result: Callable[[Pending], bytes | WorkerCrash] = Future.result


@contextmanager
def local(workers: int) -> Iterator[Executor]:
    """No process starts before there is a job for it."""
    width = workers or cores()
    processes, threads = Workers(), ThreadPoolExecutor(width)
    try:
        yield Executor(lambda job: threads.submit(processes.run, job), width)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        processes.close()


@contextmanager
def cluster(address: str, patience: float) -> Iterator[Executor]:
    """Dask runs a job again when its worker dies. `patience` is how long it may be without any worker."""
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
        staffed = time.monotonic()
        try:
            while not wait([pending], timeout=1).done:
                if client.nthreads():
                    staffed = time.monotonic()
                elif time.monotonic() - staffed > patience:
                    raise TimeoutError("it has no workers")
            return pending.result()
        except Exception as error:
            advice = "What was added is kept. Check that its workers run and have docman, then add again."
            raise DocmanError(f"The Dask cluster at {address} failed: {error!r}. {advice}") from error

    with client:
        tasks = client.get_executor(pure=False)
        try:
            yield Executor(
                partial(tasks.submit, run_on_cluster), max(sum(client.nthreads().values()), 2), result
            )
        finally:
            tasks.shutdown(wait=False)
