"""A character's pictures. Each is a folder, so that it goes to the trash and back in one move."""

from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.pictures import Look, Picture
from nagori.store.decoding import opened_picture
from nagori.store.files import read_json, readable_json, replace_file
from nagori.store.home import Home

RECORD = "picture.json"
RECORDS = f"pictures/*/{RECORD}"
"""From a character's folder."""
SMALL = "small.jpg"
SMALL_SIDE = 640
MOST_PIXELS = 40_000_000


class Developed(NamedTuple):
    """A service's answer, once it has proved to be a picture."""

    data: bytes
    suffix: str
    width: int
    height: int
    small: bytes


def developed(data: bytes) -> Developed:
    """Blocks."""
    limit = _("The picture has more than {count} million pixels.")
    too_large = NagoriError(limit.format(count=MOST_PIXELS // 10**6))
    damaged = NagoriError(_("The answer is not a whole PNG, JPEG or WebP picture."))
    formats = ("PNG", "JPEG", "WEBP")
    with opened_picture(data, formats, MOST_PIXELS, damaged=damaged, too_large=too_large) as image:
        small, preview = image.convert("RGB"), BytesIO()
        small.thumbnail((SMALL_SIDE, SMALL_SIDE))
        small.save(preview, "JPEG", quality=88)
        suffix = {"PNG": "png", "WEBP": "webp"}.get(str(image.format), "jpg")
        return Developed(data, suffix, image.width, image.height, preview.getvalue())


class Album:
    def __init__(self, home: Home, character: str) -> None:
        self.character = character
        self._folder = home.characters / character
        self._by_message: dict[str, list[Picture]] = {}

    def read(self) -> list[NagoriError]:
        """Blocks. Gives a fault for each record that cannot be read."""
        faults = []
        for path in self._folder.glob(RECORDS):
            try:
                self.hold(read_picture(path))
            except NagoriError as error:
                faults.append(error)
        return faults

    @property
    def pictures(self) -> list[Picture]:
        """The newest first."""
        found = (picture for pictures in self._by_message.values() for picture in pictures)
        return sorted(found, key=lambda it: it.at, reverse=True)

    @property
    def messages(self) -> list[str]:
        """The ids of those that have a picture."""
        return [message for message, pictures in self._by_message.items() if pictures]

    def of(self, message: str) -> list[Picture]:
        """The oldest first."""
        return sorted(self._by_message.get(message, ()), key=lambda it: it.at)

    def hold(self, picture: Picture) -> None:
        self._by_message.setdefault(picture.message, []).append(picture)

    def drop(self, picture: Picture) -> None:
        self._by_message[picture.message] = [it for it in self.of(picture.message) if it != picture]

    def folder(self, picture: Picture) -> Path:
        return self._folder / "pictures" / picture.id

    def path(self, picture: Picture) -> Path:
        return self.folder(picture) / picture.file

    def small(self, picture: Picture) -> Path:
        return self.folder(picture) / SMALL

    def write(self, picture: Picture, made: Developed) -> None:
        """Blocks. The record goes last, since it is what makes the folder a picture."""
        replace_file(self.path(picture), made.data)
        replace_file(self.small(picture), made.small)
        replace_file(self.folder(picture) / RECORD, readable_json(picture))


def read_picture(record: Path) -> Picture:
    # A record from elsewhere must not be able to name a file outside its folder.
    picture = read_json(record, Picture)
    return replace(picture, id=record.parent.name, file=Path(picture.file).name)


def _look_path(home: Home, character: str) -> Path:
    return home.characters / character / "look.json"


def read_look(home: Home, character: str) -> Look:
    path = _look_path(home, character)
    return read_json(path, Look) if path.exists() else Look()


def write_look(home: Home, character: str, look: Look) -> None:
    # Reading raises if the file is damaged, which must then not be written over.
    if look != read_look(home, character):
        replace_file(_look_path(home, character), readable_json(look))
