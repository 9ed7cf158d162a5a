import pytest

from nagori.providers.client import ModelClient
from tests.support.canned import CannedServer


@pytest.fixture
def server():
    with CannedServer() as running:
        yield running


@pytest.fixture
async def client():
    opened = ModelClient()
    yield opened
    await opened.aclose()


@pytest.fixture
def ask(client, server):
    """Put a request to `server`, and return all that was heard of the reply."""
    return lambda *messages, **options: server.ask(client, *messages, **options)
