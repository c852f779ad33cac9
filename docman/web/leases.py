"""Keeps two reviewers from being asked about the same document."""

import time
from collections.abc import Callable, Hashable
from threading import Lock
from typing import Annotated, NamedTuple

from fastapi import Depends, Request

from docman import Question

_LEASE_SECONDS = 300


class _Lease(NamedTuple):
    id: str
    since: float


class ReviewLeases:
    """Which document each reviewer has open in each task, which is a group's queue or a session."""

    def __init__(self) -> None:
        self._leases: dict[Hashable, dict[str, _Lease]] = {}
        self._locks: dict[Hashable, Lock] = {}

    def take(self, task: Hashable, who: str, ask: Callable[[set[str]], Question | None]) -> Question | None:
        """Call `ask` with the ids that others have open, and lease the document that it chooses."""
        with self._locks.setdefault(task, Lock()):
            leases, now = self._leases.setdefault(task, {}), time.monotonic()
            leases.pop(who, None)
            question = ask({lease.id for lease in leases.values() if now - lease.since < _LEASE_SECONDS})
            if question:
                leases[who] = _Lease(question.id, now)
            return question


async def _leases(request: Request) -> ReviewLeases:
    leases: ReviewLeases = request.app.state.leases
    return leases


Leases = Annotated[ReviewLeases, Depends(_leases)]
