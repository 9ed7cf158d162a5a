"""A model small enough to convert and load in a moment."""

import json

import gguf
import numpy as np
import psutil
import pytest

from nagori.domain.model import BUILT_IN, DIRECT, Source
from nagori.providers.builtin.runner import BuiltInModel
from tests.support.hub import folder, hub  # noqa: F401


class Caller:
    """Uses a built-in model as the app does, and keeps what it was told."""

    def __init__(self, entries):
        self.model = BuiltInModel(entries)
        self.progress, self.notices = [], []

    async def serve(self, model="", context=512, proxy=DIRECT):
        source = Source(
            name="Mine", protocol=BUILT_IN, model=str(model), context=context, proxy=proxy
        )
        return await self.model.serve(source, self.progress.append, self.notices.append)


@pytest.fixture
def workers():
    """Lists the worker processes that this test started and that still exist."""
    earlier = psutil.Process().children()
    return lambda: [child for child in psutil.Process().children() if child not in earlier]


@pytest.fixture
async def caller(hub, workers):  # noqa: F811
    made = []

    def make(*entries):
        made.append(Caller(entries))
        return made[-1]

    yield make
    for each in made:
        await each.model.stop()
    assert workers() == []


@pytest.fixture(scope="session")
def tiny_weights():
    """Small whole numbers, which bfloat16 holds exactly."""
    shapes = {"embed_tokens": (260, 64), "norm": (64,)}
    shapes |= {f"layers.0.{name}_layernorm": (64,) for name in ("input", "post_attention")}
    shapes |= {f"layers.0.self_attn.{name}_proj": (64, 64) for name in "qo"}
    shapes |= {f"layers.0.self_attn.{name}_proj": (32, 64) for name in "kv"}
    shapes |= {f"layers.0.mlp.{name}_proj": (1024, 64) for name in ("gate", "up")}
    shapes |= {"layers.0.mlp.down_proj": (64, 1024)}
    random = np.random.default_rng(0)
    return {
        f"model.{name}.weight": random.integers(-8, 9, shape).astype(np.float32)
        for name, shape in shapes.items()
    }


@pytest.fixture(scope="session")
def tiny_safetensors(tiny_weights):
    """A publisher's files, laid out as SmolLM2's are."""
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, values in tiny_weights.items():
        halves = values.view("<u2")[..., 1::2].tobytes()
        offsets = [len(data), len(data) + len(halves)]
        header[name] = {"dtype": "BF16", "shape": values.shape, "data_offsets": offsets}
        data += halves
    listing = json.dumps(header).encode()
    special = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
    tokens = [*special, *gguf.vocab.bytes_to_unicode().values(), "hi"]
    documents = {
        "config.json": {
            "bos_token_id": 1,
            "eos_token_id": 2,
            "hidden_size": 64,
            "intermediate_size": 1024,
            "max_position_embeddings": 2048,
            "num_attention_heads": 2,
            "num_hidden_layers": 1,
            "num_key_value_heads": 1,
            "rms_norm_eps": 1e-5,
            "rope_theta": 10000,
            "vocab_size": len(tokens),
        },
        "tokenizer.json": {
            "added_tokens": [{"content": token, "special": True} for token in special],
            "model": {"vocab": {token: i for i, token in enumerate(tokens)}, "merges": ["h i"]},
        },
        "tokenizer_config.json": {
            "chat_template": "{% for m in messages %}{{ m.role }}: {{ m.content }}\n{% endfor %}"
        },
    }
    files = {name: json.dumps(document).encode() for name, document in documents.items()}
    return files | {"model.safetensors": len(listing).to_bytes(8, "little") + listing + data}


@pytest.fixture(scope="session")
def tiny_gguf(tiny_safetensors, tmp_path_factory):
    from nagori.providers.builtin.convert import convert

    made = tmp_path_factory.mktemp("tiny")
    for name, data in tiny_safetensors.items():
        (made / name).write_bytes(data)
    convert(made, made / "小さい model.GGUF", lambda done, total: None)
    return made / "小さい model.GGUF"


@pytest.fixture
def publish(hub, tiny_gguf):  # noqa: F811
    """Puts the tiny model on the hub under a name, with faults for its first requests."""
    return lambda model, *faults: hub.publish(model, {"m.gguf": tiny_gguf.read_bytes()}, *faults)
