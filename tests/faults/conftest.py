import asyncio
import sys

import pytest

from tests.faults.life import STEPS
from tests.faults.trial import Bench
from tests.support.homes import house, model  # noqa: F401
from tests.support.scripted import ScriptedModel


@pytest.fixture(scope="session")
def bench(tmp_path_factory):
    """With the whole life played once on a sound disk."""
    if sys.platform != "linux":
        pytest.skip("the failing disk finds a file's path through /proc")
    with ScriptedModel() as server:
        made = Bench(tmp_path_factory.mktemp("life").resolve(), server)
        asyncio.run(made.record(STEPS))
        yield made
