"""The models that Nagori can download, and where it keeps them."""

import os
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

from nagori.store.shipped import shipped


class RemoteFile(Struct, frozen=True):
    name: str
    size: int
    sha256: str


class Entry(Struct, frozen=True, kw_only=True):
    """One GGUF or ONNX file, or a publisher's safetensors, which are converted."""

    id: str
    name: str
    licence: str
    languages: tuple[str, ...]
    """Those of `en`, `zh` and `ja` that it writes."""
    context: int
    """The longest context that it is run with, in tokens."""
    repository: str
    revision: str
    """A commit, so that the checksums hold when the publisher uploads again."""
    files: tuple[RemoteFile, ...]
    takes_tools: bool = False
    """Its chat template has a place for tools. Without one, llama.cpp silently drops them."""
    encodes: bool = False
    """It turns text or a voice into vectors, and does not write."""
    hears: bool = False
    """It turns speech into text."""
    prefixes: tuple[str, str] = ("", "")
    """What an encoder was trained to see before a query, and before a passage."""

    @property
    def size(self) -> int:
        """Bytes to download."""
        return sum(file.size for file in self.files)

    @property
    def needs_converting(self) -> bool:
        return not self.files[0].name.endswith((".gguf", ".onnx"))


@cache
def catalogue() -> tuple[Entry, ...]:
    """Every entry, best first."""
    listing = shipped("resources", "models.json").read_bytes()
    return msgspec.json.decode(listing, type=tuple[Entry, ...])


@cache
def encoders() -> dict[str, Entry]:
    """The encoder of each space of vectors, the most specialised first."""
    listing = shipped("resources", "encoders.json").read_bytes()
    return msgspec.json.decode(listing, type=dict[str, Entry])


@cache
def hearing_models() -> dict[str, Entry]:
    """Whisper by its size, and the model that tells voices apart as `speakers`."""
    listing = shipped("resources", "hearing.json").read_bytes()
    return msgspec.json.decode(listing, type=dict[str, Entry])


def hub_address() -> str:
    return (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")


def models_folder() -> Path:
    """The folder that all homes share; it may not exist yet."""
    from platformdirs import user_cache_path

    if chosen := os.environ.get("NAGORI_MODELS"):
        return Path(chosen).expanduser().absolute()
    return user_cache_path("nagori", appauthor=False) / "models"


def model_file(entry: Entry) -> Path:
    """Where the entry's file goes. It appears there only once it is whole."""
    if entry.encodes or entry.hears:
        name = "model.bin" if entry.hears else "model.onnx"
        return models_folder() / f"{entry.id}-{entry.revision[:8]}" / name
    return models_folder() / f"{entry.id}.gguf"


def is_ready(entry: Entry) -> bool:
    return model_file(entry).is_file()
