import pytest

from nagori.companion.events import VectorsChanged
from tests.support.driver import until
from tests.support.hub import folder, hub  # noqa: F401
from tests.support.tiny_bert import publish_encoders, stored_digests


@pytest.fixture
def vectors(hub, app):  # noqa: F811
    app.companion.vectors.models.entries = publish_encoders(hub, 403)
    app.companion.events.emit(VectorsChanged())
    return app.companion.vectors


async def test_the_switch_says_its_size_and_a_failed_download_can_be_repeated(vectors, app):
    await app.say("my kitten sleeps under the piano")
    await app.sees("Downloads 3 MB once.")
    await app.click("Recall by meaning")
    await app.sees("HTTP 403", seconds=30)
    await app.sees("The model for this memory's language is missing.")
    await app.click("Download 3 MB")
    await until(lambda: len(stored_digests(app.home.cache)) == 3, seconds=30)
    assert "is missing" not in app.seen()
