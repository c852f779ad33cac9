"""Finds the same paper in the exports of two databases: by its DOI, or by its title, year and authors."""

import re
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from docman.importing.identity.rules import Verdict
from docman.store import Connection, documents, identity_questions, inheritance, joins, sources
from docman.store.sources import Reference
from docman.text import words

_DOI = re.compile(r"10\.\d{4,}/\S*[^\s.,;]")
_YEAR = re.compile(r"\d{4}")
_MARKUP = re.compile(r"</?[a-z]{1,4}>", re.IGNORECASE)  # such as <i> and <sub>, which some databases keep
_MIN_TITLE_WORDS = 3  # one author may write "Editorial" or "Book review" many times a year
_MIN_SHARED_WORDS = 0.7  # of the shorter title or abstract
_MAX_COMPARED = 5  # of the papers that share a DOI or title and are not the same; this keeps the cost linear


class Duplicates(NamedTuple):
    same: dict[int, int]  # for the key of a paper, that of the one to join it into
    unsure: list[tuple[int, int]]


def is_paper(metadata: Mapping[str, Any]) -> bool:
    return "doi" in metadata or ("year" in metadata and "authors" in metadata)


@dataclass
class _Paper:
    reference: Reference
    text: str = ""

    @cached_property
    def doi(self) -> str:
        found = _DOI.search(str(self.reference.doi or "").lower())
        return found[0] if found else ""

    @cached_property
    def title(self) -> list[str]:
        return words(_MARKUP.sub("", self.reference.title))

    @cached_property
    def title_and_year(self) -> tuple[str, str] | None:
        year = _YEAR.search(str(self.reference.year or ""))
        # Without spaces, since databases disagree on hyphens.
        return ("".join(self.title), year[0]) if year and self.title else None

    @cached_property
    def names(self) -> set[str]:
        """The authors' names. Databases agree on little else: not on initials, order or separators."""
        return {word for word in words(str(self.reference.authors or "")) if len(word) > 1} - {
            "and",
            "et",
            "al",
        }

    @property
    def keys(self) -> list[Hashable]:
        return [key for key in (self.doi, self.title_and_year) if key]


def duplicates(db: Connection) -> Duplicates:
    """The papers of the collection that are another one again, except those that a person has split."""
    papers = _sharing_a_key([_Paper(reference) for reference in sources.references(db)])
    for key, document in documents.whole(db, papers).items():
        papers[key].text = document.text
    apart = _kept_apart(db)
    decisions = inheritance.standing_labels(db, papers)
    found = Duplicates({}, [])
    groups: dict[int, list[_Paper]] = {}  # by the key of their first paper
    firsts: defaultdict[Hashable, list[_Paper]] = defaultdict(list)  # by DOI, and by title and year
    for key, paper in papers.items():
        doubts = []
        for first in (one for shared in paper.keys for one in firsts[shared][:_MAX_COMPARED]):
            first_key = first.reference.key
            group = groups[first_key]
            if key in apart and any(one.reference.key in apart[key] for one in group):
                continue
            in_one_file = any(one.reference.file_id == paper.reference.file_id for one in group)
            # The fullest text stands for the group, and is kept last in it.
            verdict = _compare(group[-1], paper, in_one_file)
            if verdict and key in decisions and decisions.get(first_key, decisions[key]) != decisions[key]:
                verdict = Verdict.RESEMBLES  # joining them would overrule one of two decisions
            if verdict is Verdict.SAME:
                group.insert(len(group) if _is_fuller(paper, group[-1]) else -1, paper)
                if key in decisions:
                    decisions[first_key] = decisions[key]
                break
            if verdict:
                doubts.append(first_key)
        else:
            groups[key] = [paper]
            for shared in paper.keys:
                firsts[shared].append(paper)
            found.unsure.extend((first_key, key) for first_key in doubts[:1])
    found.same.update(
        (other.reference.key, group[-1].reference.key) for group in groups.values() for other in group[:-1]
    )
    return found


def _sharing_a_key(papers: Sequence[_Paper]) -> dict[int, _Paper]:
    by_key = defaultdict(list)
    for paper in papers:
        for key in paper.keys:
            by_key[key].append(paper.reference.key)
    sharing = {key for keys in by_key.values() if len(keys) > 1 for key in keys}
    return {paper.reference.key: paper for paper in papers if paper.reference.key in sharing}


def _kept_apart(db: Connection) -> dict[int, set[int]]:
    """For each document, those that a person has said it is not."""
    joined_into = joins.targets(db)
    apart = defaultdict(set)
    for pair in identity_questions.different(db):
        one, other = (joined_into.get(key, key) for key in pair)
        apart[one].add(other)
        apart[other].add(one)
    return dict(apart)


def _compare(first: _Paper, second: _Paper, in_one_file: bool) -> Verdict | None:
    """Whether two papers that share a DOI, or a title and year, are the same. None if they surely are not."""
    has_both_texts = bool(first.text and second.text)
    texts_agree = not has_both_texts or _mostly_shared(words(first.text), words(second.text))
    if first.doi and second.doi:
        titles_agree = _mostly_shared(first.title, second.title)
        if first.doi != second.doi:
            return None
        if in_one_file:
            # A table may have a row for each section of a paper. Exact copies share their answers as it is.
            is_copy = (first.reference.title, first.text) == (second.reference.title, second.text)
            return Verdict.SAME if first.title == second.title and texts_agree and not is_copy else None
        # The abstracts of one conference may share a DOI, and a title may be translated.
        if titles_agree or (has_both_texts and texts_agree):
            return Verdict.SAME
        return None if has_both_texts else Verdict.RESEMBLES
    if (
        in_one_file
        or not first.names & second.names
        or _differ(first.reference.volume, second.reference.volume)
    ):
        return None
    is_sure = len(first.title) >= _MIN_TITLE_WORDS and texts_agree and not _have_own_figures(first, second)
    return Verdict.SAME if is_sure else Verdict.RESEMBLES


def _mostly_shared(one: Sequence[str], other: Sequence[str]) -> bool:
    """By the overlap coefficient, since one database cuts an abstract short and another adds a notice."""
    shorter = min(len(set(one)), len(set(other)))
    return len(set(one) & set(other)) >= _MIN_SHARED_WORDS * shorter


def _have_own_figures(first: _Paper, second: _Paper) -> bool:
    """As the reports for two months have, under one title and by one author."""
    one, other = (set(re.findall(r"\d+", paper.text)) for paper in (first, second))
    return bool(one - other and other - one)


def _differ(one: object, other: object) -> bool:
    return bool(one and other) and str(one) != str(other)


def _is_fuller(paper: _Paper, other: _Paper) -> bool:
    """The earlier paper is the one that is shown, unless it lacks most of the abstract."""
    return len(paper.text) > 2 * len(other.text)
