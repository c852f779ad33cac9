import re


def test_a_group_in_the_address_does_not_label_in_the_default_group(client, collection):
    response = client.post("/api/label?group=sender", json={"ids": ["space-1"], "category": "x"})
    assert response.status_code == 422 and "belong in the body" in response.json()["message"]
    assert collection.labels() == []


def test_every_call_refuses_an_unknown_parameter(client):
    for path, methods in client.get("/api/openapi.json").json()["paths"].items():
        for method in methods:
            response = client.request(method, re.sub(r"{\w+}", "1", path), params={"grop": "x"})
            assert response.status_code == 422 and "'grop'" in response.json()["message"], path
