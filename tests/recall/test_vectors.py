import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nagori.recall.meaning import slots
from nagori.recall.meaning.bank import Bank
from nagori.recall.meaning.embedding import embed_all
from nagori.recall.meaning.encoder import Encoder
from nagori.recall.meaning.slots import SLOT
from tests.recall.conftest import SCOPE, Transcript
from tests.support.tiny_bert import stored_digests, tiny_bert  # noqa: F401

TEXTS = ("my kitten sleeps", "the railway again", "noodles for lunch")
CHINESE = ("我的猫在睡觉", "车又来晚了", "中午吃了面")


class Counting(Encoder):
    def __init__(self, folder):
        super().__init__(folder)
        self.read = []

    def encode(self, texts, *, as_query):
        self.read += [] if as_query else texts
        return super().encode(texts, as_query=as_query)


@pytest.fixture
def encoders(tiny_bert):  # noqa: F811
    return {"english": Counting(tiny_bert), "multilingual": Counting(tiny_bert)}


def embed(memory, encoders):
    """Return the texts that the English model had to read."""
    encoders["english"].read.clear()
    embed_all(memory.index, {id: Transcript(it) for id, it in memory.chats.items()}, encoders)
    return encoders["english"].read


def likeness(memory, encoders, text):
    return memory.index.vectors.likeness(text, encoders)


def nearest(memory, encoders, text, count=1):
    layout = memory.index._layout(SCOPE)
    entries = likeness(memory, encoders, text).nearest(count, layout.length > 0)
    return [memory.chats[layout.chats[layout.home[it]]][layout.position[it]].text for it in entries]


def digests(memory, chat):
    return sorted(Transcript(memory.chats[chat]).digests)


def test_a_query_is_compared_with_its_own_language(memory, encoders):
    memory.follow("chat", *TEXTS, *CHINESE)
    embed(memory, encoders)
    assert nearest(memory, encoders, "cat", 10)[0] == TEXTS[0]
    assert sorted(nearest(memory, encoders, "cat", 10)) == sorted(TEXTS)
    assert nearest(memory, encoders, "面") == [CHINESE[2]]
    found = likeness(memory, encoders, "train")
    cosines = found.of(np.array([[0, 1, 2], [3, -1, 5]]))
    assert cosines[0].argmax() == 1
    assert np.isnan(cosines[1]).all()
    assert found.space == "english"
    assert (found.usual, found.spread) == pytest.approx((cosines[0].mean(), cosines[0].std()))


def test_an_english_word_finds_a_chinese_memory_that_needs_only_one_model(memory, encoders):
    memory.follow("chat", *CHINESE, "OK", "👍")
    assert memory.index.vectors.needed() == ["multilingual"]
    del encoders["english"]
    embed_all(memory.index, {"chat": Transcript(memory.chats["chat"])}, encoders)
    assert nearest(memory, encoders, "kitten") == [CHINESE[0]]


def test_a_stray_foreign_message_needs_no_second_model(memory):
    memory.follow("chat", *TEXTS * 9, "my kitten likes noodles", CHINESE[0])
    memory.follow("long", *(f"the railway strike reached day {n}" for n in range(20)))
    assert memory.index.vectors.needed() == ["english"]


def test_there_is_no_likeness_without_vectors_or_words(memory, encoders):
    memory.follow("chat", *TEXTS)
    assert likeness(memory, encoders, "cat") is None
    embed(memory, encoders)
    assert [likeness(memory, encoders, text) for text in ("", "?!", "猫")] == [None] * 3


def test_the_model_sees_no_secret_and_no_hidden_message(memory, encoders):
    memory.follow("chat", "my password is hunter2!x9", memory.message("kitten", hidden=True))
    [text] = embed(memory, encoders)
    assert "password" in text
    assert "hunter2" not in text


def test_only_new_messages_are_read_even_when_the_index_is_rebuilt(memory, encoders):
    memory.follow("chat", *TEXTS)
    assert embed(memory, encoders) == [*reversed(TEXTS)]
    memory.reopen()
    memory.follow("chat", "late", *memory.chats["chat"])
    assert embed(memory, encoders) == ["late"]
    assert nearest(memory, encoders, "ramen") == [TEXTS[2]]


def test_another_model_starts_again(memory, encoders):
    memory.follow("chat", *TEXTS)
    embed(memory, encoders)
    encoders["english"].name = "newer"
    assert likeness(memory, encoders, "cat") is None
    assert len(embed(memory, encoders)) == 3
    assert len(list(memory.folder.glob("english.*"))) == 1


