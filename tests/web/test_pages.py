"""What the pages hold, and what their forms do, without a browser."""

import html
import re

import pytest
from files import mail, mbox

import docman
from docman.display import precision_range


def shown(response):
    return html.unescape(re.search(r'<article id="card".*?data-id="(.*?)"', response.text)[1])


def words(response):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", response.text)).split())


def listed(response):
    return re.findall(r'value="([^"]*)" data-tick', response.text)


def link(response, text):
    return html.unescape(re.search(rf'href="([^"]*)"[^>]*>{text}<', response.text)[1])


def send(client, form, back="/", **fields):
    return client.post(f"/do/{form}", data={"back": back, **fields}, follow_redirects=True)


def number(collection, name):
    return next(one.number for one in collection.categories() if one.name == name)


def test_an_empty_collection_takes_files(empty, serve, connect):
    client = connect(serve(empty))
    for path in ("/", "/search", "/review", "/sessions", "/start"):
        assert "Drop files or a folder here" in words(client.get(path, follow_redirects=True))


def test_the_overview_leads_from_no_labels_to_counts_topics_and_doubts(client, collection):
    assert "Name your categories" in words(client.get("/"))
    for subject in ("space", "medicine", "cooking"):
        collection.label([f"{subject}-{number}" for number in range(5)], subject)
    collection.status()
    collection.label(["football-0", "football-1"], None)
    page, counts = client.get("/"), collection.status().categories[0].counts
    defining = ", ".join(collection.defining_words()["space"])
    assert f"space {defining} 5 {counts.filed} {counts.suggested} {counts.ambiguous}" in words(page)
    assert "From 15 to 17 answers, the share filed went from 0% to 0%" in page.text
    assert collection.topics(unrelated=True)[0].name in words(client.get("/overview/topics"))

    collection.label(["space-20"], "cooking")
    assert "Labelled cooking, but the other labels say space" in words(client.get("/overview/doubts"))
    assert shown(client.get("/doubts")) == "space-20"
    assert f"“{collection.document('space-20').title}”: is cooking" in words(client.get("/history"))


def test_categories_are_taken_from_topics_and_undone_as_one_step(client, collection):
    offered = client.get("/start/topics").text
    names, topic_words = (
        re.findall(rf'name="{field}" value="(.*?)"', offered) for field in ("topic_name", "topic_words")
    )
    typed = ["", "Mine", *[""] * (len(names) - 2)]
    page = send(
        client,
        "categories",
        names="mine, other",
        topic_name=names,
        topic_words=topic_words,
        topic_typed=typed,
        taken=0,
    )
    assert [one.name for one in collection.categories()] == ["mine", "other", names[0]]
    assert collection.status().counts.suggested > 40
    bar = page.text.partition('id="notice"')[2].partition("</form>")[0]
    send(client, "undo", actions=re.findall(r'name="actions" value="(\d+)"', bar))
    assert not collection.categories()


def test_search_filters_sorts_and_pages(client, collection):
    collection.label(["space-1", "space-2"], '12" dishes')
    collection.label(["cooking-1"], "food")
    collection.label(["space-2", "cooking-1"], "Ann", group="sent by")
    for id, date in (("space-1", "2023-05-01"), ("space-2", "2024-05-01"), ("cooking-1", "2024-01-01")):
        collection.set_date(id, date)

    def found(**query):
        return listed(client.get("/search", params=query))

    assert set(found(category='12" dishes', status="labeled", q="x OR *")) == {"space-1", "space-2"}
    assert found(category="Ann", also='default/12" dishes', status="labeled", group="sent by") == ["space-2"]
    collection.label(["space-3"], "food", group="tags")
    collection.label(["space-4"], "far", group="tags")
    assert found(category="food", status="decided", group="tags") == ["space-3"]
    assert found(category="food", status="labeled") == ["cooking-1"]
    assert found(year="2024", sort="oldest") == ["cooking-1", "space-2"]
    assert found(q="the") + found(q="the", offset=20) == [hit.id for hit in collection.search("the", 40)]
    assert "141–160 of 160" in words(client.get("/search?offset=140"))
    total = collection.search("category:default/food").total
    every = [id for offset in range(0, total, 20) for id in found(category="food", offset=offset)]
    assert (every[0], len(set(every))) == ("cooking-1", total)
    assert "Did you mean rocket?" in words(client.get("/search?q=rockit"))
    for narrowed in ("category=food", "year=2024", "topics=on", "like=space-1"):
        page = client.get(f"/search?q=rockit+near&{narrowed}")
        assert "“near” was searched for as a word" in words(page)
        assert narrowed in link(client.get(f"/search?q=rockit&{narrowed}"), "rocket")


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ('"orbit', "quote is never closed"),
        ("orbit) OR (moon", "closes nothing"),
        ("category:tenis", "no category"),
    ],
)
def test_a_fault_in_a_query_is_explained_in_place(client, query, cause):
    faulty = client.get("/search", params={"q": query, "status": "labeled"})
    assert faulty.status_code == 400
    assert cause in words(faulty)
    assert "Search tips" in words(faulty)
    assert "status:" not in words(faulty)
    assert "`docman" not in words(faulty)


