"""Files that go to the model with a message."""

import asyncio
from pathlib import Path

from nagori.domain.chat import Attachment, new_id
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.model import Image
from nagori.store.characters import attachment_path, read_attachment, write_attachment
from nagori.store.files import reading
from nagori.store.home import Home

TEXT_BYTES = 2 * 1024 * 1024


class Attachments:
    def __init__(self, home: Home) -> None:
        self._home = home
        self.held: dict[str, bytes] = {}
        """Those of off-the-record chats, by a name that begins with the chat's id."""

    def hold(self, chat_id: str, name: str, media_type: str, data: bytes) -> Attachment:
        self.held[file := f"{chat_id}-{new_id()}"] = data
        return Attachment(name, media_type, file)

    async def hold_text(self, chat_id: str, path: Path) -> Attachment:
        text = await asyncio.to_thread(_read_text, path)
        return self.hold(chat_id, path.name, "text/plain", text.encode())

    def let_go(self, chat_id: str) -> None:
        self.held = {file: it for file, it in self.held.items() if not file.startswith(chat_id)}

    async def add_image(self, character: str, name: str, image: Image) -> Attachment:
        where = (self._home, character, name)
        return await asyncio.to_thread(write_attachment, *where, image.media_type, image.data)

    async def add_text(self, character: str, path: Path) -> Attachment:
        text = await asyncio.to_thread(_read_text, path)
        where = (self._home, character, path.name)
        return await asyncio.to_thread(write_attachment, *where, "text/plain", text.encode())

    def path(self, character: str, attachment: Attachment) -> Path:
        return attachment_path(self._home, character, attachment)

    def content(self, character: str, attachment: Attachment) -> str | Image:
        """What the model gets. A file that has gone must not make its chat unusable."""
        try:
            data = self.held.get(attachment.file)
            data = read_attachment(self._home, character, attachment) if data is None else data
        except NagoriError:
            return "(This file is no longer available.)"
        if attachment.is_image:
            return Image(attachment.media_type, data)
        return data.decode(errors="replace")


def _read_text(path: Path) -> str:
    with reading(path):
        if path.stat().st_size > TEXT_BYTES:
            raise NagoriError(_("{file} is larger than 2 MB.").format(file=path.name))
        try:
            return path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            message = _("{file} is neither a picture nor UTF-8 text. Save it as UTF-8 first.")
            raise NagoriError(message.format(file=path.name)) from None
