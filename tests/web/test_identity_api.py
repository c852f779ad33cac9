from pathlib import Path


def test_a_doubt_is_listed_settled_and_split(empty, serve, connect):
    Path("scan.txt").write_text("An invoice for forty lanterns")
    empty.add_files("scan.txt")
    empty.label([empty.search("*")[0].id], "invoice")
    Path("scan.txt").write_text("A contract to maintain the garden")
    empty.add_files("scan.txt")
    client = connect(serve(empty))

    (pair,) = client.get("/api/unsure-pairs").json()["items"]
    old, new = pair["old"]["id"], pair["new"]["id"]
    assert pair["excerpts"] == ["An invoice for forty lanterns", "A contract to maintain the garden"]
    assert client.post("/api/settle", json={"old": old, "new": "nowhere", "same": True}).status_code == 404
    assert client.post("/api/settle", json={"old": old, "new": new, "same": True}).status_code == 204
    assert [one["id"] for one in client.get("/api/sources", params={"id": old}).json()["items"]] == [new, old]
    assert client.post("/api/split", json={"id": new}).json() == {"ids": [new, old]}
    assert client.get("/api/unsure-pairs").json()["total"] == 0

    client.post("/api/remove", json={"ids": [new]})
    assert [one["id"] for one in client.get("/api/removed").json()["items"]] == [new]
    assert client.post("/api/bring-back", json={"ids": [new]}).json() == {"ids": [new]}


def test_an_upload_that_was_removed_comes_back_when_uploaded_again(empty, serve, connect):
    client = connect(serve(empty))
    for _ in range(2):
        assert client.post("/api/files", files={"files": ("a.txt", b"Moss on walls")}).json()["added"] == 1
        empty.remove([empty.search("moss")[0].id])
