"""A model hub on loopback, and a model small enough to convert and load in a moment."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import gguf
import numpy as np
import psutil
import pytest

from nagori.domain.model import BUILT_IN, DIRECT, Source
from nagori.providers.builtin.catalogue import Entry, RemoteFile
from nagori.providers.builtin.runner import BuiltInModel


class Hub(ThreadingHTTPServer):
    """Serves published files. `faults` holds, per model, what to do to its next requests."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), HubHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.faults, self.requests = {}, {}, []
        self.release = threading.Event()

    def publish(self, model, files, *faults):
        self.files[model], self.faults[model] = dict(files), list(faults)
        return Entry(
            id=model,
            name=model.title(),
            licence="MIT",
            languages=("en",),
            context=1024,
            repository=f"maker/{model}",
            revision="abc",
            files=tuple(
                RemoteFile(name, len(data), hashlib.sha256(data).hexdigest())
                for name, data in files.items()
            ),
        )


class HubHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        model, _resolve, _revision, name = self.path.split("/")[-4:]
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.server.requests.append((model, start))
        faults = self.server.faults[model]
        fault = faults.pop(0) if faults else None
        if isinstance(fault, int):
            self.send_error(fault)
        elif fault == "redirect":
            self.send_response(302)
            self.send_header("Location", f"/mirror{self.path}")
            self.end_headers()
        elif fault == "sign-in page":
            self.send_part(b"<html>Sign in</html>", 0, None)
        else:
            self.send_part(
                self.server.files[model][name], 0 if fault == "no ranges" else start, fault
            )

    def send_part(self, data, start, fault):
        body = data[start:]
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if fault in ("drop", "stall"):
            self.wfile.write(body[: len(body) // 2])
            if fault == "drop" or not self.server.release.wait(60):
                return
            body = body[len(body) // 2 :]
        self.wfile.write(body[::-1] if fault == "corrupt" else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NAGORI_MODELS", str(tmp_path / "模型 folder"))
    monkeypatch.setenv("NAGORI_THREADS", "1")
    return tmp_path / "模型 folder"


@pytest.fixture
def hub(folder, monkeypatch):
    with Hub() as server:
        server.handle_error = lambda *arguments: None  # Cancelled downloads hang up.
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.release.set()
        server.shutdown()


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
async def caller(hub, workers):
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

    folder = tmp_path_factory.mktemp("tiny")
    for name, data in tiny_safetensors.items():
        (folder / name).write_bytes(data)
    convert(folder, folder / "小さい model.GGUF", lambda done, total: None)
    return folder / "小さい model.GGUF"


@pytest.fixture
def publish(hub, tiny_gguf):
    """Puts the tiny model on the hub under a name, with faults for its first requests."""
    return lambda model, *faults: hub.publish(model, {"m.gguf": tiny_gguf.read_bytes()}, *faults)
