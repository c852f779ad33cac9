import html
import re

from samples import subject_of

import docman


def rows_under(report, heading):
    """The rows of the tables and the facts in one section, as lists of cell texts."""
    section = report.split(f"<h2>{heading}</h2>")[1].split("<h2>")[0]
    rows = [re.findall(r"<td[^>]*>(.*?)</td>", row) for row in re.findall(r"<tr>(.*?)</tr>", section)]
    rows += map(list, re.findall(r"<dt>(.*?)</dt><dd>(.*?)</dd>", section))
    return [[html.unescape(cell) for cell in row] for row in rows if row]


def answer(session, hits):
    for relevant in (True, False):
        session.mark([hit.id for hit in hits if (subject_of(hit.id) == "space") == relevant], relevant)


def test_the_report_accounts_for_every_record(collection):
    original = collection.document("space-1")
    mail = {"from": "Ann Lee", "date": "2001-05-04"}
    collection.add(
        [
            docman.Document("space-copy", original.title, original.text, source="mail.mbox"),
            docman.Document("space-mail", "Launch", "The rocket is in orbit.", mail, source="mail.mbox"),
        ]
    )
    collection.label(["cooking-0", "cooking-1"], "cooking")
    session = collection.acting_as("ann").isolate("space", query="orbit", like=["space-1", "space-copy"])
    session.mark("space-mail", True)
    session.note("space-mail", "ask about this")
    session.mark(["football-0", "football-1"], False)
    session.skip("medicine-0")
    second = collection.acting_as("bob").session("space")
    second.mark(["space-2", "football-0"], True)
    report, status = session.report(), session.status()

    counts = {step: int(count) for step, count in rows_under(report, "Counts for a PRISMA flow diagram")}
    assert counts == {
        "Records identified": 162,
        "Removed as duplicates": 1,
        "Records to screen": 161,
        "Removed as labelled with another category": 2,
        "Read": 5,
        "– of those, included": status.found,
        "– of those, excluded": 5 - status.found,
        "Unread": 154,
        "– of those, skipped or passed over": 1,
    }
    assert (status.read, status.unread) == (5, 154)
    sources = dict(rows_under(report, "Sources"))
    assert (sources["mail.mbox"], sum(map(int, sources.values()))) == ("2", 162)
    who = rows_under(report, "Who and when")
    assert [row[:2] for row in who[:2]] == [["ann", "4"], ["bob", "1"]]
    assert ["football-0", "ann: is not space; bob: is space"] in who
    finds = rows_under(report, "Documents found")
    assert len(finds) == status.found == len(session.documents())
    assert ["2", "space-mail", "Launch", "Ann Lee", "2001-05-04", "ann", "ask about this"] in finds
    assert [row[0] for row in rows_under(report, "Documents skipped or passed over")] == ["medicine-0"]


def test_the_report_lists_the_hits_that_nobody_read(collection):
    session = collection.isolate("space", like=["space-0"])
    first, *others = (hit.id for hit in session.search("crater comet", None))
    session.mark(first, True)
    unread = [id for id in others if id != "space-0"]
    assert [row[0] for row in rows_under(session.report(), "Unread hits of the queries")] == unread


def test_the_report_at_a_border_has_its_figures_and_the_accepted(collection):
    session = collection.isolate("space", like=["space-0"])
    for _ in range(4):
        answer(session, session.sample(5))
    above = [hit.id for hit in session.ranked(session.border().cut)]
    border = session.accept()
    report = session.report()
    assert dict(rows_under(report, "The border"))["Precision of the accepted"].startswith(
        f"{border.precision.value:.0%} ({border.precision.low:.0%} to"
    )
    assert sorted(row[0] for row in rows_under(report, "Documents accepted unread")) == sorted(above)
    left = sum(subject_of(hit.id) == "space" for hit in session.ranked(None))
    assert (
        abs(int(dict(rows_under(report, "Evidence for stopping"))["Members unread, estimated"]) - left) <= 6
    )


def test_records_that_were_joined_count_as_duplicates_under_their_own_source(collection):
    collection.add([docman.Document("again", "Orbit", "The same paper, from elsewhere.", source="other.ris")])
    collection.settle("again", "space-1", same=True)
    report = collection.isolate("space", like=["space-0"]).report()
    counts = dict(rows_under(report, "Counts for a PRISMA flow diagram"))
    assert (counts["Records identified"], counts["Removed as duplicates"]) == ("161", "1")
    assert dict(rows_under(report, "Sources"))["other.ris"] == "1"
