import pytest

from nagori.domain.chat import ChatInfo, Scope
from nagori.store.chat import Chat
from nagori.store.chat_log import write_log
from tests.support.homes import NOON


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "characters" / "mira" / "chats" / "one.jsonl"
    write_log(path, ChatInfo(format=1, scope=Scope("mira"), created=NOON), [])
    return path


@pytest.fixture
def reopen(log, tmp_path):
    return lambda: Chat(log, tmp_path / "checkpoint")
