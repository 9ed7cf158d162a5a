import asyncio
import shutil
import threading

import pytest

from nagori.companion import vectors
from nagori.domain.chat import Scope, now
from nagori.domain.errors import NagoriError
from nagori.memory.archive import Archive
from nagori.memory.options import MEANING
from nagori.providers.builtin.catalogue import encoders, model_file
from nagori.recall.meaning.encoder import Encoder
from tests.support.homes import tavern_log, until
from tests.support.hub import folder, hub  # noqa: F401
from tests.support.tiny_bert import publish_encoders, stored_digests, tiny_bert  # noqa: F401


class Owner:
    """Someone with a character, whose models are on the loopback hub."""

    def __init__(self, house, hub, built):  # noqa: F811
        self.house, self.hub, self.built = house, hub, built
        self.entries = publish_encoders(hub)

    async def arrive(self):
        self.companion = self.house.companion
        self.vectors, self.jobs = self.companion.vectors, self.companion.jobs
        self.vectors.models.entries = self.entries
        self.scope = Scope((await self.house.start()).character)
        await self.search("hello")
        return self

    async def search(self, text):
        return await self.companion.memories.search([text], self.scope, now(), limit=3)

    def switch(self, is_on):
        self.companion.preferences.set(MEANING, is_on)

    def has_model(self):
        shutil.copytree(self.built, model_file(self.entries["english"]).parent)

    async def has_talked(self, *lines):
        log = tavern_log(self.house.home.root / "log.jsonl", *lines)
        imported = await self.companion.transfer.import_file(log, to=self.scope.character)
        return await self.companion.library.find(imported.id)

    def stored(self, space="english"):
        return stored_digests(self.house.home.cache, space)

    async def rests(self):
        await until(lambda: not self.vectors.is_working)


@pytest.fixture
async def owner(house, hub, tiny_bert, monkeypatch):  # noqa: F811
    monkeypatch.setattr(vectors, "SETTLE_SECONDS", 0.01)
    return await Owner(house, hub, tiny_bert).arrive()


@pytest.fixture
def gate(monkeypatch):
    """Each batch of messages waits for one release."""
    gate, encode = threading.Semaphore(0), Encoder.encode

    def gated(self, texts, *, as_query):
        assert as_query or gate.acquire(timeout=20)
        return encode(self, texts, as_query=as_query)

    monkeypatch.setattr(Encoder, "encode", gated)
    yield gate
    gate.release(1000)


BACKLOG = [f"the railway strike reached day {day}" for day in range(100)]


async def test_the_switch_downloads_what_is_needed_and_covers_messages_and_facts(owner, house):
    chat = await house.say("my kitten sleeps under the piano", "What a good place for her.")
    await house.companion.facts.add(owner.scope, "Sam eats noodles on Fridays")
    assert not owner.hub.requests
    owner.switch(True)
    await owner.rests()
    assert len(owner.stored()) == 3
    assert {model for model, _start in owner.hub.requests} == {"english"}
    await house.say("the railway is shut", "Oh no.", chat=chat)
    await until(lambda: len(owner.stored()) == 5)
    await house.companion.delete_chat(chat, keep_memory=False)
    await owner.search("cat")
    await house.restart()
    assert len(owner.stored()) == 1
    assert house.faults == []


async def test_another_language_is_offered_once_and_downloaded_when_asked(owner, house):
    owner.has_model()
    await house.say("my kitten sleeps under the piano")
    owner.switch(True)
    await owner.rests()
    for text in ("我的猫在钢琴下面睡觉", "今天的火车又晚点了"):
        await house.say(text)
        await owner.rests()
    [offer] = house.faults
    assert "Others" in offer
    assert not owner.hub.requests
    owner.vectors.resume()
    await owner.rests()
    assert len(owner.stored("multilingual")) == 2


async def test_a_backlog_goes_newest_first_and_gives_way_to_a_reply(owner, house, gate):
    owner.has_model()
    chat = await owner.has_talked(*BACKLOG)
    owner.switch(True)
    gate.release()
    await until(lambda: owner.jobs.running and owner.jobs.running[0].progress.done == 8)
    assert owner.stored() == chat.transcript().digests[:-9:-1].tolist()
    await house.chats.say(chat, "and the train?")
    reply, release = await house.hold(chat, "Still late.", 3)
    gate.release(1000)
    await owner.rests()
    assert (len(owner.stored()), owner.jobs.running) == (16, [])
    release.set()
    await reply.result()
    await until(lambda: len(owner.stored()) == 102)


