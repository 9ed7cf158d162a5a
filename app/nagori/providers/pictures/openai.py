"""`POST /images/generations`, as OpenAI and the services that copy it answer."""

import re
from collections.abc import Awaitable, Callable

from msgspec import Struct

from nagori.domain.pictures import Shape
from nagori.providers.pictures.service import Caller, RejectedError, no_picture, unpacked

_OPTIONAL = ("response_format", "size")
"""A service that objects to one of these by name is asked again without it."""
_DRAWS = re.compile("image|dall|flux|diffusion|sdxl|sd3|seedream|kolors|cogview", re.IGNORECASE)


class _Image(Struct):
    b64_json: str | None = None
    url: str | None = None


class _Answer(Struct):
    data: list[_Image]


class _Model(Struct):
    id: str


class _Models(Struct):
    data: list[_Model]


def size_for(model: str, shape: Shape) -> str:
    """Each of OpenAI's models takes only its own few sizes."""
    if shape == "square" or "dall-e-2" in model or not model:
        return "1024x1024"
    longer = 1792 if "dall-e-3" in model else 1536
    return f"{longer}x1024" if shape == "wide" else f"1024x{longer}"


async def paint(
    caller: Caller, prompt: str, shape: Shape, download: Callable[[str], Awaitable[bytes]]
) -> bytes:
    model = caller.service.model
    size = caller.service.size or size_for(model.lower(), shape)
    body: dict[str, object] = {"prompt": prompt, "n": 1, "size": size}
    if model:
        body["model"] = model
    # These always answer in base64, and refuse to be asked for it.
    if "gpt-image" not in model.lower():
        body["response_format"] = "b64_json"
    image = next(iter((await _answer(caller, body)).data), _Image())
    if image.b64_json:
        return await unpacked(image.b64_json)
    if not image.url:
        raise no_picture(caller)
    return await (unpacked if image.url.startswith("data:") else download)(image.url)


async def _answer(caller: Caller, body: dict[str, object]) -> _Answer:
    """A refused request costs nothing. Any other may have been paid for, and is not repeated."""
    try:
        return await caller.ask("/images/generations", _Answer, body, seconds=None)
    except RejectedError as error:
        blamed = [it for it in _OPTIONAL if it in body and re.search(rf"\b{it}\b", error.evidence)]
        if error.status not in (400, 422) or not blamed:
            raise
    return await _answer(caller, {name: it for name, it in body.items() if name not in blamed})


async def models(caller: Caller) -> list[str]:
    """The list does not say which can draw, so they are told by name where any can be."""
    names = sorted(it.id for it in (await caller.ask("/models", _Models, purpose="models")).data)
    return list(filter(_DRAWS.search, names)) or names
