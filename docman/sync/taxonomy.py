"""The host's categories, tied by id to the collection's, through renames and deletions on either side."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from docman.hosts import FieldKind, Host, HostCategory, HostRefusal
from docman.labels import category_editing, copies
from docman.store import Connection, categories, documents, history, hosts, labels
from docman.store.categories import LONGEST_NAME, Catalogue
from docman.store.labels import Change
from docman.types.hosts import HostConnection
from docman.types.mirror import HostKey, Link, Mark


@dataclass(frozen=True)
class Listing:
    """The host's categories as just read. A field that the token may not read is missing from `fields`."""

    kinds: Mapping[str, FieldKind]
    fields: frozenset[str]
    categories: Mapping[HostKey, HostCategory]
    review_field: str | None


@dataclass(frozen=True)
class Taxonomy:
    """Translates between the host's categories and the collection's, for one round."""

    listing: Listing
    links: dict[HostKey, Link]
    catalogues: dict[str, Catalogue]
    """The collection's categories for each field that is synced."""
    synced: dict[HostKey, int]
    """The categories that are learned and written, and what each is in the collection."""
    learn_from_inbox: bool
    review_prefix: str

    @cached_property
    def deleted(self) -> set[HostKey]:
        return {key for key, link in self.links.items() if link.deleted}

    def is_exclusive(self, field: str) -> bool:
        return self.listing.kinds[field] == "exclusive"

    def name(self, key: HostKey) -> str:
        known = self.listing.categories.get(key) or self.links.get(key)
        return known.name if known else f"a hidden value (id {key.id})"

    def ancestors(self, key: HostKey) -> list[HostKey]:
        """The parents of a nested tag, nearest first."""
        found: list[HostKey] = []
        while (category := self.listing.categories.get(key)) and category.parent is not None:
            key = HostKey(key.field, category.parent)
            if key in found:
                break
            found.append(key)
        return found

    def reviewed_by(self, key: HostKey) -> str | None:
        """The field that this review tag asks about, or None if it is no review tag."""
        link = self.links.get(key)
        # Deleting the tag takes it off every document, and that must not count as answers.
        if link is None or key not in self.listing.categories:
            return None
        return link.reviews if link.reviews in self.catalogues else None

    def review_name(self, field: str) -> str:
        return review_name(self.review_prefix, field)

    def review_key(self, field: str) -> HostKey | None:
        """None if there can be no review tag: the host has no tags, or a person deleted this one."""
        if self.listing.review_field is None:
            return None
        linked = [key for key, link in self.links.items() if link.reviews == field]
        return self._first_listed(linked) if linked else HostKey(self.listing.review_field, None)

    def key_of(self, field: str, category: int, owner: str | None = None) -> HostKey | None:
        """What to write for a category. None if it is ignored, hidden, or was deleted in the host.

        A category that the host never had gets a key without an id, to be created there.
        Of several users' categories of one name, a document gets its `owner`'s, else one that has no owner.
        """
        linked = self._linked.get(category, [])
        if not linked:
            return HostKey(field, None)
        namesakes = [key for key in linked if key in self.synced and self.links[key].category == category]
        if len(namesakes) > 1:
            owners = {key: self.listing.categories[key].owner for key in namesakes}
            owned = [key for key in namesakes if owners[key] == owner]
            ownerless = [key for key in namesakes if owners[key] is None]
            return (owned or ownerless or namesakes)[0]
        key = self._first_listed(linked)
        return key if key in self.synced else None

    def _first_listed(self, keys: list[HostKey]) -> HostKey | None:
        """The first that the host still lists."""
        return next((key for key in keys if key in self.listing.categories), None)

    @cached_property
    def _linked(self) -> dict[int, list[HostKey]]:
        """The keys of each category: its own first, then those of categories merged into it."""
        found: dict[int, list[HostKey]] = {}
        for key, link in self.links.items():
            known = self.catalogues.get(key.field)
            if known is not None and link.category in known.survivors:
                survivor = known.survivors[link.category]
                keys = found.setdefault(survivor, [])
                keys.insert(0 if survivor == link.category else len(keys), key)
        return found


