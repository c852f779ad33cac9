"""What the pages hold, without a browser."""

import html
import json
import re

import docman


def shown(response):
    return json.loads(re.search(r"<article id=\"card\".*?data-body='(.*?)'", response.text)[1])["ids"][0]


def words(response):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", response.text)).split())


def listed(response):
    return re.findall(r'value="([^"]*)" data-tick', response.text)


def test_an_empty_collection_says_what_to_do_first(empty, serve, connect):
    client = connect(serve(empty))
    for path in ("/", "/search", "/review", "/sessions"):
        assert "add ~/Documents" in words(client.get(path))


def test_the_overview_leads_from_no_labels_to_counts_topics_and_doubts(client, collection):
    assert "Start by showing docman a few examples" in words(client.get("/"))
    for subject in ("space", "medicine", "cooking"):
        collection.label([f"{subject}-{number}" for number in range(5)], subject)
    collection.label(["football-0", "football-1"], None)
    overview, counts = words(client.get("/")), collection.status().categories[0].counts
    defining = ", ".join(collection.defining_words()["space"])
    assert f"space {defining} 5 {counts.filed} {counts.suggested} {counts.ambiguous}" in overview
    assert collection.topics(unrelated=True)[0].name in words(client.get("/overview/topics"))

    collection.label(["space-20"], "cooking")
    assert "Labelled cooking, but looks like space" in words(client.get("/overview/doubts"))
    assert shown(client.get("/doubts")) == "space-20"
    assert "No more labels are in doubt" in words(client.get("/doubts?offset=50"))
    collection.remove(["space-20"])
    assert "space-20: is cooking" in words(client.get("/history"))


def test_search_filters_pages_and_groups_by_topic(client, collection):
    collection.label(["space-1", "space-2"], '12" dishes')
    collection.label(["cooking-1"], "food")
    filtered = client.get("/search", params={"category": '12" dishes', "status": "labeled", "q": "x OR *"})
    assert set(listed(filtered)) == {"space-1", "space-2"}
    pages = [listed(client.get("/search", params={"q": "the", "offset": at})) for at in (0, 20)]
    assert pages[0] + pages[1] == [hit.id for hit in collection.search("the", 40)]
    by_topic = client.get("/search?q=orbit+OR+garlic&topics=on")
    assert all(topic.name in words(by_topic) for topic in collection.topics("orbit OR garlic"))

    for query, cause in (('"orbit', "quote is never closed"), ("orbit) OR (moon", "closes nothing")):
        faulty = client.get("/search", params={"q": query, "status": "labeled"})
        assert faulty.status_code == 400
        assert cause in words(faulty)
        assert "status:" not in words(faulty)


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


def test_two_browsers_get_different_documents_and_their_own_undo(site, connect, taught):
    browsers = [connect(site, None), connect(site, None)]
    asked = [shown(one.get("/review?token=test-token", follow_redirects=True)) for one in browsers]
    assert asked[0] != asked[1]
    for one, id in zip(browsers, asked, strict=True):
        one.post("/api/label", json={"ids": [id], "category": "space"})
    assert browsers[0].post("/api/undo").json()["ids"] == [asked[0]]
    assert [label.id for label in taught.labels(asked)] == [asked[1]]


def test_a_document_links_to_its_page_in_a_host(client, collection):
    collection.add(
        [docman.Document("7", text="rent", metadata={"url": "https://archive.example/documents/7/"})]
    )
    assert 'href="https://archive.example/documents/7/"' in client.get("/document?id=7").text
