"""Writing a card with all its files, as PNG, JSON or CHARX.

Each container cites files in its own way. Where a `uri` must change, the one before travels beside
it, so that an import gives back the very card.
"""

import base64
import io
import json
import re
from collections.abc import Callable, Mapping
from itertools import count
from typing import IO, Literal
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.formats import png
from nagori.formats.assets import (
    EMBEDDED,
    ORIGINAL_URI,
    OWN_PICTURE,
    UNCITED,
    Asset,
    cited,
    main_icon,
    measure,
    path_in,
    suffix_of,
    with_cited,
)
from nagori.formats.card_png import ASSET_KEYWORD, PLAIN_KEYWORD, is_ours
from nagori.formats.charx import CARD
from nagori.formats.faults import MEGABYTE
from nagori.formats.loose import MAX_DOCUMENT_BYTES, as_object
from nagori.formats.shapes import Fields

Container = Literal["png", "json", "charx"]
Place = Callable[[str, Asset], str]
"""Takes a file into the container, and gives the `uri` that it has there."""

_PLAIN_SIZE, _PLAIN_COLOUR = (400, 600), (58, 54, 72)
# Another app may unpack a CHARX by its names, so only harmless ones are passed on.
_HARMLESS = re.compile(r"(?:\w[\w .()+-]{0,120}/){0,8}\w[\w .()+-]{0,120}")


def write_card_file(
    file: IO[bytes],
    container: Container,
    document: Fields,
    portrait: bytes | None,
    assets: Mapping[str, Asset],
) -> None:
    writer = {"png": _write_png, "json": _write_json, "charx": _write_charx}[container]
    writer(file, document, portrait, assets)


def json_bytes(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, indent=2).encode() + b"\n"


def _write_json(
    file: IO[bytes], document: Fields, portrait: bytes | None, assets: Mapping[str, Asset]
) -> None:
    def place(path: str, asset: Asset) -> str:
        kind = f"image/{asset.file.partition('.')[2]}" if asset.is_picture else ""
        return f"data:{kind or 'application/octet-stream'};base64,{_base64(asset).decode()}"

    _check_fits(sum(asset.size for asset in assets.values()), MAX_DOCUMENT_BYTES)
    content = json_bytes(_packed(document, portrait, assets, place, place))
    _check_fits(len(content), MAX_DOCUMENT_BYTES)
    file.write(content)


def _write_png(
    file: IO[bytes], document: Fields, portrait: bytes | None, assets: Mapping[str, Asset]
) -> None:
    numbers: dict[str, tuple[int, Asset]] = {}

    # A file that the card cites but never had must not be answered by another.
    missing = {path_in(item.get("uri")) for item in cited(document)} - assets.keys()
    free = (number for number in count() if str(number) not in missing)

    def place(path: str, asset: Asset) -> str:
        if asset.file not in numbers:
            numbers[asset.file] = (next(free), asset)
        return f"__asset:{numbers[asset.file][0]}"

    _check_fits(sum(asset.size for asset in assets.values()), png.MAX_PNG_BYTES)
    own = _bare_png(portrait)
    v3 = _packed(document, portrait, assets, place, None if own else place)
    # Older apps read only the `chara` chunk, and refuse a version that they do not know.
    v2 = v3 | {"spec": "chara_card_v2", "spec_version": "2.0"}
    picture = own or _converted(portrait)
    file.write(picture[: -len(png.END)])
    if not own:
        file.write(png.text_chunk(PLAIN_KEYWORD, b""))
    for number, asset in numbers.values():
        file.write(png.text_chunk(f"{ASSET_KEYWORD}:{number}", _base64(asset)))
    for keyword, card in (("chara", v2), ("ccv3", v3)):
        content = json.dumps(card, ensure_ascii=False).encode()
        file.write(png.text_chunk(keyword, base64.b64encode(content)))
    file.write(png.END)
    _check_fits(file.tell(), png.MAX_PNG_BYTES)