def review_name(prefix: str, field: str) -> str:
    return f"{prefix}: {field.replace('_', ' ')}"


def read_listing(host: Host, connection: HostConnection, notes: list[str]) -> Listing:
    review_field = next((field for field, kind in host.fields.items() if kind == "tags"), None)
    found, fields = {}, set()
    for field in host.fields:
        if field in connection.groups or field == review_field:
            try:
                found.update({HostKey(field, category.id): category for category in host.categories(field)})
                fields.add(field)
            except HostRefusal as refusal:
                notes.append(f"The field {field} is left as it is: {refusal}")
    return Listing(host.fields, frozenset(fields), found, review_field if review_field in fields else None)


def align(
    db: Connection,
    connection: HostConnection,
    listing: Listing,
    gone: set[HostKey],
    prefix: str,
    notes: list[str],
) -> Taxonomy:
    """Follow what happened to the host's categories. Those in `gone` are known to have been deleted."""
    before = hosts.links(db)
    aligner = _Aligner(db, connection, listing, dict(before), notes)
    for key in sorted(gone & before.keys()):
        aligner.follow_deletion(before[key])
    reviews = {review_name(prefix, field): field for field in listing.kinds}
    # Renames come first, since they free names for new categories.
    for key in sorted(listing.categories, key=lambda key: key not in before):
        aligner.follow(key, reviews if key.field == listing.review_field else {})
    hosts.save_links(db, [link for key, link in aligner.links.items() if before.get(key) != link])
    known = {field: aligner.catalogue(field) for field in connection.groups if field in listing.fields}
    if unlisted := aligner.unlisted(known):
        notes.append(
            f"Hidden or deleted in {connection.kind}, and so not synced: {', '.join(unlisted)}. Let the token's "
            "user view them, or drop them here with `docman category delete`."
        )
    notes += aligner.rivals(known)
    synced = {
        key: known[key.field].survivors[link.category]
        for key, link in aligner.links.items()
        if key in listing.categories and key.field in known and link.name not in connection.ignored
        if link.category is not None and link.category in known[key.field].survivors
    }
    return Taxonomy(listing, aligner.links, known, synced, connection.learn_from_inbox, prefix)


