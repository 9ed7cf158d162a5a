"""A one-layer BERT with random weights, in which the words of a group mean the same."""

import json
from functools import cache

import numpy as np
import pytest
from msgspec.structs import replace

from nagori.recall.meaning.slots import SLOT, are_sound

GROUPS = [
    "[UNK]",
    "[CLS]",
    "[SEP]",
    "cat kitten 猫",
    "train railway 车",
    "ramen noodles 面",
    "late",
]
WORDS = [word for group in GROUPS for word in group.split()]
CONFIG = {
    "hidden_size": 384,
    "num_attention_heads": 4,
    "num_hidden_layers": 1,
    "layer_norm_eps": 1e-12,
}


@cache
def weights():
    random = np.random.default_rng(0)
    meanings = random.normal(size=(len(GROUPS), 384))
    meanings[:3] *= 0.1
    found = {
        "embeddings.word_embeddings.weight": meanings.repeat([len(it.split()) for it in GROUPS], 0),
        "embeddings.position_embeddings.weight": random.normal(0, 0.2, (256, 384)),
        "embeddings.token_type_embeddings.weight": random.normal(0, 0.05, (2, 384)),
    }
    square = ("self.query", "self.key", "self.value", "output.dense")
    shapes = {f"attention.{name}": (384, 384) for name in square}
    for name, shape in (
        shapes | {"intermediate.dense": (96, 384), "output.dense": (384, 96)}
    ).items():
        found[f"encoder.layer.0.{name}.weight"] = random.normal(0, 0.05, shape)
        found[f"encoder.layer.0.{name}.bias"] = random.normal(0, 0.1, shape[0])
    for name in ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"):
        found[f"{name}.LayerNorm.weight"] = random.normal(1, 0.2, 384)
        found[f"{name}.LayerNorm.bias"] = random.normal(0, 0.1, 384)
    return {name: values.astype("<f4") for name, values in found.items()}


@cache
def published_files():
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, values in weights().items():
        offsets = [len(data), len(data) + values.nbytes]
        header[name] = {"dtype": "F32", "shape": values.shape, "data_offsets": offsets}
        data += values.tobytes()
    listing = json.dumps(header).encode()
    flags = {"clean_text": True, "handle_chinese_chars": True, "lowercase": True}
    tokeniser = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "BertNormalizer", "strip_accents": None, **flags},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {word: number for number, word in enumerate(WORDS)},
        },
    }
    return {
        "config.json": json.dumps(CONFIG).encode(),
        "tokenizer.json": json.dumps(tokeniser).encode(),
        "model.safetensors": len(listing).to_bytes(8, "little") + listing + data,
    }


def publish_encoders(hub, *faults):
    """A catalogue of two tiny encoders on the hub, with faults for the English one."""
    english = hub.publish("english", published_files(), *faults)
    others = replace(hub.publish("others", published_files()), languages=("en", "zh", "ja"))
    return {
        "english": replace(english, encodes=True),
        "multilingual": replace(others, encodes=True),
    }


def stored_digests(folder, space="english"):
    """Those of the sound vectors under a folder, in the order of their file."""
    data = b"".join(path.read_bytes() for path in folder.rglob(f"{space}.*.vectors"))
    slots = np.frombuffer(data, SLOT, len(data) // SLOT.itemsize)
    return slots["digest"][are_sound(slots)].tolist()


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """The folder of the built model."""
    from nagori.providers.builtin.bert import convert

    folder = tmp_path_factory.mktemp("小さい bert")
    for name, data in published_files().items():
        (folder / name).write_bytes(data)
    convert(folder, folder / "model.onnx", lambda done, total: None)
    return folder
