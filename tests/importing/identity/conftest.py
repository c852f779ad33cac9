import pytest


@pytest.fixture
def write(tmp_path):
    """Write a file below the folder `in`."""

    def write(name, content):
        path = tmp_path / "in" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def find(empty):
    """The ids of a query's hits, in order of id."""
    return lambda query: sorted(hit.id for hit in empty.search(query, limit=None))