@dataclass
class _Aligner:
    """Brings `links` up to date with the listing, and repeats renames and deletions in the collection."""

    db: Connection
    connection: HostConnection
    listing: Listing
    links: dict[HostKey, Link]
    notes: list[str]

    def catalogue(self, field: str) -> Catalogue:
        return categories.catalogue(self.db, categories.get_group(self.db, self.connection.groups[field]))

    def follow(self, key: HostKey, reviews: Mapping[str, str]) -> None:
        name, ignored = self.listing.categories[key].name, self.connection.ignored
        link = self.links.get(key)
        if link is None or link.deleted:
            link = Link(key, name, reviews=reviews.get(name))
        if link.name in ignored:  # it keeps the name under which it is ignored, whatever it is called now
            self.links[key] = link
            return
        if link.reviews is None and key.field in self.connection.groups:
            if link.category is None and name not in ignored:
                link = replace(link, category=self._adopt(key, name))
            elif link.name != name and self._shares_with_another_name(link, name):
                link = replace(link, category=self._split_off(link, name))
            elif link.category is not None and link.name != name:
                self._rename(link, link.category, name)
        self.links[key] = replace(link, name=name)

    def follow_deletion(self, link: Link) -> None:
        if link.deleted:
            return
        self.links[link.key] = replace(link, deleted=True)
        if link.key.field not in self.connection.groups or link.category is None:
            return
        known = self.catalogue(link.key.field)
        if link.category not in known.names:
            return
        deleted = f"{known.names[link.category]} was deleted in {self.connection.kind}"
        if link.category in self._linked_categories(known) or self._has_members_elsewhere(
            known, link.category
        ):
            self.notes.append(f"{deleted}. The category stays here, since other documents are in it.")
        else:
            action = history.begin(self.db, self.connection.kind, "delete", deleted)
            category_editing.retire(self.db, self.connection.kind, action, known, link.category)
            self.notes.append(f"{deleted}, and so here too.")

    def unlisted(self, known: Mapping[str, Catalogue]) -> list[str]:
        """The names of the categories whose counterpart is missing, with no proof that it was deleted."""
        return [
            known[key.field].names[link.category]
            for key, link in self.links.items()
            if key not in self.listing.categories and key.field in known and not link.deleted
            if link.category in known[key.field].names
        ]

    def rivals(self, known: Mapping[str, Catalogue]) -> list[str]:
        """A note for each name that stands for several categories here, since they compete for documents."""
        by_name: dict[tuple[str, str], set[str]] = {}
        for key, link in self.links.items():
            if (
                key in self.listing.categories
                and key.field in known
                and link.category in known[key.field].names
            ):
                by_name.setdefault((key.field, link.name), set()).add(known[key.field].names[link.category])
        return [
            f"{' and '.join(sorted(names))} have one name in {self.connection.kind}, so neither gets filed. "
            f"Join them with `docman category merge --group {known[field].group.name}`, or rename one there."
            for (field, _), names in by_name.items()
            if len(names) > 1
        ]

    def _adopt(self, key: HostKey, name: str) -> int:
        """The collection's category for a new one of the host. Several users' categories of one name share it."""
        known = self.catalogue(key.field)
        for other, link in self.links.items():
            is_namesake = other.field == key.field and link.name == name and other != key
            if is_namesake and other in self.listing.categories and link.category in known.survivors:
                return known.survivors[link.category]
        taken = [known.names[id] for id in self._linked_categories(known)]
        return categories.ensure_pinned(self.db, known.group, _free_name(key, name, taken))

    def _shares_with_another_name(self, link: Link, name: str) -> bool:
        return link.category is not None and any(
            other.category == link.category and self.listing.categories[key].name != name
            for key, other in self.links.items()
            if key in self.listing.categories
        )

    def _split_off(self, link: Link, name: str) -> int:
        """One of two namesakes was renamed. It gets a category of its own, and takes its documents along."""
        category = self._adopt(link.key, name)
        known = self.catalogue(link.key.field)
        changes = []
        for mirror in hosts.mirrors(self.db):
            if mirror.marks.get(link.key) in (Mark.PERSON, Mark.LABELED):
                changes += [
                    Change(mirror.document, "cleared", link.category),
                    Change(mirror.document, "is", category),
                ]
        if changes:
            summary = f"One {link.name} was renamed to {name} in {self.connection.kind}"
            action = history.begin(self.db, self.connection.kind, "label", summary)
            copies.record(self.db, action, known, changes, origin="host")
        return category

    def _rename(self, link: Link, category: int, name: str) -> None:
        known = self.catalogue(link.key.field)
        if known.names.get(category, name) != name:
            new = _free_name(link.key, name, [other for id, other in known.names.items() if id != category])
            summary = f"{known.names[category]} was renamed to {new} in {self.connection.kind}"
            categories.rename(
                self.db, history.begin(self.db, self.connection.kind, "rename", summary), category, new
            )
            self.notes.append(f"{summary}, and so here too.")

    def _linked_categories(self, known: Catalogue) -> set[int]:
        """The categories that stand for one that the host lists."""
        listed = (link.category for key, link in self.links.items() if key in self.listing.categories)
        return {known.survivors[id] for id in listed if id is not None and id in known.survivors}

    def _has_members_elsewhere(self, known: Catalogue, category: int) -> bool:
        decisions = labels.ledger(self.db, known.group).decisions
        members = documents.by_keys(
            self.db, (key for key, one in decisions.items() if category in one.members)
        )
        return any(member.source != self.connection.source for member in members.values())


def _free_name(key: HostKey, name: str, taken: Iterable[str]) -> str:
    """A valid category name that is not taken. Names can repeat in a host, so its id is added if need be."""
    printable = "".join(" " if unicodedata.category(letter) in ("Cc", "Cs") else letter for letter in name)
    wanted = categories.clean_name(printable.strip()[: LONGEST_NAME - 50] or "unnamed")
    names = set(taken)
    while wanted in names:
        wanted = f"{wanted} ({key.id})"
    return wanted
