from concurrent.futures import ThreadPoolExecutor

from samples import subject_of

import docman


def get(client, path, **query):
    response = client.get(f"/api/{path}", params=query)
    assert response.status_code == 200, response.text
    return response.json()


def post(client, path, query=None, **body):
    response = client.post(f"/api/{path}", params=query, json=body)
    assert response.status_code == 200, response.text
    return response.json()


def ids(page):
    return [item["id"] for item in page["items"]]


def test_a_note_is_kept_and_read(client, collection):
    assert get(client, "note", id="space-1") == {"id": "space-1", "text": ""}
    assert post(client, "note", id="space-1", text=" paid ") == {"id": "space-1", "text": "paid"}
    assert get(client, "note", id="space-1")["text"] == collection.note("space-1") == "paid"


def test_documents_are_added_found_and_removed(client, collection):
    new = [{"id": "mail/1 ü?", "title": "😀 Zeppelin", "text": "😀 a zeppelin", "metadata": {"year": 1936}}]
    new.append({"id": 7, "text": "another zeppelin"})
    assert post(client, "documents", documents=new) == {
        "added": 2,
        "updated": 0,
        "unchanged": 0,
        "ids": ["mail/1 ü?", "7"],
    }
    assert post(client, "documents", documents=new)["unchanged"] == 2
    assert get(client, "documents/mail/1%20ü%3F") == {**new[0], "source": "", "date": None}
    (hit,) = get(client, "search", q="zeppelin year:1936")["items"]
    assert [hit["snippet"][start:end] for start, end in hit["highlights"]] == ["zeppelin"]

    assert client.delete("/api/documents/mail%2F1%20ü%3F").json() == {"count": 1}
    assert post(client, "remove", ids=[7]) == {"count": 1}
    assert get(client, "search", q="zeppelin") == {
        "items": [],
        "total": 0,
        "next": None,
        "hints": [],
        "suggestion": None,
    }
    assert collection.count() == 160


def test_pages_add_up_to_the_python_apis_lists(client, taught):
    def everything(path, **query):
        items, offset = [], 0
        while offset is not None:
            page = get(client, path, limit=70, offset=offset, **query)
            assert len(page["items"]) <= 70
            items, offset = items + page["items"], page["next"]
        return items

    assert everything("search", q="*") == docman.as_json(taught.search("*", None))
    assert everything("similar", id="space-1") == docman.as_json(taught.similar(["space-1"], None))
    assert everything("predictions") == docman.as_json(taught.predictions())
    assert len({item["id"] for item in everything("queue")}) == 151
    latest = get(client, "history", limit=2)
    assert (len(latest["items"]), latest["next"]) == (2, 2)
    assert get(client, "history", limit=1, offset=2)["next"] is None


def test_sorting(client, taught):
    like_text = post(client, "similar", text="garlic soup with onion", unlike=["space-1"])
    assert subject_of(ids(like_text)[0]) == "cooking"
    (guess,) = post(client, "classify", text="the rocket will orbit the moon")["items"]
    assert guess["best"] == "space"
    assert taught.count() == 160

    (asked,) = ids(get(client, "queue", limit=1))
    post(client, "skip", ids=[asked])
    assert asked not in ids(get(client, "queue"))
    assert post(client, "label", ids=[asked], category="other")["created"]
    assert get(client, "predictions", id=asked)["items"][0]["status"] == "labeled"
    assert post(client, "undo")["ids"] == [asked]
    assert not taught.labels([asked])

    suggested = get(client, "predictions", category="space", status="suggested")["total"]
    assert post(client, "accept", category="space") == {"count": suggested}
    assert get(client, "status")["counts"]["accepted"] == suggested > 0
    assert get(client, "explain", id="medicine-9")["category"] == "medicine"
    post(client, "label", ids=["space-20"], category="cooking")
    assert ids(get(client, "doubts"))[0] == "space-20"


def test_labels_and_categories(client, collection):
    post(client, "label", ids=["space-1", "space-2"], category="spcae")
    post(client, "label", ids=["space-3"], category="sky")
    post(client, "reject", ids=["cooking-1"], category="sky")
    post(client, "label", ids=["space-1"], category="urgent", group="tags")
    post(client, "categories/rename", category="spcae", name="space")
    post(client, "categories/merge", category="sky", into="space")
    assert post(client, "unlabel", ids=["space-2"]) == {"count": 1}
    assert [(one["name"], one["labeled"]) for one in get(client, "categories")["items"]] == [("space", 2)]
    assert {one["category"] for one in get(client, "labels", id="space-1")["items"]} == {"space", "urgent"}
    post(client, "categories/delete", category="urgent", group="tags")
    assert not collection.categories(group="tags")


