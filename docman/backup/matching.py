"""Finds a dump's documents in a collection, by the rules of identity. Their ids play no part.

A dump holds no text, so an edit cannot be told from another document in the same position. Then the
labels wait on a document without text, and a person is asked.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence

from docman.importing.identity.folders import Steps, differing_starts
from docman.importing.identity.rules import Pair, Pairing, Place, Verdict, Version
from docman.store import Connection, document_writes, identity_questions, inheritance, sources
from docman.store.document_writes import Entry
from docman.store.dump.records import Document, Dump
from docman.text.content import text_hash
from docman.types import documents

_MOST_MOVES = 20  # how many moved folders are looked for
_SEPARATOR = re.compile(r"[/\\]")


def comparable(here: Sequence[Document], dumped: Sequence[Document]) -> list[Document]:
    """The collection's documents, hashed as the dump's are. A dump of version 1 has no contexts in its hashes."""
    if any(text_hash(one.content_hash) != one.content_hash for one in dumped):
        return list(here)
    return [one._replace(content_hash=text_hash(one.content_hash)) for one in here]


def match(db: Connection, dump: Dump, here: Sequence[Document]) -> dict[int, int]:
    """The key of each dumped document that is in the collection, or that a person is now asked about."""
    action_times = _action_times(dump)
    dumped = {one.number: one for one in dump.document}
    keys = {}
    for old, new, verdict in _pairs(db, dump.document, here, set(action_times)):
        times = action_times.get(old.number, set())
        # A document that has been through the same actions is the one that was dumped, whatever its text now.
        if verdict is Verdict.SAME or (times and times & inheritance.action_times(db, new.number)):
            keys[old.number] = new.number
        elif times:
            keys[old.number] = _add_without_text(db, dumped[old.number])
            identity_questions.ask(db, [(keys[old.number], new.number)], "replaced")
    return keys


def _action_times(dump: Dump) -> dict[int, set[str]]:
    """When each dumped document was decided on."""
    time_of = {action.number: action.at for action in dump.action}
    times = defaultdict(set)
    for records in (dump.label, dump.acceptance, dump.note):
        for record in records:
            times[record.document].add(time_of[record.action])
    return dict(times)


def _add_without_text(db: Connection, dumped: Document) -> int:
    entry = Entry(documents.Document(dumped.own_id, source=dumped.source), dumped.content_hash, None)
    return document_writes.add_without_content(db, [entry])[0]


def _pairs(
    db: Connection, dumped: Sequence[Document], here: Sequence[Document], decided: set[int]
) -> list[Pair]:
    moved = _moved_sources(dumped, here)
    dumped = [one._replace(source=moved.get(one.source, one.source)) for one in dumped]
    records = {stored.key: stored for stored in sources.by_keys(db, (one.number for one in here))}
    from_files = {one.source for one in here if one.number in records}
    whole_files = {one.source for one in here if one.number in records and records[one.number].mark is None}
    trusted = _with_lasting_ids(dumped, here) - from_files

    def version(one: Document) -> Version:
        mark = None if one.source in whole_files else one.own_id or ""
        lasting_id = (one.source in trusted and one.own_id) or ""
        title = one.title_hash or ""
        return Version(
            one.number, one.source, mark, one.content_hash, lasting_id, title, gone=one.slot is None
        )

    places: defaultdict[Hashable, Place] = defaultdict(Place)
    for one in dumped:
        places[one.source].titles[one.title_hash or ""] += 1
    # Present documents pair with present ones first, so that a removed copy takes no label.
    old, new = (sorted(map(version, side), key=lambda one: one.gone) for side in (dumped, here))
    pairing = Pairing(old, new, places)
    pairs = [
        pair
        for pair in pairing.by_all_rules()
        # A program's ids that most of its documents do not bear out are another collection's.
        if pair.verdict is Verdict.SAME or pair.new.place in from_files
    ]
    return _with_decided_copies(
        pairs, [one for one in pairing.old.values() if one.number in decided], decided
    )


def _with_lasting_ids(dumped: Sequence[Document], here: Sequence[Document]) -> set[str]:
    """The sources in which most ids that both sides have name a document with the same content."""
    by_id = {(one.source, one.own_id): one for one in here if one.own_id}
    votes: Counter[str] = Counter()
    for old in dumped:
        if new := by_id.get((old.source, old.own_id or "")):
            votes[old.source] += 1 if old.content_hash == new.content_hash else -1
    return {source for source, vote in votes.items() if vote > 0}


def _with_decided_copies(pairs: list[Pair], unpaired: Sequence[Version], decided: set[int]) -> list[Pair]:
    """Exact copies share their answers, so a decided one that is not here takes the place of an undecided one."""
    waiting = {one.content_hash: one for one in unpaired}
    return [
        pair._replace(old=waiting.pop(pair.old.content_hash, pair.old))
        if pair.old.number not in decided
        else pair
        for pair in pairs
    ]


def _moved_sources(dumped: Sequence[Document], here: Sequence[Document]) -> dict[str, str]:
    """The new path of each source whose folder has moved. Unchanged files show where a folder went."""
    old_sources = {one.source for one in dumped}
    new_sources = {one.source for one in here}
    gone = old_sources - new_sources
    arrived = {_steps(source): source for source in new_sources - old_sources}

    was_in = _source_by_content(dumped, gone)
    is_in = _source_by_content(here, new_sources - old_sources)
    moved_files = {(was_in[content], is_in[content]) for content in was_in.keys() & is_in.keys()}
    moved_folders = Counter(differing_starts(_steps(old), _steps(new)) for old, new in sorted(moved_files))

    moved: dict[str, str] = {}
    for (old_folder, new_folder), _ in moved_folders.most_common(_MOST_MOVES):
        for source in gone - moved.keys():
            steps = _steps(source)
            folder, rest = steps[: len(old_folder)], steps[len(old_folder) :]
            if folder == old_folder and new_folder + rest in arrived:
                moved[source] = arrived.pop(new_folder + rest)
    return moved


def _source_by_content(side: Sequence[Document], among: set[str]) -> Mapping[str, str]:
    """The source of each content that occurs only once in these sources."""
    chosen = [one for one in side if one.source in among]
    counts = Counter(one.content_hash for one in chosen)
    return {one.content_hash: one.source for one in chosen if counts[one.content_hash] == 1}


def _steps(source: str) -> Steps:
    return tuple(_SEPARATOR.split(source))
