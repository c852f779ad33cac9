import docman


def test_a_thread_is_listed_and_answered_whole(client, collection):
    question = docman.Document("m1", "Roof", "It leaks", {"message_id": "<1@x>", "date": "2024-03-05"})
    reply = docman.Document("m2", "Re: Roof", "Mend it", {"in_reply_to": "<1@x>", "date": "2024-03-06"})
    collection.add([reply, question])
    assert [one["id"] for one in client.get("/api/thread?id=m2").json()["items"]] == ["m1", "m2"]
    labeled = client.post("/api/label", json={"ids": ["m2"], "category": "house", "thread": True})
    assert labeled.json()["ids"] == ["m2", "m1"]
    assert client.get("/api/thread?id=none").status_code == 404
