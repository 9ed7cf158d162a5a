"""The API of the Stable Diffusion WebUI, which Forge and SD.Next share."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from msgspec import Struct

from nagori.domain.chat import new_id
from nagori.domain.errors import NagoriError
from nagori.domain.pictures import Shape
from nagori.providers.pictures.service import Caller, no_picture, unpacked

POLL_SECONDS = 0.7
PARTING_SECONDS = 3


class _Answer(Struct):
    images: list[str] | None


class _Progress(Struct):
    progress: float = 0


class _Standing(Struct):
    queued: bool = False
    completed: bool = False


class _Checkpoint(Struct):
    title: str


def size_for(side: int, shape: Shape) -> tuple[int, int]:
    """About as many pixels as the square, in steps of 64: for 1024, SDXL's own 832 by 1216."""
    short, long = (round(side * ratio / 64) * 64 for ratio in (0.82, 1.2))
    return {"square": (side, side), "tall": (short, long), "wide": (long, short)}[shape]


async def paint(
    caller: Caller, prompt: str, shape: Shape, report: Callable[[float], None]
) -> bytes:
    service, task = caller.service, f"task(nagori-{new_id()})"
    width, height = size_for(service.side, shape)
    body: dict[str, object] = {
        "prompt": prompt,
        "negative_prompt": service.avoid,
        "width": width,
        "height": height,
        "steps": service.steps,
        "cfg_scale": service.guidance,
        "save_images": False,
        "force_task_id": task,
    }
    if service.sampler:
        body["sampler_name"] = service.sampler
    if service.model:
        body["override_settings"] = {"sd_model_checkpoint": service.model}
    following = asyncio.create_task(_follow(caller, task, report))
    try:
        answer = await caller.ask("/sdapi/v1/txt2img", _Answer, body, seconds=None)
    except asyncio.CancelledError:
        following.cancel()
        await _interrupt(caller, task)
        raise
    finally:
        following.cancel()
    if not answer.images:
        raise no_picture(caller)
    return await unpacked(answer.images[0])


async def _has_the_turn(caller: Caller, task: str) -> bool:
    """Progress and interruption are for whatever the WebUI is drawing, which may be another's.

    One that cannot say, being old or run with --nowebui, is taken to be drawing ours.
    """
    try:
        body: dict[str, object] = {"id_task": task, "live_preview": False}
        standing = await caller.ask("/internal/progress", _Standing, body, purpose=None)
    except NagoriError:
        return True
    return not (standing.queued or standing.completed)


async def _follow(caller: Caller, task: str, report: Callable[[float], None]) -> None:
    route = "/sdapi/v1/progress?skip_current_image=true"
    while True:
        await asyncio.sleep(POLL_SECONDS)
        with suppress(NagoriError):
            if await _has_the_turn(caller, task):
                report(min(1, max(0, (await caller.ask(route, _Progress, purpose=None)).progress)))


async def _interrupt(caller: Caller, task: str) -> None:
    """Closing the connection does not stop the WebUI."""
    with suppress(NagoriError, TimeoutError):
        async with asyncio.timeout(PARTING_SECONDS):
            if await _has_the_turn(caller, task):
                await caller.ask("/sdapi/v1/interrupt", object, {})


async def models(caller: Caller) -> list[str]:
    listed = await caller.ask("/sdapi/v1/sd-models", list[_Checkpoint], purpose="models")
    return [it.title for it in listed]
