import re

import pytest

import docman
from docman.web import create_app

MARKUP = "<img src=x onerror=alert(1)>'\"</script>"


def test_every_call_and_page_needs_the_token(client, stranger, site, connect, collection):
    paths = client.get("/api/openapi.json").json()["paths"]
    calls = [(method, path.replace("{id}", "space-1")) for path in paths for method in paths[path]]
    pages = ["/", "/search", "/review", "/document?id=space-1", "/export", "/api/openapi.json", "/nowhere"]
    for method, path in [*calls, *(("get", page) for page in pages)]:
        for caller in (stranger, connect(site, "wrong")):
            response = caller.request(method, path)
            assert response.status_code == 401, path
            assert "docman serve" in response.text
    assert collection.count() == 160


def test_the_link_carries_the_token_once(stranger):
    response = stranger.get("/search?q=orbit&token=test-token")
    assert (response.status_code, response.headers["location"]) == (303, "/search?q=orbit")
    cookie = response.headers.get_list("set-cookie")[0]
    assert "HttpOnly" in cookie
    assert "SameSite=strict" in cookie
    assert "test-token" not in cookie
    page = stranger.get("/search?q=orbit")
    assert page.status_code == 200
    assert "test-token" not in page.text


def test_a_link_signs_in_only_with_the_token_and_only_to_this_site(stranger, site):
    for path in ("/?token=wrong", "/?token=é", "/?token=", "/api/search?q=orbit&token=test-token"):
        assert stranger.get(path).status_code == 401
    for path in ("//other.example/", "/%5Cother.example/"):
        target = stranger.get(f"{site}{path}?token=test-token").headers["location"]
        assert re.match(r"/[^/\\]", target)


def test_only_known_host_names_are_answered(client):
    for host in ("localhost:1", "LOCALHOST", "[::1]:80", "127.0.0.1", "archive.example"):
        assert client.get("/api/groups", headers={"host": host}).status_code == 200
    for host in ("other.example", "localhost.other.example", "127.0.0.1.other.example", "[", ""):
        response = client.get("/api/groups", headers={"host": host})
        assert (response.status_code, response.json()["error"]) == (403, "forbidden")


def test_other_sites_can_neither_read_nor_change(stranger, site, collection):
    stranger.get("/?token=test-token")
    labeling = {"ids": ["space-1"], "category": "space"}
    for headers in (
        {"origin": "http://other.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site", "sec-fetch-dest": "image"},
    ):
        assert stranger.post("/api/label", json=labeling, headers=headers).status_code == 403
        response = stranger.get("/api/search?q=orbit", headers=headers)
        assert response.status_code == 403
        assert "access-control-allow-origin" not in response.headers
    assert not collection.labels()
    assert stranger.post("/api/label", json=labeling, headers={"origin": site}).status_code == 200


def test_every_response_has_the_content_security_policy(client, stranger):
    for response in (client.get("/search"), client.get("/api/nowhere"), stranger.get("/")):
        policy = response.headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy
        assert response.headers["x-content-type-options"] == "nosniff"


def test_large_requests_are_refused_whether_or_not_they_state_their_size(collection, serve, connect):
    (collection.folder / "config.toml").write_text("[serve]\nmax_request_mb = 1\n")
    body = b'{"documents": [{"text": "' + b"word " * 250_000 + b'"}]}'
    with docman.open(collection.folder) as limited:
        client = connect(serve(limited))
        for content in (body, iter([body[:600_000], body[600_000:]])):
            response = client.post(
                "/api/documents", content=content, headers={"content-type": "application/json"}
            )
            assert response.status_code == 413
            assert "max_request_mb" in response.json()["message"]
    assert collection.count() == 160


def test_users_text_is_only_text_on_every_page(client, taught):
    hostile = docman.Document(MARKUP, MARKUP, f"orbit rocket {MARKUP}", {MARKUP: MARKUP}, MARKUP)
    (id,) = taught.add([hostile]).ids
    taught.acting_as(MARKUP).label([id], MARKUP)
    taught.create_group(MARKUP)
    taught.isolate(MARKUP).note(id, MARKUP)
    for path, query in [
        ("/", {}),
        ("/history", {}),
        ("/search", {"q": "onerror"}),
        ("/search", {"q": MARKUP}),
        ("/search", {"like": id}),
        ("/search", {"q": "onerror", "topics": "on"}),
        ("/document", {"id": id}),
        ("/document", {"id": f"no {MARKUP}"}),
        ("/review", {"id": id}),
        ("/category", {"name": MARKUP}),
        ("/sessions", {}),
        ("/session", {"name": MARKUP, "id": id}),
        ("/session/answers", {"name": MARKUP}),
        ("/session/border", {"name": MARKUP}),
    ]:
        page = client.get(path, params=query).text
        assert "&lt;img" in page, path
        assert "<img src=x" not in page, path
        assert page.count("</script>") == 1, path


def test_an_original_is_saved_and_never_run(client, collection, tmp_path):
    file = tmp_path / "Gebühr; 'a'.html"
    file.write_text("<p>A zeppelin</p><script>alert(1)</script>")
    collection.add_files(file)
    response = client.get("/original", params={"id": collection.search("zeppelin")[0].id})
    assert response.content == file.read_bytes()
    assert response.headers["content-type"] == "application/octet-stream"
    assert response.headers["content-disposition"].startswith("attachment")
    assert "sandbox" in response.headers["content-security-policy"]


def test_only_files_of_the_collection_are_served(client, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("not for the page")
    claim = {"id": str(secret), "source": str(secret), "text": "a claim", "metadata": {"path": str(secret)}}
    (id,) = client.post("/api/documents", json={"documents": [claim]}).json()["ids"]
    for wanted in (id, str(secret), "../secret.txt"):
        assert client.get("/original", params={"id": wanted}).status_code == 404
    assert client.get("/static/%2e%2e/guard.py").status_code == 404


@pytest.mark.parametrize("token", ["", "two words", "é"])
def test_a_token_that_cannot_be_sent_is_refused(empty, token):
    with pytest.raises(docman.InputError, match="token"):
        create_app(empty, token)