@pytest.mark.parametrize("is_open", [True, False])
def test_a_deleted_chat_leaves_no_vector(memory, encoders, is_open):
    memory.follow("gone", *TEXTS[:2])
    memory.follow("kept", TEXTS[2])
    embed(memory, encoders)
    memory.index.save()
    if not is_open:
        memory.reopen()
    memory.index.drop("gone")
    del memory.chats["gone"]
    memory.index.save()
    [path] = memory.folder.glob("english.*")
    assert np.count_nonzero(np.fromfile(path, SLOT)["values"].any(1)) == 1
    assert stored_digests(memory.folder) == digests(memory, "kept")
    memory.follow("new", "cat")
    assert embed(memory, encoders) == ["cat"]
    assert nearest(memory, encoders, "ramen", 9) == [TEXTS[2], "cat"]
    assert path.stat().st_size == 3 * SLOT.itemsize


def test_a_space_that_was_read_while_entries_were_renumbered_is_read_again(memory, encoders):
    memory.follow("gone", *TEXTS[:2])
    memory.follow("kept", TEXTS[2])
    adopt = memory.index.vectors.opening("english", encoders["english"])()
    memory.index.drop("gone")
    memory.index.save()
    assert not adopt()


def cloud(count, seed=0):
    """Unit vectors that lean one way and vary along few directions, as a model's do."""
    random = np.random.default_rng(0)
    lean, directions = random.normal(0, 12, 384), random.normal(size=(24, 384))
    vectors = lean + np.random.default_rng(seed).normal(size=(count, 24)) @ directions
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


def filled(path, vectors):
    numbers = np.arange(len(vectors))
    bank = Bank(path, numbers)
    for part in np.array_split(numbers, 1 + len(numbers) // 50):
        bank.add(part, part, vectors[part])
    return bank


@pytest.mark.parametrize("largest_mapped", [0, slots.LARGEST_MAPPED])
def test_the_scan_of_signs_keeps_the_nearest_allowed(tmp_path, monkeypatch, largest_mapped):
    monkeypatch.setattr(slots, "LARGEST_MAPPED", largest_mapped)
    vectors, allowed = cloud(40_000), np.arange(40_000) % 3 > 0
    bank = filled(tmp_path / "file", vectors)
    for query in cloud(5, seed=1):
        likely = bank.likely(query, 500, allowed)
        exact = np.argsort(-np.where(allowed, vectors @ query, -1))[:10]
        assert len(set(likely)) == 500
        assert allowed[likely].all()
        assert np.isin(exact, likely).sum() >= 9
        assert bank.cosines(query, exact) == pytest.approx(vectors[exact] @ query, abs=2e-3)
    bank.close()


@given(st.integers(0, 8 * SLOT.itemsize), st.sets(st.integers(0, 64 * SLOT.itemsize), max_size=4))
def test_damage_costs_only_the_vectors_that_it_touches(length, flipped_bits):
    vectors, numbers = cloud(8), np.arange(8)
    with TemporaryDirectory() as folder:
        filled(path := Path(folder, "file"), vectors).close()
        data = bytearray(path.read_bytes()[:length])
        for bit in (bit for bit in flipped_bits if bit // 8 < length):
            data[bit // 8] ^= 1 << bit % 8
        path.write_bytes(data)
        lost = {bit // 8 // SLOT.itemsize for bit in flipped_bits} | {
            *range(length // SLOT.itemsize, 8)
        }
        bank = Bank(path, numbers)
        missing = np.flatnonzero(np.isnan(bank.cosines(vectors[0], numbers)))
        assert set(missing) == lost - {8}
        bank.add(missing, missing, vectors[missing])
        bank.close()
        bank = Bank(path, numbers)
        assert bank.cosines(vectors[0], numbers) == pytest.approx(vectors @ vectors[0], abs=2e-3)
        bank.close()


def test_a_file_that_is_wiped_while_in_use_gives_no_cosines(tmp_path):
    vectors, numbers = cloud(8), np.arange(8)
    bank = filled(tmp_path / "file", vectors)
    with (tmp_path / "file").open("r+b") as file:
        file.write(b"\xff" * SLOT.itemsize)
    assert np.isnan(bank.cosines(vectors[0], numbers)).tolist() == [True] + [False] * 7
    bank.close()


WRITER = """
import sys, numpy as np
from pathlib import Path
from nagori.recall.meaning.bank import Bank
bank = Bank(Path(sys.argv[1]), np.arange(100_000))
for number in range(0, 100_000, 4):
    part = np.arange(number, number + 4)
    bank.add(part, part, np.eye(384, dtype=np.float32)[part % 384])
    print(number + 4, flush=True)
"""


def test_a_kill_loses_nothing_that_was_added(tmp_path):
    command = [sys.executable, "-c", WRITER, tmp_path / "file"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as writer:
        while (added := int(writer.stdout.readline())) < 1000:
            pass
        writer.kill()
    bank = Bank(tmp_path / "file", np.arange(100_000))
    assert bank.count >= added
    numbers = np.arange(bank.count)
    assert (bank.cosines(np.eye(384, dtype=np.float32)[5], numbers) == (numbers % 384 == 5)).all()
    bank.close()
