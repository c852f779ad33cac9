"""Bulk work makes many objects and next to no cycles, so looking for garbage often only slows it."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_LARGE_BLOCK = 31 << 20


@contextmanager
def rarely_collected() -> Iterator[None]:
    """Of blocks that overlap, only the first changes the program's setting, and it puts that back."""
    _keep_freed_memory()
    usual = gc.get_threshold()[0]
    if not 0 < usual < _OBJECTS_BETWEEN_COLLECTIONS:
        yield
        return
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(usual)


@cache
def _keep_freed_memory() -> None:
    """Once glibc has freed so large a block, it reuses the memory of smaller ones instead of faulting it in anew."""
    bytes(_LARGE_BLOCK)
