import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support import audio

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Tests must never write to the keyring of whoever runs them.
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
# Nor may they knock at the ports of that person's own model servers.
os.environ["NAGORI_LOCAL_SERVERS"] = ""
# Tests start hundreds of processes, each of which would compile the whole package again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
audio.isolate()


@pytest.fixture(scope="session")
def samples():
    """Other people's real files, which are not part of the project."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "samples"
    if not folder.is_dir():
        pytest.skip("no sample files beside the checkout")
    return folder
