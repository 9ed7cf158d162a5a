"""The small real models that tests use. Each is downloaded once, into the user's cache."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from nagori.domain.progress import unreported
from nagori.providers.builtin.catalogue import catalogue, encoders, is_ready, model_file
from nagori.providers.builtin.child import Child
from nagori.providers.builtin.jobs import Fetch
from nagori.recall.meaning.encoder import Encoder

MODEL_ID = "smollm2-360m"
TIMEOUT = 1200
"""Seconds for `pytest.mark.timeout`, as whichever test comes first downloads 726 MB."""


def ensure_on_disk() -> Path:
    """The model's GGUF file. Works with or without a running event loop."""
    # On busy cores a second thread makes llama.cpp several times slower.
    os.environ["NAGORI_THREADS"] = "1"
    entry = next(entry for entry in catalogue() if entry.id == MODEL_ID)
    if not is_ready(entry):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(asyncio.run, _fetch(entry)).result()
    return model_file(entry)


def english_encoder():
    """The English model for vectors that users get."""
    entry = encoders()["english"]
    if not is_ready(entry):
        asyncio.run(_fetch(entry))
    return Encoder(model_file(entry).parent, *entry.prefixes)


async def _fetch(entry):
    child = Child(entry.name)
    await child.run(Fetch(entry, proxy=""), unreported)
    await child.end()
