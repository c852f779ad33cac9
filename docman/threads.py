"""Sharing array work among the cores. NumPy and SciPy release the GIL."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 8  # more would wait for memory


def cores() -> int:
    # In a container, fewer cores may be allowed than the machine has.
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Map in order, holding only a few items at once."""
    workers, pending = min(_MOST_THREADS, cores()), iter(items)
    with ThreadPoolExecutor(workers) as pool:
        running = [pool.submit(work, item) for item in islice(pending, workers + 1)]
        while running:
            result = running.pop(0).result()
            running += [pool.submit(work, item) for item in islice(pending, 1)]
            yield result


def in_place_of_blas_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """For work with many dense products, so that the steps between them run side by side too."""
    with single_threaded_blas():
        return list(in_threads(work, items))


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Its threads wait by spinning, which takes the cores from ours."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, user_api="blas"):
        yield
