from samples import subject_of

SPACE = {"name": "space"}


def listed(client, path, **query):
    return [item["id"] for item in client.get(f"/api/session/{path}", params=SPACE | query).json()["items"]]


def test_a_client_that_marks_only_the_noes_is_told_what_it_passed_over(client):
    client.post("/api/sessions", json=SPACE | {"like": ["space-0"], "group": "tags"})
    page = listed(client, "next", limit=100)
    noes = [id for id in page if subject_of(id) != "space"]
    client.post("/api/session/mark", params=SPACE, json={"ids": noes, "relevant": False})
    status = client.post("/api/session/finish", params=SPACE).json()
    assert (status["likely_done"], status["can_stop"], status["skipped"]) == (False, False, 39)
    assert listed(client, "skipped", limit=100) == [id for id in page if id not in noes]
    assert listed(client, "documents") == ["space-0"]


def test_a_session_within_a_scope_lists_what_it_accepted(client, collection):
    hits = {hit.id for hit in collection.search("crater", None)}
    status = client.post("/api/sessions", json=SPACE | {"query": "orbit", "within": "crater"}).json()
    assert (status["within"], status["unread"]) == ("crater", len(hits))
    above = listed(client, "ranked", limit=5)
    client.post("/api/session/accept", params=SPACE | {"cut": 5})
    assert set(listed(client, "documents")) == set(above) <= hits
    assert client.get("/api/session", params=SPACE).json()["border"]["cut"] == 5
