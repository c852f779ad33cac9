"""Retrain and choose the next question while the reviewer reads, so that a large collection answers at once."""

import asyncio
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated

from fastapi import BackgroundTasks, Depends, Request
from fastapi.concurrency import run_in_threadpool

from docman import Collection, Question
from docman.errors import DocmanError, NotFoundError
from docman.web.notices import Step
from docman.web.recent import Recent

FROM_DOCUMENTS = 5000  # a smaller collection retrains quickly enough between an answer and the next question
_REVIEWERS_KEPT = 200
_SECONDS_TO_DRAW = 0.05  # a browser on the same computer needs the cores first


@dataclass(frozen=True)
class Card:
    """The question on a reviewer's screen."""

    question: Question
    after: Step | None  # the tab's last step when it was shown
    categories: tuple[str, ...]
    following: Question | None = None


class Lookahead:
    """Each reviewer's card in each task, such as a group's queue, and the question that is to follow it."""

    def __init__(self) -> None:
        self._cards: Recent[Card] = Recent(_REVIEWERS_KEPT)

    def ready(
        self, collection: Collection, task: Hashable, step: Step | None, categories: tuple[str, ...]
    ) -> Question | None:
        """What follows if the tab's last `step` answered the card; after a reload, the card again.

        None if the categories or that document have changed since, as a new name or an answer to a copy does.
        """
        card = self._cards.get(_key(collection, task))
        if card is None or step is None or card.categories != categories:
            return None
        if step == card.after:
            question: Question | None = card.question
        else:
            question = card.following if step.document == card.question.id else None
        return question if question and _is_unchanged(collection, question) else None

    def prepare(
        self, collection: Collection, task: Hashable, card: Card, choose: Callable[[], Question | None]
    ) -> None:
        """Call once the card has been sent. `choose` gives the question that is to follow it."""
        key = self._cards.put(card, _key(collection, task))
        following = choose()
        if following and following.id != card.question.id and self._cards.get(key) is card:
            self._cards.put(replace(card, following=following), key)


def _key(collection: Collection, task: Hashable) -> str:
    return repr((collection.who, task))


def _is_unchanged(collection: Collection, question: Question) -> bool:
    """A caption holds a document's labels too."""
    try:
        return collection.captions([question.id], guesses=False) == [question.caption]
    except NotFoundError:
        return False


async def _lookahead(request: Request) -> Lookahead:
    lookahead: Lookahead = request.app.state.lookahead
    return lookahead


async def _later(tasks: BackgroundTasks) -> Callable[..., None]:
    async def run(work: Callable[..., None], *arguments: object) -> None:
        await asyncio.sleep(_SECONDS_TO_DRAW)
        # The document or category may be gone by now. The next request says so, if that matters.
        with suppress(DocmanError):
            await run_in_threadpool(work, *arguments)

    return lambda *call: tasks.add_task(run, *call)


LookingAhead = Annotated[Lookahead, Depends(_lookahead)]
Later = Annotated[Callable[..., None], Depends(_later)]  # runs a function once the page has been sent
