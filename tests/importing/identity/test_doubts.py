"""When docman is unsure it moves no label, keeps both documents, and asks."""

import json
from datetime import date

import files
import pytest

import docman
from docman.importing import file_writer

LETTERHEAD = (
    "Gardenia Supplies Ltd\nMill Lane, Oakford. Registered in England. Directors: Ann Lind and Bo Marsh.\n"
    "All deliveries are subject to our general terms of business, which we send on request. Goods remain our "
    "property until they have been paid for in full. Please quote your customer name in every letter.\n"
)
INVOICE = f"{LETTERHEAD}Invoice 1041 of 3 March 2024 for forty lanterns. Total 312.50, payable at once."
CONTRACT = f"{LETTERHEAD}Contract: we will maintain the garden every spring, and either side may give notice."
BOILERPLATE = (
    "Thank you for contacting our support desk. Your request has been received and one of our agents will "
    "answer within two working days. Please do not reply to this automatic message as nobody reads it."
)


def counts(imported):
    return imported.added, imported.updated, len(imported.gone), imported.unsure


@pytest.mark.parametrize("header", ["id,text", "ticket,text", "number,text"])
def test_next_weeks_tickets_under_the_same_name_are_new(empty, write, find, header):
    def tickets(*rows):
        return write("week.csv", "\n".join([header, *(f"{id},{BOILERPLATE} {text}" for id, text in rows)]))

    empty.add_files(tickets((1001, "Ann has a broken printer"), (1002, "Bo wants his money back")))
    labelled = find("*")
    empty.label(labelled, "urgent")
    imported = empty.add_files(tickets((1003, "Cy has a slow laptop"), (1004, "Di wants another invoice")))
    assert counts(imported)[:3] == (2, 0, 2)
    assert find("label:urgent") == find("ann OR bo") == labelled


@pytest.mark.parametrize(
    "new_text",
    [CONTRACT, INVOICE.replace("1041", "1187").replace("312.50", "48.20"), "Minutes of the garden club"],
    ids=["contract", "next invoice", "stranger"],
)
def test_an_overwritten_file_does_not_take_the_label(empty, write, find, new_text):
    empty.add_files(write("scan.txt", INVOICE))
    (old,) = find("*")
    empty.label([old], "invoice")
    assert counts(empty.add_files(write("scan.txt", new_text), remove_gone=True)) == (1, 0, 1, 1)
    assert (find("label:invoice"), empty.document(old).text) == ([old], INVOICE)
    (pair,) = empty.unsure_pairs()
    assert (pair.old.id, pair.new.text, pair.reason) == (old, new_text, "replaced")
    assert pair.excerpts[0] != pair.excerpts[1]


@pytest.mark.parametrize(
    "edited",
    [f"{INVOICE}\nPaid in April.", INVOICE.replace("lanterns", "lamps"), INVOICE.replace("1041", "1042")],
)
def test_an_edited_file_keeps_its_label_unasked(empty, write, find, edited):
    empty.add_files(write("scan.txt", INVOICE))
    empty.label(find("*"), "invoice")
    assert counts(empty.add_files(write("scan.txt", edited))) == (0, 1, 0, 0)
    assert find("label:invoice") == find("*")


@pytest.mark.parametrize("id", ["", "7", "abc"])
def test_a_row_replaced_under_the_same_title_does_not_take_the_label(empty, write, find, id):
    def table(text):
        return write("t.csv", f"id,title,text\n{id},March,{text}\n{id and 8},April,Frost on the beds")

    empty.add_files(table("An invoice for forty lanterns"))
    empty.label(find("lanterns"), "invoice")
    assert counts(empty.add_files(table("A contract to maintain the garden"))) == (1, 0, 1, 1)
    assert find("label:invoice") == find("lanterns")


def test_a_message_does_not_take_the_label_of_one_between_other_people(empty, write, find):
    def mailbox(sender):
        return write("in.mbox", f"From x 2024\nFrom: {sender}@example.org\nSubject: Re\n\nApproved.\n")

    empty.add_files(mailbox("bob"))
    empty.label(find("*"), "responsive")
    assert counts(empty.add_files(mailbox("carl")))[:3] == (1, 0, 1)
    assert find("label:responsive") == find("status:labeled") == find("from:bob")


def test_a_file_that_is_only_read_differently_keeps_its_documents(empty, write, find):
    path = write("t.csv", "text,story\nMoss,On garden walls\nBees,Near pear trees\n")
    empty.add_files(path)
    empty.label(find("moss"), "plants")
    assert counts(empty.add_files(path, columns=docman.Columns(text=("story",)))) == (0, 2, 0, 0)
    assert find("label:plants") == find("walls")


@pytest.fixture
def pair(empty, write, find):
    """The ids of a labelled invoice, and of the contract that has overwritten it."""
    empty.add_files(write("scan.txt", INVOICE))
    empty.label(find("*"), "invoice")
    empty.add_files(write("scan.txt", CONTRACT))
    return *find("lanterns"), *find("maintain")


def test_the_same_makes_one_document_and_a_split_takes_it_back(empty, find, pair):
    old, new = pair
    empty.acting_as("bo").settle(old, new, same=True)
    assert (empty.unsure_pairs(), find("*"), find("label:invoice")) == ([], [new], [new])
    assert empty.document(old).text == CONTRACT
    assert [label.who for label in empty.labels([new])] == [empty.who]
    assert counts(empty.add_files("in", reread=True)) == (0, 0, 0, 0)
    assert empty.split(old) == [new, old]
    assert (find("label:invoice"), empty.document(old).text, empty.unsure_pairs()) == ([old], INVOICE, [])