def test_a_session_from_start_to_border(client, collection):
    named = {"name": "../a b/next?"}
    assert post(client, "sessions", like=["space-0"], **named)["found"] == 1
    for _ in range(5):
        (id,) = ids(get(client, "session/next", limit=1, **named))
        assert subject_of(id) == "space"
        post(client, "session/mark", named, ids=[id], relevant=True)
    post(client, "session/note", named, id=id, text="look again")
    assert get(client, "session/answers", **named)["items"][-1]["note"] == "look again"
    post(client, "session/skip", named, ids=["cooking-1"])
    assert get(client, "session", **named)["skipped"] == 1

    assert len(ids(get(client, "session/sample", cut=30, limit=3, **named))) == 3
    assert get(client, "session/border", cut=10, **named)["cut"] == 10
    best = ids(get(client, "session/ranked", limit=10, **named))
    post(client, "session/accept", {**named, "cut": 10})
    assert {one.id for one in collection.predictions(status="accepted")} == set(best)
    assert [(one["accepted"], one["finished"]) for one in get(client, "sessions")["items"]] == [(10, True)]


def test_failures_are_json_that_names_the_cause(client, collection):
    def fails(status, kind, cause, path, method="GET", **request):
        response = client.request(method, f"/api/{path}", **request)
        assert (response.status_code, response.json()["error"]) == (status, kind), response.text
        assert cause in response.json()["message"]

    as_json = {"content-type": "application/json"}
    fails(400, "bad_query", "never closed", "search?q=(orbit")
    fails(422, "bad_request", "query.q", "search")
    fails(422, "bad_request", "1000", "search?q=a&limit=1001")
    fails(422, "bad_request", "offset", f"history?offset={10**30}")
    fails(404, "not_found", "nobody", "documents/nobody")
    fails(404, "not_found", "nothing", "session?name=nothing")
    fails(404, "not_found", "openapi.json", "nowhere")
    fails(405, "wrong_method", "GET /api/undo", "undo")
    fails(409, "not_enough_labels", "example", "explain?id=space-1")
    fails(404, "not_found", "nobody", "label", "POST", json={"ids": ["space-1", "nobody"], "category": "a"})
    fails(422, "bad_request", "category", "label", "POST", json={"ids": ["space-1"]})
    fails(422, "bad_request", "gruop", "label", "POST", json={"ids": ["a"], "category": "a", "gruop": "b"})
    fails(400, "bad_input", "name", "label", "POST", json={"ids": ["space-1"], "category": " "})
    fails(422, "bad_request", "JSON", "label", "POST", content="{", headers=as_json)
    fails(422, "bad_request", "Content-Type", "label", "POST", data={"ids": "space-1"})
    fails(400, "bad_input", "name", "groups", headers={"docman-user": "%00"})
    assert not collection.history()


def test_reviewers_and_the_command_line_work_at_once(site, connect, collection, run):
    def review(who, subject):
        client = connect(site)
        client.headers["docman-user"] = who
        for number in range(15):
            post(client, "label", ids=[f"{subject}-{number}"], category=subject)
        assert post(client, "undo")["ids"] == [f"{subject}-14"]

    with ThreadPoolExecutor() as pool:
        reviews = [pool.submit(review, "Zo%C3%AB", "space"), pool.submit(review, "Ben", "cooking")]
        for number in range(14):
            run("label", "medicine", f"medicine-{number}")
        for one in reviews:
            one.result()
    authors = {"space": "Zoë", "cooking": "Ben", "medicine": collection.who}
    assert {(one.id, one.who) for one in collection.labels()} == {
        (f"{subject}-{number}", who) for subject, who in authors.items() for number in range(14)
    }


def test_the_schema_and_the_manual_describe_every_call(client, pytestconfig):
    schema = get(client, "openapi.json")
    manual = (pytestconfig.rootpath / "docs/http-api.md").read_text(encoding="utf-8")
    assert set(schema["components"]["schemas"]["Hit"]["required"]) == set(
        get(client, "search", q="orbit")["items"][0]
    )
    for path, calls in schema["paths"].items():
        for method, call in calls.items():
            assert f"`{method.upper()} {path}`" in manual
            assert call["security"] == [{"HTTPBearer": []}]


def test_a_described_category_sorts_before_any_label(client, collection):
    for name, description in (("astronomy", "rockets and planets"), ("food", "")):
        post(client, "categories/describe", category=name, description=description, group="subject")
    guesses = collection.predictions(["space-3", "cooking-3"], group="subject")
    assert [one.best for one in guesses] == ["astronomy", "food"]
