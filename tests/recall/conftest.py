from array import array
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from nagori.domain.chat import Message, Scope
from nagori.recall.index import Query, RecallIndex
from nagori.recall.words import key_of

SCOPE = Scope("mira")
START = datetime(2025, 3, 1, 12, tzinfo=UTC)


class Transcript:
    def __init__(self, messages):
        self.messages = list(messages)
        self.digests = array("q", (key_of(f"{each.id}/{each.revision}") for each in messages))
        self.asked_for = []

    def __len__(self):
        return len(self.messages)

    def read(self, positions):
        for position in positions:
            self.asked_for.append(position)
            yield self.messages[position]


class Memory:
    """An index, and the chats that it has been told of."""

    def __init__(self, folder):
        self.folder = folder
        self.index = RecallIndex(folder)
        self.chats = {}
        self._numbers = count()

    def message(self, text, **fields):
        """The user's next message, a minute after the last."""
        number = next(self._numbers)
        usual = {"role": "user", "speaker": "Noor", "at": START + timedelta(minutes=number)}
        return Message(id=str(number), text=text, **usual | fields)

    def reply(self, text, **fields):
        return self.message(text, role="assistant", speaker="Mira", **fields)

    def follow(self, chat, *messages, scope=SCOPE, stamp="stamp", **options):
        """Make these the chat's messages, and return the positions that the index read."""
        messages = [self.message(each) if isinstance(each, str) else each for each in messages]
        transcript = Transcript(messages)
        self.index.follow(chat, stamp, scope, transcript, **options)
        self.chats[chat] = messages
        return transcript.asked_for

    def apart(self, *texts):
        """Follow each text as a chat of its own, so that none is another's neighbour."""
        for text in texts:
            self.follow(f"chat {len(self.chats)}", text)

    def search(self, text, limit=10, scope=SCOPE, asked_at=START + timedelta(300), **fields):
        return self.index.search(Query(text, scope, asked_at, **fields), limit)

    def text_of(self, hit):
        return self.chats[hit.chat][hit.position].text

    def found(self, text, **options):
        return [self.text_of(hit) for hit in self.search(text, **options)]

    def recalled(self, text, **options):
        return [self.text_of(hit) for hit in self.search(text, **options) if hit.strong]

    def reopen(self):
        self.index.close()
        self.index = RecallIndex(self.folder)


@pytest.fixture(scope="session")
def new_memory():
    return Memory


@pytest.fixture
def memory(tmp_path):
    memory = Memory(tmp_path / "index")
    yield memory
    memory.index.close()
