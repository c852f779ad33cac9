import json

from docman import Document


def test_a_caption_has_the_date_the_origin_and_the_categories(empty):
    empty.add(
        [
            Document("a", "Gas bill", "gas meter", {"from": "Gas Co", "date": "2024-03-01"}, "/mail/1.eml"),
            Document("b", "~ ee |", "~ ee |\nGas meter reading\n2 April 2024", source="/scans/gas.pdf"),
            Document("c", "School trip", "School trip\nbus and lunch", source="/scans/trip.pdf"),
        ]
    )
    empty.label(["a"], "bills")
    empty.label(["c"], "school")
    empty.label(["c"], "urgent", group="tags")
    trip, mail, scan = empty.captions(["c", "a", "b"])
    assert (trip.heading, trip.line) == (
        "School trip",
        "trip.pdf · school (labeled) · tags: urgent (labeled)",
    )
    assert mail.line == "2024-03-01 · Gas Co · bills (labeled)"
    (guess,) = empty.predictions(["b"])
    assert (scan.heading, scan.line) == ("gas.pdf", f"2024-04-02 · bills ({guess.status})")
    assert empty.captions(["b"], guesses=False)[0].line == "2024-04-02"


def test_the_terminal_shows_captions_in_order_of_date(collection, run):
    collection.add(
        Document(str(year), "Zeppelin", f"1 May {year}", {"from": "Ann"}) for year in (2001, 2003, 2002)
    )
    collection.label(["2003"], "space")
    first, *others = (
        line.split("\t") for line in run("search", "zeppelin", "--sort", "newest").stdout.splitlines()
    )
    assert first[5:] == ["2003-05-01", "Ann", "space (labeled)"]
    assert [columns[0] for columns in others] == ["2002", "2001"]
    run("date", "2001", "2024-03-31")
    hit = json.loads(run("search", "date:2024", "--json").stdout)
    assert hit["caption"]["date"] == "2024-03-31"
    assert "docman search zeppelin" in run("search", "zepelin").stderr


def test_a_question_shows_its_caption(empty, run):
    empty.add(
        [
            Document(id, "| ~", f"| ~\n{id} shop\n2 May 2024", source=f"/scans/{id}.pdf")
            for id in ("one", "two")
        ]
    )
    shown = run("review", input="q\n").stdout
    assert ".pdf\n2024-05-02\n" in shown
