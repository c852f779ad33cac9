import pytest


@pytest.fixture
def filled_template(cached_template):
    return cached_template
