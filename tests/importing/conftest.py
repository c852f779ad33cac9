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
