import math
import os

import numpy as np
import pytest

from nagori.recall.meaning.encoder import Encoder
from nagori.recall.meaning.spaces import ENGLISH, MULTILINGUAL, space_of
from nagori.recall.words import fold, runs_of
from tests.support import real_model
from tests.support.tiny_bert import WORDS, tiny_bert, weights  # noqa: F401


@pytest.fixture(scope="module")
def encoder(tiny_bert):  # noqa: F811
    return Encoder(tiny_bert)


def unrounded(words):
    """BERT's forward pass, in floating point."""
    held, layer = weights(), "encoder.layer.0"

    def dense(x, name):
        return x @ held[f"{layer}.{name}.weight"].T + held[f"{layer}.{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * held[f"{name}.LayerNorm.weight"] + held[f"{name}.LayerNorm.bias"]

    ids = [WORDS.index(word) for word in ("[CLS]", *words, "[SEP]")]
    tables = (held[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position"))
    x = next(tables)[ids] + next(tables)[: len(ids)]
    x = norm(x + held["embeddings.token_type_embeddings.weight"][0], "embeddings")
    query, key, value = (
        dense(x, f"attention.self.{name}").reshape(len(ids), 4, 96).swapaxes(0, 1)
        for name in ("query", "key", "value")
    )
    shares = np.exp(query @ key.swapaxes(1, 2) / 96**0.5)
    mixed = (shares / shares.sum(2, keepdims=True) @ value).swapaxes(0, 1).reshape(x.shape)
    x = norm(x + dense(mixed, "attention.output.dense"), f"{layer}.attention.output")
    wide = dense(x, "intermediate.dense")
    wide *= (1 + np.vectorize(math.erf)(wide / 2**0.5)) / 2
    mean = norm(x + dense(wide, "output.dense"), f"{layer}.output").mean(0)
    return mean / np.linalg.norm(mean)


@pytest.mark.parametrize("text", ["", "cat", "late train ramen kitten late"])
def test_the_built_model_agrees_with_the_published_one(encoder, text):
    [vector] = encoder.encode([text], as_query=False)
    assert vector @ unrounded(text.split()) == pytest.approx(1, abs=5e-4)


def test_a_vector_does_not_depend_on_its_company(encoder):
    texts = ["cat", "late train " * 5000, "", "[SEP] \0 😺"]
    together = encoder.encode(texts, as_query=False)
    alone = [encoder.encode([text], as_query=False)[0] for text in texts]
    assert np.array_equal(together, alone)
    assert np.linalg.norm(together, axis=1) == pytest.approx(1)


def test_queries_and_passages_get_their_own_prefixes(encoder, tiny_bert):  # noqa: F811
    prefixed = Encoder(tiny_bert, "late ", "ramen ")
    for as_query, text in ((True, "late cat"), (False, "ramen cat")):
        expected = encoder.encode([text], as_query=False)
        assert np.array_equal(prefixed.encode(["cat"], as_query=as_query), expected)


def test_the_runtime_is_told_to_send_no_telemetry(tiny_bert, monkeypatch):  # noqa: F811
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "0")
    Encoder(tiny_bert)
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


@pytest.mark.parametrize(
    ("text", "space"),
    [
        ("ok", ENGLISH),
        ("Ana · due 20:30 · lantern", ENGLISH),
        ("We had coffee at the café in Los Angeles on the way back home", ENGLISH),
        ("She taught me that 名残 is what stays with you afterwards", ENGLISH),
        ("好", MULTILINGUAL),
        ("我的 MacBook Pro 又坏了", MULTILINGUAL),
        ("昨日ラーメンを食べた", MULTILINGUAL),
        ("고양이를 키워요", MULTILINGUAL),
        ("У меня есть кошка", MULTILINGUAL),
        ("Tengo una gata que se llama Luna", MULTILINGUAL),
        ("Ich habe eine Katze", MULTILINGUAL),
    ],
)
def test_a_text_goes_to_the_model_that_can_read_it(text, space):
    assert space_of(runs_of(fold(text))) == space


@pytest.mark.timeout(real_model.TIMEOUT)
def test_the_real_english_model_finds_answers_that_share_no_word_with_their_questions():
    pairs = {
        "where does our cat nap?": "My kitten sleeps on the radiator all winter.",
        "what instrument can i play?": "Took cello lessons for nine years.",
        "any food allergies?": "Peanuts make my throat swell up.",
    }
    encoder = real_model.english_encoder()
    questions = encoder.encode(list(pairs), as_query=True)
    answers = encoder.encode(list(pairs.values()), as_query=False)
    assert (questions @ answers.T).argmax(1).tolist() == [0, 1, 2]