def test_a_topic_is_listed_and_labelled_whole(client, collection):
    collection.add(docman.Document(f"z-{n}", text=f"zebra zeppelin stripes {n}") for n in range(5))
    address = link(client.get("/search?q=zebra&topics=on"), "Look inside")
    ids = listed(client.get(address))
    assert ids == list(collection.topics("zebra")[0].ids)
    collection.label(ids[:1], "mine")
    page = send(client, "topic", address, topic=address.rpartition("=")[2], name="zoo")
    assert "1 document had a label already" in words(page)
    assert listed(page) == ids
    assert [label.category for label in collection.labels(ids)] == ["mine", *["zoo"] * (len(ids) - 1)]


def test_a_name_in_another_case_is_queried_wherever_it_is_typed(client, taught):
    sheet = {"id": "space-9", "guess": number(taught, "cooking"), "typed": "SPACE"}
    for form, fields in {
        "label": {"ids": "space-9", "name": "Space"},
        "isolate": {"name": "Space"},
        "rename": {"category": number(taught, "cooking"), "name": "Space"},
        "checks": sheet,
    }.items():
        assert "Not saved yet. There is already “space”" in words(send(client, form, **fields))
    assert "There is already “space”" in words(send(client, "categories", names="Space"))
    new_group = {"group": "Tags", "kind": "tags", "names": "urgent"}
    assert "Not saved yet. There is already “tags”" in words(send(client, "categories", **new_group))
    assert len(taught.history()) == 3
    send(client, "categories", spelling="existing", **new_group)
    assert [one.name for one in taught.categories(group="tags")] == ["urgent"]
    send(client, "checks", spelling="existing", **sheet)
    send(client, "label", ids="space-8", name="Space", spelling="typed")
    assert {label.id: label.category for label in taught.labels(["space-8", "space-9"])} == {
        "space-8": "Space",
        "space-9": "space",
    }


def test_a_form_leads_back_only_to_this_site(client, taught):
    for back in ("//other.example/", "https://other.example/", "/\\other.example"):
        response = client.post("/do/skip", data={"back": back, "ids": "space-9"})
        assert response.headers["location"].startswith("/?notice=")


def test_a_documents_page_says_why_in_every_group_and_settles_a_conflict(client, taught):
    taught.label(["space-1"], "far", group="tags")
    page = words(client.get("/document?id=space-9"))
    assert "Suggested: space" in page
    assert "Why space and not" in page
    assert taught.explain("space-9").words_for[0].word in page.partition("Words for it:")[2]
    assert "Tags" in page

    taught.acting_as("Ann").label(["space-9"], "cooking")
    here = "/document?id=space-9"
    assert "That disagrees with Ann" in words(send(client, "label", here, ids="space-9", name="space"))
    assert "Settle 1 conflict" in words(client.get("/"))
    assert words(client.get(here)).count("Settle on this") == 2
    send(client, "label", here, ids="space-9", category=number(taught, "cooking"), settle="True")
    assert not taught.conflicts()
    assert 'value="2024-03-31"' in send(client, "date", here, id="space-9", date="2024-03-31").text


