import pytest


@pytest.fixture
def find(empty):
    """The ids of a query's hits, in order of id."""
    return lambda query: sorted(hit.id for hit in empty.search(query, limit=None))
