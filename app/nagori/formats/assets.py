"""The pictures and other files that come with a card.

A path in a card or an archive is only ever a key. On disk a file is named after its content.
"""

import base64
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from hashlib import sha256
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

from msgspec import Struct

from nagori.domain.i18n import _, ngettext
from nagori.formats.faults import MEGABYTE, FileFault, check_count, check_size
from nagori.formats.loose import as_list, as_object, as_text
from nagori.formats.shapes import Fields

MAX_ASSETS = 50_000
MAX_PORTRAIT_BYTES = 128 * MEGABYTE
EMBEDDED = "embeded://"
"""The specification's spelling."""
OWN_PICTURE = "ccdefault:"
ORIGINAL_URI = "original_uri"
"""Where an export had to change an asset's `uri`, the one before; empty if it added the asset."""
UNCITED = "nagori_files"
"""Where an export lists the files that the card does not cite."""

Source = Callable[[], Iterable[bytes]]
"""Reads a file piece by piece, as often as it is called."""

_SCHEME = re.compile("embedd?ed://|__asset:", re.IGNORECASE)
_PICTURES = {
    "png": rb"\x89PNG",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8",
    "webp": rb"RIFF....WEBP",
    "avif": rb"....ftypavi",
    "bmp": rb"BM.{4}\0{4}",
}


class Asset(Struct, frozen=True):
    file: str
    """The name to store it under."""
    size: int
    source: Source

    @property
    def is_picture(self) -> bool:
        return not self.file.endswith(".bin")


class Gathered(Struct, frozen=True):
    document: Fields
    portrait: bytes | None
    assets: dict[str, Asset]
    """By the path that the card, or its archive, has for each."""
    warnings: tuple[str, ...]


def suffix_of(head: bytes) -> str:
    return next((name for name, sign in _PICTURES.items() if re.match(sign, head, re.S)), "bin")


def measure(source: Source) -> Asset:
    digest, size, head = sha256(), 0, b""
    for piece in source():
        digest.update(piece)
        size, head = size + len(piece), head or piece[:16]
    return Asset(f"{digest.hexdigest()[:24]}.{suffix_of(head)}", size, source)


def path_in(uri: Any) -> str | None:
    """The path that an asset's `uri` gives, if it points into the card's own file."""
    scheme = _SCHEME.match(text := as_text(uri))
    return text[scheme.end() :] if scheme else None


def cited(document: Fields) -> list[Fields]:
    listed = document["data"].get("assets")
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []


def with_cited(document: Fields, items: list[Any]) -> Fields:
    return document | {"data": document["data"] | {"assets": items}}


def main_icon(items: Iterable[Any]) -> Fields | None:
    icons = (each for each in items if as_object(each).get("type") == "icon")
    return next((icon for icon in icons if icon.get("name") == "main"), None)


def expressions_in(document: Fields) -> dict[str, str]:
    """The path of each expression's picture, by the expression's name."""
    emotions = [each for each in cited(document) if each.get("type") in ("emotion", "expression")]
    paths = ((as_text(each.get("name")), path_in(each.get("uri"))) for each in reversed(emotions))
    return {name: path for name, path in paths if name and path}


def base64_bytes(text: str | bytes) -> bytes:
    """Base64 of either alphabet. Spare padding is ignored, and some writers leave it out."""
    return base64.urlsafe_b64decode((text.encode() if isinstance(text, str) else text) + b"==")


def gather(document: Fields, files: Mapping[str, Source], picture: bytes | None) -> Gathered:
    """Sort out a card's files. `picture` is the one that the card travelled in, if any."""
    document = _with_risu_assets(dict(document))
    uncited = [each for each in as_list(document.pop(UNCITED, None)) if isinstance(each, dict)]
    listed = document["data"].get("assets")
    items = listed if isinstance(listed, list) else []
    check_count(max(len(items) + len(uncited), len(files)), MAX_ASSETS)
    gathering = _Gathering(files, picture, main_icon(items))
    kept = [item for each in items for item in gathering.take(each)]
    for item in uncited:
        list(gathering.take(item))
    if kept:
        document = with_cited(document, kept)
    elif items:
        document["data"] = {k: v for k, v in document["data"].items() if k != "assets"}
    return gathering.finish(document)


