import asyncio
import os
import subprocess
import sys

import httpx
import psutil
import pytest

from nagori.domain.errors import NagoriError
from nagori.domain.model import BUILT_IN, Source

posix_only = pytest.mark.skipif(os.name != "posix", reason="counts processes and uses signals")


def status(served, key):
    headers = {"Authorization": f"Bearer {key}"}
    return httpx.get(f"{served.source.url}/models", headers=headers, trust_env=False).status_code


@posix_only
async def test_any_gguf_file_is_served_on_loopback_behind_a_secret_key(caller, tiny_gguf, workers):
    served = await caller().serve(tiny_gguf)
    source = served.source
    assert (source.name, source.protocol, source.service) == ("Mine", "openai", "llamacpp")
    assert (source.model, source.context) == (str(tiny_gguf), 512)
    assert (status(served, served.key), status(served, "wrong")) == (200, 401)
    [worker] = workers()
    assert {link.laddr.ip for link in worker.net_connections()} == {"127.0.0.1"}
    assert served.key not in repr((worker.cmdline(), worker.environ(), served))


async def test_the_context_is_cut_to_what_the_model_allows(caller, tiny_gguf, publish):
    user = caller(publish("best"))
    assert (await user.serve(tiny_gguf, context=8192)).source.context == 2048
    assert (await user.serve("best", context=8192)).source.context == 1024


async def test_calls_share_one_server_until_the_model_or_context_changes(caller, publish, workers):
    user = caller(publish("best"), publish("second"))
    first, same = await asyncio.gather(user.serve(context=500), user.serve(context=500))
    assert first == same == await user.serve(first.source.model, first.source.context)
    longer, other = await user.serve(context=1024), await user.serve("second", context=1024)
    assert len({first.key, longer.key, other.key}) == 3
    assert len(workers()) == 1


async def test_a_server_that_died_or_was_stopped_is_started_again(caller, tiny_gguf, workers):
    user = caller()
    await user.serve(tiny_gguf)
    [worker] = workers()
    worker.kill()
    worker.wait()
    revived = await user.serve(tiny_gguf)
    assert status(revived, revived.key) == 200
    await user.model.stop()
    assert workers() == []
    again = await user.serve(tiny_gguf)
    assert status(again, again.key) == 200


@pytest.mark.parametrize("delay", [0, 0.002, 0.05])
async def test_cancelling_the_loading_leaves_no_process(caller, tiny_gguf, workers, delay):
    source = Source(name="Mine", protocol=BUILT_IN, model=str(tiny_gguf))

    def cancel_soon(progress):
        asyncio.get_running_loop().call_later(delay, task.cancel)

    task = asyncio.create_task(caller().model.serve(source, cancel_soon, print))
    await asyncio.wait([task])
    assert task.cancelled()
    assert workers() == []


@posix_only
def test_the_server_dies_with_an_app_that_was_killed(tiny_gguf, folder):
    code = """
import asyncio, sys
from nagori.domain.model import Source
from nagori.providers.builtin.runner import BuiltInModel
model, source = BuiltInModel(), Source(name="", protocol="built-in", model=sys.argv[1])
asyncio.run(model.serve(source, repr, repr))
print("ready", flush=True)
input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, tiny_gguf], **pipes) as app:
        assert app.stdout.readline() == b"ready\n"
        [worker] = psutil.Process(app.pid).children()
        app.kill()
    psutil.wait_procs([worker], timeout=5)
    # In a container, nobody may be there to reap an orphan.
    assert not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "neither a built-in model nor a file"),
        (b"", "is not a GGUF model file"),
        (b"<html>", "is not a GGUF model file"),
        (b"GGUF\x01\0\0\0" + bytes(64), r"own\.gguf could not be loaded \(.*GGUFv1"),
    ],
)
async def test_a_bad_file_is_explained(caller, tmp_path, content, cause):
    if content is not None:
        (tmp_path / "own.gguf").write_bytes(content)
    with pytest.raises(NagoriError, match=cause):
        await caller().serve(tmp_path / "own.gguf")


async def test_a_file_cut_short_is_explained(caller, tmp_path, tiny_gguf):
    (tmp_path / "own.gguf").write_bytes(tiny_gguf.read_bytes()[:-5000])
    with pytest.raises(NagoriError, match="corrupted or incomplete"):
        await caller().serve(tmp_path / "own.gguf")


async def test_a_wrong_path_leaves_the_running_model_alone(caller, tiny_gguf, tmp_path):
    user = caller()
    served = await user.serve(tiny_gguf)
    with pytest.raises(NagoriError, match="could not be read"):
        await user.serve(tmp_path)
    assert status(served, served.key) == 200


async def test_a_missing_wheel_is_told_before_any_download(caller, publish, hub, monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    with pytest.raises(NagoriError, match="needs the xllamacpp package"):
        await caller(publish("best")).serve()
    assert hub.requests == []


@posix_only
@pytest.mark.parametrize(
    ("wheel", "cause"),
    [
        ("raise ImportError('libgomp.so.1 is missing')", "libgomp.so.1 is missing"),
        ("import os; os.abort()", r"could not be loaded \(Abort"),
        ("import signal; signal.raise_signal(signal.SIGILL)", "processor is too old"),
    ],
)
async def test_a_broken_wheel_is_explained(caller, tiny_gguf, tmp_path, monkeypatch, wheel, cause):
    no_core_dump = "import resource; resource.setrlimit(resource.RLIMIT_CORE, (0, 0))\n"
    (tmp_path / "xllamacpp.py").write_text(no_core_dump + wheel)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(NagoriError, match=cause):
        await caller().serve(tiny_gguf)
