"""Sharing array work among the cores. NumPy and SciPy release the GIL."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Beyond this, memory bandwidth is the limit and more threads gain nothing.
_MAX_THREADS = 8
_blas_lock = threading.Lock()
_blas_limits: list[Any] = []  # one entry for each open block; only the first holds a limit


def cores() -> int:
    """The number of cores that this process may use. In a container that can be fewer than the machine has."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, in a thread pool. Unlike `Executor.map`, it takes items lazily, so few are in memory."""
    workers = min(_MAX_THREADS, cores())
    remaining = iter(items)
    with ThreadPoolExecutor(workers) as pool:
        futures = deque(pool.submit(work, item) for item in islice(remaining, workers + 1))
        while futures:
            result = futures.popleft().result()
            for item in islice(remaining, 1):
                futures.append(pool.submit(work, item))
            yield result


def in_place_of_blas_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`in_threads` for work with many dense matrix products.

    BLAS would parallelise the products alone. A thread for each item also covers the steps between them.
    """
    with single_threaded_blas():
        return list(in_threads(work, items))


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Limit BLAS to one thread. Its idle threads busy-wait, which takes the cores from docman's own and the browser's.

    Of blocks that overlap, the first sets the limit and the last lifts it.
    """
    with _blas_lock:
        _blas_limits.append(None if _blas_limits else thread_pools().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _blas_lock:
            if limit := _blas_limits.pop():
                limit.restore_original_limits()


def thread_pools() -> Any:
    """The BLAS and OpenMP libraries that are loaded, as threadpoolctl's controller."""
    return _controller(len(sys.modules))


@lru_cache(maxsize=1)
def _controller(modules_loaded: int) -> Any:
    """Finding the libraries takes milliseconds, and only an import can add one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