def _with_risu_assets(document: Fields) -> Fields:
    """Risu's V2 cards list their files in an extension, which nobody reads in a V3 card."""
    extensions = document["data"]["extensions"]
    risu, items = dict(as_object(extensions.get("risuai"))), []
    for field, kind in (("emotions", "emotion"), ("additionalAssets", "x-risu-asset")):
        rows = as_list(risu.get(field))
        if rows and all(isinstance(row, list) and len(row) > 1 for row in rows):
            for name, place, *rest in risu.pop(field):
                uri = place if ":" in as_text(place)[:12] else f"data:;base64,{as_text(place)}"
                items.append({"type": kind, "uri": uri, "name": name, "ext": [*rest, "png"][0]})
    if not items:
        return document
    document["data"] = document["data"] | {"extensions": extensions | {"risuai": risu}}
    return with_cited(document, [*as_list(document["data"].get("assets")), *items])


class _Gathering:
    def __init__(self, files: Mapping[str, Source], picture: bytes | None, icon: Any) -> None:
        self._files, self._portrait, self._icon = files, picture, icon
        self._folded = {path.casefold(): path for path in files}
        self._measured: dict[str, Asset] = {}
        self._assets: dict[str, Asset] = {}
        self._missing: list[str] = []
        self._remote = 0

    def take(self, stated: Any) -> Iterator[Any]:
        """Take in the file that an item cites, and yield the item as the stored card has it."""
        if not isinstance(stated, dict):
            yield stated
            return
        item, asset = dict(stated), self._find(stated)
        is_added = item.get(ORIGINAL_URI) == ""
        if ORIGINAL_URI in item:
            item["uri"] = item.pop(ORIGINAL_URI)
        if asset and stated is self._icon and asset.is_picture:
            self._portrait = _whole(asset)
            if as_text(item.get("uri")).startswith("data:"):
                item["uri"] = OWN_PICTURE
        elif asset:
            if (path := path_in(item["uri"])) is None:
                path = f"assets/{asset.file}"
                item["uri"] = EMBEDDED + path
            self._assets[path] = asset
        if not is_added:
            yield item

    def _find(self, item: Fields) -> Asset | None:
        uri = as_text(item.get("uri"))
        path = path_in(uri)
        asset = _inline(uri) if path is None else self._packed(path)
        if asset is None and (path is not None or uri.startswith("data:")):
            self._missing.append(path or as_text(item.get("name")))
        self._remote += uri.startswith(("http:", "https:"))
        return asset

    def _packed(self, path: str) -> Asset | None:
        spelled = unquote(path).replace("\\", "/").removeprefix("./").lstrip("/")
        alike = self._folded.get(path.casefold()) or self._folded.get(spelled.casefold())
        found = path if path in self._files else alike
        if found is not None and found not in self._measured:
            self._measured[found] = measure(self._files[found])
        return None if found is None else self._measured[found]

    def finish(self, document: Fields) -> Gathered:
        for path in self._files.keys() - self._measured.keys():
            self._assets.setdefault(path, measure(self._files[path]))
        paths = (path_in(each.get("uri")) for each in cited(document) if each.get("type") == "icon")
        icons = [self._assets[path] for path in paths if path and path in self._assets]
        if self._portrait is None and icons and icons[0].is_picture:
            self._portrait = _whole(icons[0])
        return Gathered(document, self._portrait, self._assets, tuple(self._warnings()))

    def _warnings(self) -> Iterator[str]:
        if count := len(self._missing):
            yield ngettext(
                "{count} file that the card cites is missing or damaged: {name}.",
                "{count} files that the card cites are missing or damaged, first {name}.",
                count,
            ).format(count=count, name=self._missing[0][:80])
        if count := self._remote:
            yield ngettext(
                "{count} of the card's files is on the web, and was not fetched.",
                "{count} of the card's files are on the web, and were not fetched.",
                count,
            ).format(count=count)


def _inline(uri: str) -> Asset | None:
    header, comma, body = uri.partition(",")
    if not (header.startswith("data:") and comma):
        return None
    try:
        content = base64_bytes(body) if header.endswith(";base64") else unquote_to_bytes(body)
    except ValueError:
        return None
    return measure(lambda: [content])


def _whole(asset: Asset) -> bytes:
    check_size(asset.size, MAX_PORTRAIT_BYTES)
    return b"".join(asset.source())


def from_base64(name: str, text: Callable[[], bytes]) -> Source:
    def read() -> list[bytes]:
        try:
            return [base64_bytes(text())]
        except ValueError as error:
            raise damaged(name) from error

    return read


def damaged(name: str) -> FileFault:
    return FileFault(_("The file {name} inside it is damaged or cut short.").format(name=name[:80]))
