"""A picture made fit for a slide."""

from io import BytesIO
from pathlib import Path

from PIL import ImageOps

from nagori.domain.errors import NagoriError
from nagori.store.decoding import opened_picture
from nagori.store.files import reading

MOST_BYTES = 30 * 2**20
MOST_PIXELS = 80_000_000
LONGEST_SIDE = 2400
FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP")


def prepared(path: Path, name: str) -> tuple[str, bytes, tuple[int, int]]:
    """Its media type, bytes and size. It is set upright, and loses its place and other metadata."""
    refusal = NagoriError(
        f"{name} is not a picture ({', '.join(FORMATS)}) of up to 30 MB and 80 megapixels."
    )
    with reading(path):
        if not path.is_file() or path.stat().st_size > MOST_BYTES:
            raise refusal
        data = path.read_bytes()
    with opened_picture(data, FORMATS, MOST_PIXELS, damaged=refusal) as opened:
        kind = "JPEG" if opened.format in ("JPEG", "MPO") else "PNG"
        picture = ImageOps.exif_transpose(opened).convert("RGB" if kind == "JPEG" else "RGBA")
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    picture.info.clear()
    picture.save(file := BytesIO(), kind, quality=90)
    return f"image/{kind.lower()}", file.getvalue(), picture.size