async def test_a_cancelled_backlog_rests_until_the_next_start(owner, house, gate):
    owner.has_model()
    await owner.has_talked(*BACKLOG)
    owner.switch(True)
    gate.release()
    await until(lambda: len(owner.stored()) == 8)
    owner.jobs.running[0].task.cancel()
    await owner.rests()
    gate.release(1000)
    await house.say("and the train?")
    assert (owner.vectors.is_paused, owner.vectors.is_working) == (True, False)
    await house.restart()
    await owner.arrive()
    await owner.rests()
    assert len(owner.stored()) == len(set(owner.stored())) == 102


async def test_cancelling_the_first_download_takes_back_the_switch(owner):
    owner.hub.faults["english"] = ["stall"]
    owner.switch(True)
    await until(lambda: owner.hub.requests and owner.jobs.running)
    owner.jobs.running[0].task.cancel()
    await until(lambda: not owner.vectors.is_on)


async def test_a_refused_download_is_told_once_and_words_still_recall(owner, house):
    owner.hub.faults["english"] = [403]
    await house.say("my kitten sleeps under the piano")
    owner.switch(True)
    await owner.rests()
    assert "under the piano" in await house.prompt_for("Where does my kitten sleep?")
    await owner.rests()
    [fault] = house.faults
    assert "HTTP 403" in fault


async def test_a_damaged_model_is_told_and_can_be_downloaded_again(owner, house):
    owner.has_model()
    model_file(owner.entries["english"]).write_bytes(b"rubbish")
    await house.say("my kitten sleeps under the piano")
    owner.switch(True)
    await owner.rests()
    [fault] = house.faults
    assert "damaged" in fault
    owner.vectors.resume()
    await owner.rests()
    assert len(owner.stored()) == 2


async def test_switching_off_lets_go_of_the_model_and_keeps_the_vectors(owner, house):
    owner.has_model()
    await house.say("my kitten sleeps under the piano")
    owner.switch(True)
    await owner.rests()
    owner.switch(False)
    await house.say("the railway is shut")
    assert (owner.companion.library.encoders, owner.vectors.is_working) == ({}, False)
    assert len(owner.stored()) == 2


async def test_a_character_can_be_deleted_in_the_middle_of_a_backlog(owner, house, gate):
    owner.has_model()
    await owner.has_talked(*BACKLOG)
    owner.switch(True)
    await until(lambda: any(job.progress.total == 100 for job in owner.jobs.running))
    await asyncio.wait_for(owner.companion.delete_character(owner.scope.character), 10)
    gate.release(1000)
    await owner.rests()
    assert (house.faults, owner.vectors.is_paused) == ([], False)


async def test_a_character_deleted_during_the_download_comes_back_with_their_chats(owner, house):
    chat = await house.say("my kitten sleeps under the piano")
    owner.hub.faults["english"] = ["stall"]
    owner.switch(True)
    await until(lambda: owner.hub.requests)
    undo = await owner.companion.delete_character(chat.character)
    owner.hub.release.set()
    await owner.rests()
    await undo()
    assert chat.id in (await owner.companion.library.shelf(chat.character)).summaries


def test_the_setting_states_the_sizes_of_the_real_downloads():
    assert all(f" {entry.size / 1e6:.0f} MB" in MEANING.help for entry in encoders().values())


async def test_a_command_gets_its_vectors_without_touching_the_switch(owner, house):
    owner.has_model()
    await owner.has_talked(*BACKLOG)
    assert list(await owner.vectors.complete(owner.scope, download=True)) == ["english"]
    assert len(owner.stored()) == 100
    assert (owner.vectors.is_on, owner.companion.library.encoders) == (False, {})


async def test_a_cache_that_cannot_be_written_is_named(owner, house):
    owner.has_model()
    await house.say("my kitten sleeps under the piano")
    name = model_file(owner.entries["english"]).parent.name
    taken = house.home.cache / "recall" / owner.scope.character / f"english.{name}.1.vectors"
    taken.mkdir(parents=True)
    with pytest.raises(NagoriError, match="Vectors could not be saved"):
        await owner.vectors.complete(owner.scope, download=False)


async def test_a_chat_that_is_deleted_while_it_is_read_stops_nothing(owner, house, monkeypatch):
    owner.has_model()
    await house.say("my kitten sleeps under the piano", "What a good place for her.")
    chat, follow = await owner.has_talked(*BACKLOG), Archive._follow

    async def deleting(self, followed, report):
        if followed.id == chat.id:
            await house.chats.delete(chat, keep_memory=False)
        return await follow(self, followed, report)

    monkeypatch.setattr(Archive, "_follow", deleting)
    # Too long to be held in memory, so the log is read.
    await house.chats.say(chat, "the strike is over " * 2000)
    owner.switch(True)
    await owner.rests()
    assert not chat.path.exists()
    assert house.faults == [] and not owner.vectors.is_paused
    assert len(owner.stored()) == 2
