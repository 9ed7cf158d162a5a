import pytest

from tests.faults.disk import Disk, Write, linux_only
from tests.faults.trial import ADVICE
from tests.support.driver import until

pytestmark = linux_only


def failing(app, fault, act, nth=1):
    log = app.navigator.chat.path
    return Disk(log.parent, fault, Write(act, "/*.jsonl", nth)).mounted()


@pytest.mark.parametrize(
    ("fault", "act"),
    [("full", "write"), ("full once", "sync"), ("denied", "open"), ("held", "open")],
)
async def test_a_message_that_the_disk_refuses_stays_in_the_box_and_goes_once(app, fault, act):
    with failing(app, fault, act):
        await app.send("Do not lose me.")
        await app.sees(ADVICE[fault])
    assert app.navigator.chat.path.name in app.seen()
    assert app.box.text == "Do not lose me." and len(app.texts) == 1
    await app.press("Return")
    await until(lambda: app.texts[1:] == ["Do not lose me.", "I see."])


async def test_a_message_that_was_saved_does_not_come_back_when_its_title_is_not(app):
    with failing(app, "full once", "write", nth=2):
        await app.say("Only once.")
        await app.sees("Free some space")
    assert app.box.text == "" and app.texts[1:] == ["Only once.", "I see."]
