"""Say in a note on the document which value docman means, and why."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from docman.hosts import Host, HostRefusal, HostWithNotes
from docman.store import hosts
from docman.sync import advice
from docman.sync.taxonomy import Taxonomy
from docman.types.mirror import Mark, Mirror
from docman.workspace import Workspace

MOST_A_ROUND = 50  # each note takes its own requests, so a full inbox is worked off over several rounds
_UNKNOWN = "?"  # the gist of a note whose writing may have been cut off


class _Remark(NamedTuple):
    gist: str
    field: str
    category: int | None = None  # the one to give reasons for


class NoteWriter:
    """A note is rewritten only when its gist changes, and not whenever the reasons shift."""

    def __init__(self, workspace: Workspace, host: Host, taxonomy: Taxonomy, notes: list[str]) -> None:
        self.workspace, self.host, self.taxonomy, self.notes = workspace, host, taxonomy, notes
        self.ledgers = {
            field: workspace.ledger(known.group.name) for field, known in taxonomy.catalogues.items()
        }
        with workspace.database.read() as db:  # read anew, since this round may have created one
            self.review_tags = [link for link in hosts.links(db).values() if link.reviews]

    def renew(self, mirrors: Mapping[int, Mirror], arrived: Collection[int]) -> None:
        """Bring the notes up to date, newest document first. `arrived` are new since the last sync."""
        of_interest = [
            mirror
            for key, mirror in sorted(mirrors.items(), reverse=True)
            if mirror.inbox or mirror.note or key in arrived or Mark.REVIEW in mirror.marks.values()
        ]
        if not of_interest or not isinstance(self.host, HostWithNotes):
            return
        remarks: dict[int, list[_Remark]] = {mirror.document: [] for mirror in of_interest}
        for field, ledger in self.ledgers.items():
            strangers, guesses = set(), {}
            if ledger.group.exclusive and ledger.decisions:
                strangers = advice.strangers(self.workspace, ledger)
                guesses = dict(advice.suggestions(self.workspace, ledger, remarks))
            for mirror in of_interest:
                key = mirror.document
                remarks[key] += self._remarks(mirror, field, guesses.get(key), is_stranger=key in strangers)
        gists = {key: "\n".join(remark.gist for remark in found) for key, found in remarks.items()}
        for mirror in [one for one in of_interest if gists[one.document] != one.note][:MOST_A_ROUND]:
            text = "\n\n".join(self._with_reasons(mirror, remark) for remark in remarks[mirror.document])
            if not self._set(mirror, gists[mirror.document], text):
                return

    def remove_all(self, mirrors: Mapping[int, Mirror]) -> None:
        for mirror in mirrors.values():
            if mirror.note and not self._set(mirror, "", ""):
                return

    def _remarks(
        self, mirror: Mirror, field: str, guess: int | None, *, is_stranger: bool
    ) -> Iterator[_Remark]:
        names, noun = self.ledgers[field].catalogue.names, field.replace("_", " ")
        exclusive = self.taxonomy.is_exclusive(field)
        shown = {
            self.taxonomy.synced[key]: mirror.marks[key]
            for key in sorted(mirror.present(field))
            if key in self.taxonomy.synced
        }
        asking = (link for link in self.review_tags if mirror.marks.get(link.key) is Mark.REVIEW)
        review_tag = next((link for link in asking if link.reviews == field), None)
        if is_stranger and not shown:
            yield _Remark(f"New {noun}? This is unlike the documents of every {noun} so far.", field)
        if review_tag:
            meant = next(iter(shown), guess) if exclusive else mirror.asked_tag
            question = f"Is the {noun} {{}}?" if exclusive else "Should this have the tag {}?"
            question = question.format(names[meant]) if meant in names else f"Which {noun} is this?"
            how = f'Set what is right, then take "{review_tag.name}" off.'
            yield _Remark(f"{question} {how}", field, meant if meant in names else None)
        elif mirror.inbox:
            for category, mark in shown.items():
                if mark in (Mark.SUGGESTED, Mark.FILED):
                    yield _Remark(
                        f"Suggested {noun if exclusive else 'tag'}: {names[category]}.", field, category
                    )
            if shown and guess is not None and guess not in shown:
                yield _Remark(f"The {noun} was left as it is, but looks like {names[guess]}.", field, guess)

    def _with_reasons(self, mirror: Mirror, remark: _Remark) -> str:
        if remark.category is None:
            return remark.gist
        reasons = advice.why(self.workspace, self.ledgers[remark.field], mirror.document, remark.category)
        return f"{remark.gist} {reasons}".strip()

    def _set(self, mirror: Mirror, gist: str, text: str) -> bool:
        """Returns whether the host allows notes."""
        if not isinstance(self.host, HostWithNotes):
            return False
        before = mirror.note
        self._remember(mirror, _UNKNOWN)
        try:
            self.host.set_note(mirror.host_id, text or None)
        except HostRefusal as refusal:
            self._remember(mirror, before)
            self.notes.append(f"docman's notes on documents are left as they are: {refusal}")
            return False
        self._remember(mirror, gist)
        return True

    def _remember(self, mirror: Mirror, gist: str) -> None:
        mirror.note = gist
        with self.workspace.database.write() as db:
            hosts.save_mirrors(db, [mirror])
