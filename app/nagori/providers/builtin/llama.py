"""llama.cpp's own HTTP server, inside the worker."""

import json
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nagori.domain.i18n import N_
from nagori.providers.builtin.jobs import Done, JobError, Serve
from nagori.providers.builtin.worker import threads_to_use

_ERRORS_ONLY = 1


@contextmanager
def serving(job: Serve) -> Iterator[Done]:
    try:
        import xllamacpp
    except ImportError as error:
        message = N_("llama.cpp, which runs the built-in model, could not be loaded: {cause}")
        raise JobError(message, cause=str(error)) from error
    try:
        server = xllamacpp.Server(_configured(xllamacpp.CommonParams(), job))
    except RuntimeError as error:
        # Its reason is only in the log, which the app reads once this process has gone.
        raise SystemExit(1) from error
    yield Done(server.listening_address, _real_context(server.listening_address, job.key))


def _configured(params: Any, job: Serve) -> Any:
    params.model.path = job.path
    params.model_alias = {Path(job.path).stem}
    params.n_ctx = job.context
    # Progress is told, and Stop is heard, only between batches.
    params.n_batch = params.n_ubatch
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads_to_use()
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    # Without a key, any web page could use the port.
    params.api_keys = [job.key]
    params.ui = False
    params.endpoint_slots = False
    params.offline = True
    # Prompts of other chats are kept for reuse, by default up to 8 GiB.
    params.cache_ram_mib = 1024
    params.verbosity = _ERRORS_ONLY
    return params


def _real_context(address: str, key: str) -> int:
    """llama.cpp rounds the wanted context up, and cuts it to what the model was trained on."""
    request = urllib.request.Request(f"{address}/props", headers={"Authorization": f"Bearer {key}"})
    without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with without_proxy.open(request, timeout=60) as response:
        return int(json.load(response)["default_generation_settings"]["n_ctx"])
