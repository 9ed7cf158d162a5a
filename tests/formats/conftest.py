import json

import pytest

from nagori.formats.reader import read_file


@pytest.fixture
def read(tmp_path):
    """Save bytes, text or JSON as a file, and read that."""

    def save_and_read(content, name="file.dat", **options):
        if not isinstance(content, bytes | str):
            content = json.dumps(content)
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(path, **options)

    return save_and_read
