"""The words of the collection, each with its id and its stem."""

import json
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, bindparam, delete, func, select, update

from docman.store.schema import words
from docman.store.sql import among, as_list, insert_rows, listed
from docman.text import GAP, Encoded, Tokens
from docman.text.languages import stems

_BY_STEM = select(words.c.stem, words.c.id, words.c.word).where(words.c.stem.in_(listed("stems")))
_LOOK_UP = "SELECT group_concat(coalesce((SELECT id FROM words WHERE word = value), 0)) FROM json_each(?)"


def ids_of(db: Connection, found: Sequence[str]) -> NDArray[np.int32]:
    """Each word's id, or GAP if the collection lacks it."""
    return np.fromstring(db.exec_driver_sql(_LOOK_UP, (as_list(found),)).scalar() or "", np.int32, sep=",")


def learn(db: Connection, encoded: Encoded, language: str) -> Tokens:
    """The token sequence in this vocabulary's ids, adding the words that are new."""
    ids = ids_of(db, encoded.words)
    missing = np.flatnonzero(ids == GAP)[1:]  # the first is the gap itself
    last = db.exec_driver_sql("SELECT seq FROM sqlite_sequence WHERE name = 'words'").scalar() or GAP
    ids[missing] = np.arange(last + 1, last + 1 + len(missing))
    new = [encoded.words[at] for at in missing.tolist()]
    insert_rows(
        db, words, "id word stem", list(zip(ids[missing].tolist(), new, stems(new, language), strict=True))
    )
    return ids[encoded.tokens]


def everything(db: Connection) -> tuple[Sequence[int], Sequence[str], Sequence[str]]:
    """All ids in ascending order, their words and their stems."""
    ordered = select(words).order_by(words.c.id).subquery()
    ids, spelled, stemmed = map(json.loads, db.execute(select(*map(func.json_group_array, ordered.c))).one())
    return ids, spelled, stemmed


def spell(db: Connection, ids: Iterable[int]) -> dict[int, str]:
    query = select(words.c.id, words.c.word).where(words.c.id.in_(among(ids)))
    return {id: word for id, word in db.execute(query)}


def forms(db: Connection, found: Sequence[str], language: str) -> list[dict[int, str]]:
    """For each folded word, the collection's words that have its stem, by id."""
    wanted = stems(found, language)
    by_stem: dict[str, dict[int, str]] = {stem: {} for stem in wanted}
    for stem, id, word in db.execute(_BY_STEM, {"stems": as_list(by_stem)}):
        by_stem[stem][id] = word
    return [by_stem[stem] for stem in wanted]


def like(db: Connection, pattern: str) -> dict[int, str]:
    """The words that fit a pattern of word characters, `*` and `?`."""
    query = select(words.c.id, words.c.word).where(words.c.word.op("GLOB")(pattern))
    return {id: word for id, word in db.execute(query)}


def restem(db: Connection, language: str) -> None:
    ids, spelled, old = everything(db)
    changes = [
        {"word_id": id, "stem": stem}
        for id, before, stem in zip(ids, old, stems(spelled, language), strict=True)
        if stem != before
    ]
    if changes:
        db.execute(update(words).where(words.c.id == bindparam("word_id")), changes)


def erase(db: Connection, ids: Iterable[int]) -> None:
    db.execute(delete(words).where(words.c.id.in_(among(ids))))