def test_a_mail_shows_its_thread_and_plain_text_its_columns(client, collection, tmp_path):
    first = mail("Zeppelin", "Will it fly?", **{"Message-ID": "<1@example.org>"})
    reply = mail(
        "Re: Zeppelin", "It will.", **{"Message-ID": "<2@example.org>", "In-Reply-To": "<1@example.org>"}
    )
    (tmp_path / "box.mbox").write_bytes(mbox(first, reply))
    collection.add_files(tmp_path / "box.mbox")
    id = collection.search("fly")[0].id
    page = words(client.get("/document", params={"id": id}))
    assert "Thread of 2 messages" in page
    assert "Re: Zeppelin" in page
    assert "the 1 other message of this thread" in words(client.get("/review", params={"id": id}))
    send(client, "label", asked=id, name="air", thread="on")
    assert len(collection.labels()) == 2

    table = "Item      Price\nPaint     12.00\nBrush      3.50"
    collection.add([docman.Document("bill", "Bill", table)])
    assert f'<p class="text tabular" tabindex="0">{table}</p>' in client.get("/document?id=bill").text


def test_an_export_of_mail_first_lists_what_it_leaves_out(client, collection, tmp_path):
    (tmp_path / "box.mbox").write_bytes(mbox(mail("Zeppelin", "Will it fly?")))
    (tmp_path / "lost.mbox").write_bytes(mbox(mail("Balloon", "It has flown.")))
    collection.add_files([tmp_path / "box.mbox", tmp_path / "lost.mbox"])
    (tmp_path / "lost.mbox").unlink()
    page = client.get("/export?format=mbox", follow_redirects=True)
    assert "The file will hold 1 message, and leave out 161 documents" in words(page)
    assert "Download 1 message Balloon" in words(page)
    assert "21–40 of 161" in words(client.get(link(page, "Next")))
    assert b"Subject: Zeppelin" in client.get(link(page, "Download 1 message")).content
    assert b"Subject: Zeppelin" in client.get("/export?format=mbox&q=zeppelin").content


def test_a_long_document_opens_at_the_passage_that_matters(client, taught):
    filler = "And so on, and so forth. " * 4000
    taught.add(
        [docman.Document("long", "Minutes", f"{filler}The rocket took a satellite to lunar orbit. {filler}")]
    )
    taught.isolate("space")
    for path in ("/review?id=long", "/session?name=space&id=long"):
        page = client.get(path).text
        assert re.search(
            r"<mark>(rocket|satellite|orbit)</mark>", re.sub(r"(?s)<details>.*?</details>", "", page)
        )
        assert len(page) < len(filler)


def test_tags_are_asked_about_one_at_a_time(client, collection):
    collection.label(["space-1"], "far", group="tags")
    assert "Does it have the tag “far”?" in words(client.get("/review?group=tags"))
    assert "far" in words(client.get("/?group=tags"))
    assert listed(client.get("/search?group=tags&status=labeled")) == ["space-1"]
    assert "far suggested" in words(client.get("/search?group=tags&category=far"))


def test_two_browsers_get_different_documents_even_after_an_undo(site, connect, taught):
    ann, bob = browsers = [connect(site, None), connect(site, None)]
    asked = [shown(one.get("/review?token=test-token", follow_redirects=True)) for one in browsers]
    assert asked[0] != asked[1]
    send(ann, "label", "/review", asked=asked[0], name="space")
    step = taught.history()[0].number
    assert shown(send(ann, "undo", "/review", actions=step, document=asked[0], asks="True")) == asked[0]
    assert shown(send(bob, "label", "/review", asked=asked[1], name="space")) not in asked
    assert [label.id for label in taught.labels(asked)] == [asked[1]]

    assert "You are Bob" in words(send(bob, "reviewer", name="Bob"))
    assert [label.who for label in taught.labels(asked)] == ["Bob"]


def test_a_document_links_to_its_page_in_a_host(client, collection):
    collection.add(
        [docman.Document("7", text="rent", metadata={"url": "https://archive.example/documents/7/"})]
    )
    assert 'href="https://archive.example/documents/7/"' in client.get("/document?id=7").text


def test_a_backup_can_be_saved_from_the_page(client, taught, tmp_path):
    (tmp_path / "saved.db").write_bytes(client.get("/backup").content)
    assert docman.restore(tmp_path / "saved.db", tmp_path / "restored").backup.labeled == 9


