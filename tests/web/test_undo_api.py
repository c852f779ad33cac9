def test_every_change_gives_the_number_that_undoes_it(client, collection):
    labeled = client.post("/api/label", json={"ids": ["space-1"], "category": "x"})
    skipped = client.post("/api/skip", json={"ids": ["space-2"]})
    step = labeled.json()["action"]
    assert labeled.headers["docman-action"] == str(step)
    assert collection.action(int(skipped.headers["docman-action"])).kind == "skip"
    assert "docman-action" not in client.post("/api/unlabel", json={"ids": ["space-3"]}).headers

    assert client.post("/api/undo", json={"action": step}).json()["ids"] == ["space-1"]
    assert client.post("/api/undo", json={"action": step}).status_code == 400
    assert [one.undone for one in collection.history()] == [False, True]
    assert client.post("/api/redo").json()["number"] == step


def test_deleting_says_how_many_labels_it_touches(client, collection):
    collection.label(["space-1", "space-2"], "x")
    preview = client.post("/api/categories/delete", json={"category": "x", "dry_run": True}).json()
    assert (preview["labeled"], preview["action"], len(collection.labels())) == (2, None, 2)
    assert client.post("/api/categories/delete", json={"category": "x"}).json()["action"] == 2


def test_a_caller_keeps_their_steps_under_a_new_name(client, collection):
    collection.acting_as("guest").label(["space-1"], "x")
    client.post("/api/reviewer/rename", json={"name": "Ann"}, headers={"docman-user": "guest"})
    assert client.post("/api/undo", headers={"docman-user": "Ann"}).json()["who"] == "Ann"


def test_two_callers_disagree_and_settle(client):
    def label(who, category, **more):
        body = {"ids": ["space-1"], "category": category, **more}
        return client.post("/api/label", json=body, headers={"docman-user": who}).json()

    label("ann", "x")
    assert label("bob", "y")["disputed"] == {"space-1": "ann: is x"}
    assert [one["id"] for one in client.get("/api/conflicts").json()["items"]] == ["space-1"]
    assert label("bob", "y", settle=True)["settled"] == ["space-1"]
    assert [one["who"] for one in client.get("/api/opinions?id=space-1").json()["items"]] == [
        "ann",
        "bob",
        "bob",
    ]
    assert client.get("/api/agreement").json()["items"][0]["agreed"] == 0
