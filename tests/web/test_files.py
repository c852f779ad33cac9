"""Uploads and page pictures over HTTP."""

from files import pdf

import docman


def test_uploaded_files_are_added_and_have_pictures(empty, serve, connect):
    client = connect(serve(empty))
    files = {"post/bill.pdf": pdf("A bill for paint"), "broken.pdf": b"%PDF-1.4 and no more"}
    added = client.post("/api/files", files=[("files", one) for one in files.items()]).json()
    assert added["added"] == 1
    assert [(one["file"], one["cause"]) for one in added["skipped"]] == [
        (str(empty.uploads / "broken.pdf"), "damaged")
    ]
    id = empty.search("paint")[0].id
    picture = client.get(f"/api/documents/{id}/pages/1")
    assert (picture.headers["content-type"], picture.content[:3]) == ("image/jpeg", b"\xff\xd8\xff")
    assert client.get(f"/api/documents/{id}/pages/2").status_code == 404
    assert client.get(f"/api/documents/{id}/pages/1?width=99999").status_code == 400
    assert client.post("/api/files").status_code == 422


def test_an_upload_past_the_limit_is_refused_and_nothing_is_kept(empty, serve, connect):
    (empty.folder / "config.toml").write_text("[serve]\nmax_upload_mb = 1\n")
    with docman.open(empty.folder) as limited:
        response = connect(serve(limited)).post("/api/files", files={"files": ("a.txt", b"word " * 250_000)})
    assert response.status_code == 413
    assert "max_upload_mb" in response.json()["message"]
    assert not empty.uploads.exists()