def _write_charx(
    file: IO[bytes], document: Fields, portrait: bytes | None, assets: Mapping[str, Asset]
) -> None:
    members: dict[str, Asset] = {}

    def place(path: str, asset: Asset) -> str:
        is_taken = path.lower().endswith(CARD) or members.get(path, asset).file != asset.file
        name = path if _HARMLESS.fullmatch(path) and not is_taken else f"assets/{asset.file}"
        members[name] = asset
        return EMBEDDED + name

    card = _packed(document, portrait, assets, place, place)
    # An archive lists its own files, so only those that were renamed need a note.
    if renamed := [item for item in card.pop(UNCITED, []) if ORIGINAL_URI in item]:
        card[UNCITED] = renamed
    with ZipFile(file, "w") as archive:
        archive.writestr(ZipInfo(CARD), json_bytes(card), ZIP_DEFLATED)
        for name, asset in members.items():
            info = ZipInfo(name)
            info.file_size = asset.size
            with archive.open(info, "w") as member:
                member.writelines(asset.source())


def _packed(
    document: Fields,
    portrait: bytes | None,
    assets: Mapping[str, Asset],
    place: Place,
    place_portrait: Place | None,
) -> Fields:
    """The card as it cites its files in a container. `None` means that the portrait is that."""
    stated = document["data"].get("assets")
    items = list(stated) if isinstance(stated, list) else []
    icon, uncited = main_icon(items), dict(assets)
    for at, item in enumerate(items):
        path = path_in(as_object(item).get("uri"))
        if portrait and icon is not None and item is icon:
            is_shared = sum(path_in(each.get("uri")) == path for each in cited(document)) > 1
            own = None if is_shared else path
            uri = place_portrait(*_as_asset(portrait, own)) if place_portrait else OWN_PICTURE
            items[at] = _moved(item, uri)
        elif path is not None and path in assets:
            items[at] = _moved(item, place(path, assets[path]))
            uncited.pop(path, None)
    if portrait and place_portrait and icon is None:
        added = {"type": "icon", "name": "main", "ext": suffix_of(portrait), "uri": ""}
        items.append(_moved(added, place_portrait(*_as_asset(portrait, None))))
    card = with_cited(document, items) if items else dict(document)
    if uncited:
        card[UNCITED] = [_moved({"uri": EMBEDDED + p}, place(p, a)) for p, a in uncited.items()]
    return card


def _moved(item: Fields, uri: str) -> Fields:
    return item if item.get("uri") == uri else item | {"uri": uri, ORIGINAL_URI: item.get("uri")}


def _as_asset(portrait: bytes, path: str | None) -> tuple[str, Asset]:
    return path or f"assets/icon/images/main.{suffix_of(portrait)}", measure(lambda: [portrait])


def _base64(asset: Asset) -> bytes:
    return base64.b64encode(b"".join(asset.source()))


def _bare_png(portrait: bytes | None) -> bytes | None:
    """The portrait, if it is a whole PNG, without any card that an earlier owner left in it."""
    is_png = portrait and portrait.startswith(png.SIGNATURE)
    return png.take_text(portrait, is_ours)[1] if portrait and is_png else None


def _converted(portrait: bytes | None) -> bytes:
    """The portrait as a PNG, or a plain picture if there is none that can be read."""
    from PIL import Image, ImageOps

    content = io.BytesIO()
    try:
        kinds = ("JPEG", "WEBP", "GIF", "BMP", "AVIF")
        opened = Image.open(io.BytesIO(portrait or b""), formats=kinds)
        picture = ImageOps.exif_transpose(opened).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError):
        picture = Image.new("RGB", _PLAIN_SIZE, _PLAIN_COLOUR)
    picture.save(content, "PNG")
    return content.getvalue()


def _check_fits(size: int, limit: int) -> None:
    if size > limit:
        message = _("With its files this card would be over {limit} MB. Export it as CHARX.")
        raise NagoriError(message.format(limit=limit // MEGABYTE))
