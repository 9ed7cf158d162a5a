"""Opening a picture that anyone may have made."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import TYPE_CHECKING

from nagori.domain.errors import NagoriError

if TYPE_CHECKING:
    from PIL.Image import Image


@contextmanager
def opened_picture(
    data: bytes,
    formats: tuple[str, ...],
    most_pixels: int,
    *,
    damaged: NagoriError,
    too_large: NagoriError | None = None,
) -> Iterator["Image"]:
    """Pillow decodes on first use, so use the picture inside the block, where damage is caught."""
    from PIL import Image

    try:
        with Image.open(BytesIO(data), formats=formats) as picture:
            if picture.width * picture.height > most_pixels:
                raise Image.DecompressionBombError
            yield picture
    except Image.DecompressionBombError:
        raise (too_large or damaged) from None
    except (OSError, ValueError, SyntaxError):
        raise damaged from None
