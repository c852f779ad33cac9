"""Messages are handed over whole."""

import mailbox
from email import message_from_bytes, policy
from pathlib import Path

import pytest
from files import archive, mail, mbox

import docman

PLAN = mail(
    "Plan", "The merger plan\nFrom now on it is secret\n>From a quote", {"plan.bin": bytes(range(256))}
)
REPLY = mail("Re: Plan", "The merger is agreed")
LUNCH = mail("Lunch", "Soup at noon")


@pytest.fixture
def mails(empty):
    Path("mail").mkdir()
    Path("mail/plan.eml").write_bytes(PLAN)
    Path("mail/old.zip").write_bytes(archive({"inbox.mbox": mbox(LUNCH, REPLY)}))
    empty.add_files("mail")
    return empty


def test_as_eml_files(mails, run):
    run("export", "out", "--eml", "--query", "merger")
    assert {path.read_bytes().strip() for path in Path("out").glob("*.eml")} == {PLAN.strip(), REPLY.strip()}
    run("export", "one.eml", "--query", "secret")
    assert Path("one.eml").read_bytes().strip() == PLAN.strip()
    assert "holds one message" in run("export", "two.eml", "--query", "merger", status=1).stderr
    assert not Path("two.eml").exists()


def test_as_a_mailbox_that_mail_programs_and_docman_read(mails):
    assert mails.export("out.mbox", query="merger").documents == 2
    box = mailbox.mbox("out.mbox")
    messages = {one["subject"]: message_from_bytes(one.as_bytes(), policy=policy.default) for one in box}
    box.close()
    assert messages.keys() == {"Plan", "Re: Plan"}
    assert [part.get_content() for part in messages["Plan"].iter_attachments()] == [bytes(range(256))]
    assert mails.add_files("out.mbox").duplicates == 2


def test_what_cannot_be_handed_over_is_named(mails, run):
    mails.add([docman.Document("note", text="A merger note")])
    (plan,) = mails.search("secret")
    Path("mail/plan.eml").write_bytes(LUNCH)
    assert set(mails.export("out.mbox", query="merger").left_out) == {"note", plan.id}
    assert "Left out" in run("export", "more.mbox", status=1).stderr
    assert "None of the 1 documents" in run("export", "none.mbox", "--query", "note", status=1).stderr


def test_folders_hold_whole_messages_too(mails):
    mails.label([hit.id for hit in mails.search("agreed")], "deal")
    mails.export_folders("out")
    assert [path.read_bytes().strip() for path in Path("out/deal").glob("*.eml")] == [REPLY.strip()]
