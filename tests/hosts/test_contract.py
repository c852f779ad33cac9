"""What the sync logic relies on, from every host."""

from contextlib import closing

import pytest

from docman.hosts import HostRefusal, open_host


@pytest.fixture
def host(archive):
    with closing(open_host(archive.kind, archive.address, None, timeout=30, retries=0)) as host:
        yield host


def tags_of(host):
    return {entry.id: entry.values["tags"] for entry in host.entries()}


def test_lists_every_document_once_with_a_value_for_every_field(archive, host):
    tag = archive.add_tag("tax")
    ids = [archive.add(f"Letter {n}", "text", [tag] * (n % 2)) for n in range(60)]
    entries = list(host.entries())
    assert sorted(entry.id for entry in entries) == sorted(ids)
    assert {entry.id for entry in entries if entry.values["tags"] == {tag}} == set(ids[1::2])
    assert all(entry.values.keys() == host.fields.keys() for entry in entries)


@pytest.mark.parametrize("read", ["entries", "documents"])
def test_reads_only_the_wanted_documents_that_exist(archive, host, read):
    kept, gone, _ = (archive.add("Letter", "text") for _ in range(3))
    archive.delete(gone)
    assert [found.id for found in getattr(host, read)([kept, kept, gone, "999", "1,3", ""])] == [kept]
    assert list(getattr(host, read)([])) == []


def test_text_arrives_whole(archive, host):
    text = "Grüße, 請求書 & <b>\n" * 500
    (document,) = host.documents([archive.add("Ünï", text)])
    assert (document.title, document.text) == ("Ünï", text)


def test_revision_moves_with_the_text_alone(archive, host):
    edited, other = archive.add("a", "old"), archive.add("b", "old")
    before = {entry.id: entry for entry in host.entries()}
    archive.rewrite(edited, "new")
    after = {entry.id: entry for entry in host.entries()}
    assert after[edited].revision != before[edited].revision
    assert after[edited].birth == before[edited].birth
    assert after[other] == before[other]


def test_category_ids_outlast_a_rename_and_end_with_deletion(archive, host):
    tag = host.create_category("tags", "tax")
    id = archive.add("a", "text", [tag])
    archive.rename_tag(tag, "taxes")
    assert [(found.id, found.name) for found in host.categories("tags")] == [(tag, "taxes")]
    archive.delete_tag(tag)
    assert list(host.categories("tags")) == []
    assert tags_of(host) == {id: set()}


def test_a_write_touches_only_what_it_names_and_can_be_repeated(archive, host):
    theirs, ours = archive.add_tag("theirs"), archive.add_tag("ours")
    a, b = archive.add("a", "text", [theirs]), archive.add("b", "text")
    for _ in range(2):
        host.write("tags", ours, [a], True)
        assert tags_of(host) == {a: {theirs, ours}, b: set()}
    for _ in range(2):
        host.write("tags", ours, [a, b], False)
        assert tags_of(host) == {a: {theirs}, b: set()}


def test_a_refused_write_changes_nothing(archive, host):
    tag = archive.add_tag("tax")
    kept, gone = archive.add("a", "text"), archive.add("b", "text")
    archive.delete(gone)
    with pytest.raises(HostRefusal):
        host.write("tags", tag, [kept, gone], True)
    assert tags_of(host) == {kept: set()}