def test_documents_are_joined_split_removed_and_brought_back(client, taught, tmp_path):
    scan = tmp_path / "scan.txt"
    scan.write_text("Invoice for a zeppelin, payable within thirty days")
    taught.add_files(scan)
    old = taught.search("zeppelin")[0].id
    taught.label([old], "space")
    scan.write_text("Contract on the lease of a submarine, signed by both parties")
    taught.add_files(scan)
    new = taught.search("submarine")[0].id
    assert "Say which documents are the same" in words(client.get("/"))
    assert "lease of a submarine" in words(client.get("/pairs"))
    assert "No pair is in doubt" in words(send(client, "settle", "/pairs", old=old, new=new, same="True"))
    assert [label.category for label in taught.labels([new])] == ["space"]
    here = f"/document?id={new}"
    assert "Joined from 2 sources" in words(client.get(here))
    assert "Split into 2 documents" in words(send(client, "split", here, id=new))

    assert "has been removed" in words(send(client, "remove", here, id=new))
    assert "scan.txt Bring back" in words(client.get("/add"))
    assert "The document is back" in words(send(client, "bring-back", "/add", id=new))
    assert taught.search("submarine").total == 1


def test_a_sheet_of_checks_gives_the_page_and_the_terminal_one_precision(client, taught, run):
    taught.label([f"football-{number}" for number in range(3)], "football")
    page = client.get("/checks").text
    ids, guesses = (re.findall(rf'name="{field}" value="(.*?)"', page) for field in ("id", "guess"))
    steps = len(taught.history())
    overview = words(send(client, "checks", "/checks", id=ids, guess=guesses, typed=[""] * len(ids)))
    assert f"{len(ids)} checks saved: {len(ids)} right and 0 wrong" in overview
    assert len(taught.history()) == steps + 1
    figure = re.search(r"About (.*?) of the .* going by \d+ checks", run("status").stdout)[1]
    assert f"About {figure} of the" in overview


def test_a_lower_bound_is_never_rounded_up_to_the_promise():
    assert precision_range(docman.Precision(0.989, 0.949, 1.0, 44)) == "99% (94%–99%)"


def test_a_last_check_that_is_marked_unsure_counts_against_the_claim(client, taught):
    taught.label([f"football-{number}" for number in range(3)], "football")
    page = client.get("/checks").text
    ids, guesses = (re.findall(rf'name="{field}" value="(.*?)"', page) for field in ("id", "guess"))
    send(client, "checks", "/checks", id=ids, guess=guesses, typed=[""] * len(ids), unsure=[len(ids) - 1])
    assert taught.status().open_checks == 1


def test_an_unmarked_guess_does_not_replace_a_label_given_since_the_sheet_was_drawn(client, taught):
    ids = [f"space-{number}" for number in range(5, 10)]
    taught.label(["space-5"], "cooking")
    taught.reject(["space-6"], "space")
    taught.label(["space-7"], None)
    taught.reject(["space-8"], "cooking")
    before = taught.labels(ids[:3])
    page = words(send(client, "checks", id=ids, guess=[number(taught, "space")] * 5, typed=[""] * 5))
    assert "2 checks saved: 2 right and 0 wrong. 3 documents had been labelled otherwise meanwhile" in page
    assert taught.labels(ids[:3]) == before


def test_checks_without_labels_lead_to_the_review_and_name_no_command(client):
    assert "nothing to check just now. Answer a few questions first" in words(client.get("/checks"))


def test_a_wrong_tag_is_rejected_even_if_another_is_typed(client, collection):
    collection.label(["space-1"], "urgent", group="tags")
    (urgent,) = collection.categories(group="tags")
    line = {"id": ["space-2"], "guess": [urgent.number], "wrong": [0], "typed": ["later"]}
    assert "1 check saved: 0 right and 1 wrong" in words(send(client, "checks", "/", group="tags", **line))
    said = {label.category: label.verdict for label in collection.labels(["space-2"], group="tags")}
    assert said == {"urgent": "is not", "later": "is"}


@pytest.mark.parametrize("name", ["tennis", "Dr. Who --live"])
def test_a_page_gives_the_whole_cause_and_only_the_api_names_a_command(client, name):
    query = {"q": f'category:"{name}"'}
    cause = f"There is no category {name!r}."
    assert (
        re.search(r'id="cause">(.*?)<', html.unescape(client.get("/search", params=query).text))[1] == cause
    )
    assert (
        client.get("/api/search", params=query).json()["message"]
        == f"{cause} `docman categories` lists them."
    )


def test_two_browsers_under_one_login_name_open_a_conflict(site, connect, collection):
    for name in ("rockets", "planets"):
        browser = connect(site, None)
        browser.get("/", params={"token": "test-token"})
        sent = browser.post("/do/label", data={"ids": "space-1", "name": name}, headers={"origin": site})
        assert sent.status_code == 303
    assert [conflict.id for conflict in collection.conflicts()] == ["space-1"]