def test_undo_takes_a_label_from_the_document_that_inherited_it(empty, find, pair):
    empty.settle(*pair, same=True)
    assert empty.undo(empty.history()[1].number).summary == "“Gardenia Supplies Ltd”: is invoice"
    assert empty.labels() == []


@pytest.mark.parametrize("same", [True, False])
def test_an_answer_is_undone_and_redone(empty, find, pair, same):
    def state():
        return find("*"), find("label:invoice"), empty.unsure_pairs()

    before = state()
    for _ in range(2):  # a second click is no second step
        empty.settle(*pair, same=same)
    after = state()
    empty.undo()
    assert state() == before != after
    empty.redo()
    assert state() == after


def test_a_join_is_not_undone_past_a_later_split(empty, find, pair):
    empty.settle(*pair, same=True)
    empty.split(pair[1])
    split, join = (step.number for step in empty.history(2))
    with pytest.raises(docman.InputError, match="split or removed since"):
        empty.undo(join)
    empty.undo(split)
    assert find("*") == find("label:invoice") == [pair[1]]


def test_a_later_label_of_the_new_document_stands(empty, find, pair):
    empty.label(pair[1:], "contract")
    empty.settle(*pair, same=True)
    assert [label.category for label in empty.labels([pair[1]])] == ["contract"]


def test_a_corrected_date_is_not_carried_over_unasked_either(empty, write, find):
    empty.add_files(write("scan.txt", INVOICE))
    empty.set_date(*find("*"), date(2020, 1, 2))
    empty.add_files(write("scan.txt", CONTRACT))
    assert find("date:2020") == find("lanterns") != []
    empty.settle(*find("lanterns"), *find("maintain"), same=True)
    assert find("date:2020") == find("maintain")


def test_different_lets_the_old_document_go(empty, find, pair):
    empty.settle(*pair, same=False)
    assert (empty.add_files("in", remove_gone=True).removed, empty.unsure_pairs()) == (1, [])
    assert find("label:invoice") == []


def test_the_question_lapses_when_the_old_file_is_put_back(empty, write, find, pair):
    assert empty.add_files(write("scan.txt", INVOICE)).gone == pair[1:]
    assert (empty.unsure_pairs(), find("label:invoice")) == ([], [pair[0]])


def test_settling_in_the_terminal(run, pair):
    old, new = pair
    assert "`docman same`" in run("add", "in").stdout
    listed = run("same").stdout
    assert all(part in listed for part in (old, new, "is invoice", "Invoice 1041", "Contract: we"))
    assert json.loads(run("same", "--json").stdout)["new"]["id"] == new
    run("same", old, status=2)
    assert "twice" in run("same", old, old, status=1).stderr
    run("same", old, new)
    assert f"as {old}" in run("show", new).stdout
    assert "docman split" in run("same", "--no", old, new, status=1).stderr
    run("split", new)
    assert "only one source" in run("split", new, status=1).stderr


def test_a_renamed_folder_with_an_edited_and_a_deleted_file(empty, write, find, tmp_path):
    for name, text in {"a": INVOICE, "b": "Moss on walls", "sub/c": "Bees on pears", "d": "Frost"}.items():
        write(f"{name}.txt", text)
    empty.add_files("in")
    invoice, frost = find("lanterns"), find("frost")
    empty.label(invoice, "invoice")
    renamed = (tmp_path / "in").rename(tmp_path / "renamed")
    (renamed / "a.txt").write_text(f"{INVOICE}\nPaid.")
    (renamed / "d.txt").unlink()
    imported = empty.add_files(renamed)
    assert (imported.added, imported.moved, list(imported.gone)) == (0, 3, frost)
    assert find("label:invoice paid") == invoice
    assert (empty.add_files(renamed, remove_gone=True).removed, empty.count()) == (1, 3)


def test_one_file_copied_from_an_unplugged_drive_leaves_the_others_alone(empty, write, tmp_path):
    for name in ("Moss", "Bees", "Frost"):
        write(f"drive/{name}.txt", name)
    empty.add_files("in/drive")
    (tmp_path / "in/drive").rename(tmp_path / "unplugged")
    imported = empty.add_files(write("home/Moss.txt", "Moss").parent, remove_gone=True)
    assert (imported.gone, empty.count()) == ((), 3)


@pytest.mark.parametrize("name", ["a.csv", "sub/renamed.csv"])
def test_an_import_of_a_moved_and_edited_table_is_killed(empty, write, find, monkeypatch, name):
    def table(name, ending):
        rows = (f"{n},Row {n} is about moss{ending if n % 5 == 0 else ''}" for n in range(90))
        return write(name, "\n".join(["id,text", *rows]))

    first = table("old/a.csv", "")
    empty.add_files(first)
    empty.label(["5"], "plants")
    first.unlink()
    moved = table(name, " on walls")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(file_writer.FileWriter, "finish", lambda self: 1 / 0)
        empty.add_files(moved)
    assert counts(empty.add_files(moved)) == (0, 18, 0, 0)
    assert (empty.count(), find("label:plants walls")) == (90, ["5"])


def test_members_of_a_renamed_archive_keep_their_labels(empty, write, find):
    first = write("a.zip", files.archive({"a.txt": INVOICE, "b.txt": "Moss"}))
    empty.add_files(first)
    empty.label(find("lanterns"), "invoice")
    first.unlink()
    imported = empty.add_files(write("b.zip", files.archive({"a.txt": f"{INVOICE} Paid.", "b.txt": "Moss"})))
    assert (counts(imported), len(find("label:invoice paid"))) == ((0, 2, 0, 0), 1)
