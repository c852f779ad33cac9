"""A running server answers rightly while another process adds documents and spoils its cache."""

import os
import shutil

import pytest
from keeping.processes import Child
from keeping.states import LONG
from samples import SUBJECTS

import docman

ROUNDS = 100 if LONG else 6


def keep_adding(folder):
    with docman.open(folder) as collection:
        for number in range(ROUNDS):
            collection.add([docman.Document(f"new-{number}", text=f"zebra {number} {SUBJECTS['space']}")])
            if number % 3:
                collection.predictions()
            else:
                shutil.rmtree(collection.folder / "cache", ignore_errors=True)


@pytest.mark.skipif(os.name != "posix", reason="Windows lets nobody delete a mapped file")
def test_every_answer_is_of_some_moment_and_none_is_older_than_the_last(taught, client):
    def items(path, **query):
        response = client.get(f"/api/{path}", params={"limit": 500, **query})
        assert response.status_code == 200, response.text
        return response.json()["items"]

    def newcomers():
        yield [hit["id"] for hit in items("search", q="zebra")]
        yield [hit["id"] for hit in items("similar", id="space-0")]
        yield [one["id"] for one in items("predictions", category="space")]

    def check_answers(seen):
        for ids in newcomers():
            numbers = sorted(int(id.removeprefix("new-")) for id in ids if id.startswith("new-"))
            assert numbers == list(range(len(numbers))) and len(numbers) >= seen
            seen = len(numbers)
        return seen

    seen, adding = check_answers(0), Child(keep_adding, taught.folder)
    while adding.process.is_alive():
        seen = check_answers(seen)
    adding.result()
    check_answers(ROUNDS)
    for path in (taught.folder / "cache").rglob("*.*"):
        os.truncate(path, 0)
    check_answers(ROUNDS)
