import asyncio
from pathlib import Path

import pytest
from msgspec.structs import replace

from nagori.domain.errors import NagoriError
from nagori.providers.builtin.catalogue import is_ready, model_file


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


def partial_size(folder):
    return sum(path.stat().st_size for path in folder.glob("*.partial/*"))


def leave_partial(folder, data):
    (folder / "best.partial").mkdir(parents=True)
    (folder / "best.partial" / "m.gguf").write_bytes(data)


async def test_the_first_entry_is_downloaded_with_its_size_and_progress(caller, publish, tiny_gguf):
    best = publish("best", "redirect")
    user = caller(best, publish("second"))
    assert (await user.serve()).source.model == "best"
    assert model_file(best).read_bytes() == tiny_gguf.read_bytes()
    steps = [step for step in user.progress if step.label == "Downloading Best"]
    assert {(step.total, step.unit) for step in steps} == {(best.size, "bytes")}
    assert (steps[0].done, steps[-1].done) == (0, best.size)


async def test_a_model_on_disk_is_preferred_to_a_download(caller, publish, hub):
    entries = publish("best"), publish("second")
    await caller(*entries).serve("second")
    assert (await caller(*entries).serve()).source.model == "second"
    assert hub.requests == [("second", 0)]


@pytest.mark.parametrize("fault", [403, 404, "sign-in page"])
async def test_a_refusal_is_told_and_the_next_entry_is_used(caller, publish, hub, fault):
    user = caller(publish("best", fault), publish("second"))
    served = await user.serve("best")
    assert served.source.model == "second"
    [notice] = user.notices
    assert "Best" in notice
    assert notice.endswith("Trying Second instead.")
    assert await user.serve("best") == served
    assert len(hub.requests) == 2


async def test_when_every_entry_is_refused_the_error_says_so(caller, publish):
    with pytest.raises(NagoriError, match=r"Second was refused \(HTTP 451\)\. No other model"):
        await caller(publish("best", 403), publish("second", 451)).serve()


async def test_a_bad_connection_is_resumed(caller, publish, hub):
    best = publish("best", "drop", 503, "drop", "drop")
    await caller(best).serve()
    starts = [start for _model, start in hub.requests]
    assert starts[:3] == [0, best.size // 2, best.size // 2]
    assert starts[2] < starts[3] < starts[4]


async def test_an_outage_is_no_reason_to_settle_for_a_worse_model(caller, publish, folder):
    best = publish("best", "drop", 503, 429)
    with pytest.raises(NagoriError, match="Best could not be downloaded: HTTP 429"):
        await caller(best, publish("second")).serve()
    assert partial_size(folder) == best.size // 2


async def test_cancelling_keeps_the_part_and_the_next_try_resumes(
    caller, publish, hub, folder, workers
):
    best = publish("best", "stall")
    user = caller(best)
    task = asyncio.create_task(user.serve())
    await until(lambda: partial_size(folder))
    task.cancel()
    await asyncio.wait([task], timeout=20)
    assert task.cancelled()
    assert workers() == []
    assert not is_ready(best)
    kept = partial_size(folder)
    await user.serve()
    assert hub.requests == [("best", 0), ("best", kept)]


async def test_one_caller_cancelling_does_not_cancel_another(caller, publish, hub, folder):
    user = caller(publish("best", "stall"))
    leaving, staying = asyncio.create_task(user.serve()), asyncio.create_task(user.serve())
    await until(lambda: partial_size(folder))
    leaving.cancel()
    await asyncio.wait([leaving])
    hub.release.set()
    assert (await staying).source.model == "best"
    assert len(hub.requests) == 1


async def test_stopping_ends_a_download_and_those_waiting_behind_it(caller, publish, folder):
    user = caller(publish("best", "stall"), publish("second"))
    tasks = [asyncio.create_task(user.serve(model)) for model in ("best", "second")]
    await until(lambda: partial_size(folder))
    await user.model.stop()
    for task in tasks:
        with pytest.raises(NagoriError, match="was stopped"):
            await task


async def test_two_apps_download_a_model_once(caller, publish, hub, folder):
    best = publish("best", "stall")
    first, second = caller(best), caller(best)
    downloading = asyncio.create_task(first.serve())
    await until(lambda: partial_size(folder))
    waiting = asyncio.create_task(second.serve())
    await until(lambda: second.progress)
    hub.release.set()
    await asyncio.gather(downloading, waiting)
    assert second.progress[0].label == "Waiting for another Nagori to download Best"
    assert len(hub.requests) == 1


async def test_a_server_without_ranges_starts_the_file_again(caller, publish, folder, tiny_gguf):
    leave_partial(folder, tiny_gguf.read_bytes()[:1000])
    best = publish("best", "no ranges")
    await caller(best).serve()
    assert model_file(best).read_bytes() == tiny_gguf.read_bytes()


async def test_a_sign_in_page_does_not_replace_the_part(caller, publish, folder, tiny_gguf):
    leave_partial(folder, tiny_gguf.read_bytes()[:1000])
    with pytest.raises(NagoriError, match="something else"):
        await caller(publish("best", "sign-in page")).serve()
    assert partial_size(folder) == 1000


async def test_a_damaged_download_is_deleted_and_can_be_repeated(caller, publish):
    best = publish("best", "corrupt")
    user = caller(best)
    with pytest.raises(NagoriError, match="wrong checksum"):
        await user.serve()
    assert not is_ready(best)
    assert (await user.serve()).source.model == "best"


async def test_too_little_space_is_told_before_downloading(caller, publish, hub):
    best = publish("best")
    huge = replace(best, files=(replace(best.files[0], size=10**16),))
    with pytest.raises(NagoriError, match=r"Best needs 10000000\.00 GB"):
        await caller(huge).serve()
    assert hub.requests == []


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
async def test_a_disk_that_fills_up_is_named(caller, publish, folder):
    (folder / "best.partial").mkdir(parents=True)
    (folder / "best.partial" / "m.gguf").symlink_to("/dev/full")
    with pytest.raises(NagoriError, match="模型 folder is full"):
        await caller(publish("best")).serve()


async def test_the_proxy_of_the_source_is_used(caller, publish, hub, monkeypatch):
    seen = []
    handle = hub.RequestHandlerClass.do_GET
    monkeypatch.setattr(
        hub.RequestHandlerClass, "do_GET", lambda self: (seen.append(self.path), handle(self))
    )
    await caller(publish("best")).serve(proxy=hub.url)
    # A proxy is sent the whole address, a server only its path.
    assert seen == [f"{hub.url}/maker/best/resolve/abc/m.gguf"]


async def test_a_bad_proxy_address_is_named_without_its_password(caller, publish):
    with pytest.raises(NagoriError, match="proxy address is not valid") as raised:
        await caller(publish("best")).serve(proxy="gopher://me:secret@127.0.0.1")
    assert "secret" not in str(raised.value)


async def test_safetensors_are_converted_and_then_deleted(caller, hub, folder, tiny_safetensors):
    user = caller(hub.publish("raw", tiny_safetensors))
    assert (await user.serve()).source.model == "raw"
    labels = list(dict.fromkeys(step.label for step in user.progress))
    assert labels == ["Downloading Raw", "Checking Raw", "Converting Raw", "Loading Raw"]
    assert not list(folder.glob("*.partial"))


async def test_a_failed_conversion_names_its_cause(caller, hub, tiny_safetensors):
    raw = hub.publish("raw", tiny_safetensors | {"config.json": b"{}"})
    with pytest.raises(NagoriError, match="Raw could not be prepared: KeyError"):
        await caller(raw).serve()
    assert not is_ready(raw)
