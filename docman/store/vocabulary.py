"""The words of the collection, each with its id and its stem."""

import json
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, bindparam, delete, func, select, update

from docman.store.schema import words
from docman.store.sql import among, as_list, fetch, insert_rows
from docman.text import GAP, Encoded, Tokens
from docman.text.languages import stems

_BY_STEM = "SELECT stem, id, word FROM words WHERE stem IN (SELECT value FROM json_each(?))"
_LOOK_UP = "SELECT group_concat(coalesce((SELECT id FROM words WHERE word = value), 0)) FROM json_each(?)"


def ids_of(db: Connection, spellings: Sequence[str]) -> NDArray[np.int32]:
    """Each word's id, or GAP if the collection lacks it."""
    joined_ids = db.exec_driver_sql(_LOOK_UP, (as_list(spellings),)).scalar()
    return np.fromstring(joined_ids or "", np.int32, sep=",")


def learn(db: Connection, encoded: Encoded, language: str) -> Tokens:
    """Add the words that are new, and translate the tokens from `encoded`'s own numbering to stored ids."""
    ids = ids_of(db, encoded.words)
    unknown = np.flatnonzero(ids == GAP)[1:]  # the first of `encoded.words` is the gap itself
    # The sequence, unlike the largest id, also covers erased words, which the cache may still know.
    last_id = db.exec_driver_sql("SELECT seq FROM sqlite_sequence WHERE name = 'words'").scalar() or GAP
    ids[unknown] = np.arange(last_id + 1, last_id + 1 + len(unknown))
    new_words = [encoded.words[position] for position in unknown.tolist()]
    rows = zip(ids[unknown].tolist(), new_words, stems(new_words, language), strict=True)
    insert_rows(db, words, "id word stem", list(rows))
    return ids[encoded.tokens]


def everything(db: Connection) -> tuple[Sequence[int], Sequence[str], Sequence[str]]:
    """All ids in ascending order, their words and their stems."""
    ordered = select(words).order_by(words.c.id).subquery()
    # One JSON array for each column is many times faster than a row for each word.
    arrays = db.execute(select(*map(func.json_group_array, ordered.c))).one()
    ids, spellings, word_stems = map(json.loads, arrays)
    return ids, spellings, word_stems


def spell(db: Connection, ids: Iterable[int]) -> dict[int, str]:
    """The word of each id."""
    query = select(words.c.id, words.c.word).where(words.c.id.in_(among(ids)))
    return {id: word for id, word in db.execute(query)}


def forms(db: Connection, spellings: Sequence[str], language: str) -> list[dict[int, str]]:
    """The inflected forms of each case-folded word: the collection's words with the same stem, by id."""
    wanted = stems(spellings, language)
    by_stem: dict[str, dict[int, str]] = {stem: {} for stem in wanted}
    for stem, id, word in fetch(db, _BY_STEM, as_list(by_stem)):
        by_stem[stem][id] = word
    return [by_stem[stem] for stem in wanted]


def like(db: Connection, pattern: str) -> dict[int, str]:
    """The words that fit a pattern of word characters, `*` and `?`."""
    query = select(words.c.id, words.c.word).where(words.c.word.op("GLOB")(pattern))
    return {id: word for id, word in db.execute(query)}


def as_lines(db: Connection) -> str:
    """All words, with a line break on both sides of each."""
    joined = db.execute(select(func.group_concat(words.c.word, "\n"))).scalar()
    return f"\n{joined or ''}\n"


def has_word_between(db: Connection, low: str, high: str) -> bool:
    return db.execute(select(words.c.id).where(words.c.word.between(low, high)).limit(1)).first() is not None


def restem(db: Connection, language: str) -> None:
    """Replace the stems with those of another language. Words keep their ids."""
    ids, spellings, old_stems = everything(db)
    changes = [
        {"word_id": id, "stem": stem}
        for id, old_stem, stem in zip(ids, old_stems, stems(spellings, language), strict=True)
        if stem != old_stem
    ]
    if changes:
        db.execute(update(words).where(words.c.id == bindparam("word_id")), changes)


def erase(db: Connection, ids: Iterable[int]) -> None:
    db.execute(delete(words).where(words.c.id.in_(among(ids))))
