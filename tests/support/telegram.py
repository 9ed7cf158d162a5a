"""Telegram's Bot API on loopback."""

import asyncio
import json
from contextlib import suppress

from aiohttp import web

from tests.support.platforms import BOT, OWNER, FakePlatform, Posted


def _user(id, name="", is_bot=False):
    return {"id": id, "first_name": name or f"Person {id}", "is_bot": is_bot}


def _refusal(status):
    document = {"ok": False, "error_code": status, "description": "No."}
    document |= {"parameters": {"retry_after": 0.02}} if status == 429 else {}
    return web.json_response(document, status=status)


class FakeTelegram(FakePlatform):
    platform, token, channels = "telegram", "9000:stand-in_for-a_token", (-501, -502)

    def __init__(self):
        super().__init__()
        self.hears_groups = True
        self.poll_refusals, self.typing_topic = [], None
        self._updates, self._news, self._said = [], asyncio.Event(), {}

    def stand_in(self):
        self.patch.setattr("nagori.bots.telegram.ORIGIN", self.origin)
        for pause in ("PRIVATE_PAUSE", "GROUP_PAUSE"):
            self.patch.setattr(f"nagori.bots.telegram.{pause}", 0)

    def routes(self):
        return [web.post("/bot{token}/{method}", self._call), web.get("/file/{_}/{id}", self._file)]

    def direct_channel(self, author):
        return author

    async def say(self, text, author=OWNER, channel=None, *, mention=False, **more):
        """Returns the message's id."""
        text = f"@mira_bot {text}" if mention else text
        message = self._message(text, author, channel or author, **more)
        self.update(message=message)
        return message["message_id"]

    async def edit(self, id, text):
        self.update(edited_message=self._said[id] | {"text": text})

    async def drop(self):
        self.poll_refusals.append(502)
        self._news.set()

    def update(self, **update):
        self._updates.append({"update_id": next(self.ids)} | update)
        self._news.set()

    def _message(
        self, text, author, channel, name="", is_bot=False, reply_to=None, pictures=(), **more
    ):
        names = dict(zip(self.channels, ("general", "garden"), strict=True))
        group = {"type": "supergroup", "title": names.get(channel, "elsewhere")}
        message = {
            "message_id": next(self.ids),
            "date": 1_767_323_045,
            "chat": {"id": channel} | ({"type": "private"} if channel == author else group),
            "from": _user(author, name, is_bot),
            "caption" if pictures else "text": text,
            "photo": list(map(self._photo, pictures)),
        }
        message |= {"reply_to_message": self._said[reply_to]} if reply_to else {}
        self._said[message["message_id"]] = message = message | more
        return message

    def _photo(self, data):
        self.files[id := str(next(self.ids))] = data
        size = {"width": 1, "height": 1, "file_size": len(data)}
        return {"file_id": id, "file_unique_id": id} | size

    async def _file(self, request):
        return web.Response(body=self.files[request.match_info["id"]])

    async def _call(self, request):
        if request.match_info["token"] != self.token:
            return _refusal(401)
        body, result = dict(await request.post()), True
        match request.match_info["method"]:
            case "getMe":
                self.connections += 1
                hearing = {"can_read_all_group_messages": self.hears_groups}
                result = _user(BOT, "Mira", True) | {"username": "mira_bot"} | hearing
            case "getUpdates":
                result = await self._poll(int(body.get("offset", 0)), int(body.get("timeout", 0)))
                if self.poll_refusals:
                    return _refusal(self.poll_refusals.pop(0))
            case "getFile":
                result = dict.fromkeys(("file_id", "file_unique_id", "file_path"), body["file_id"])
            case "sendChatAction":
                self.typing.append(int(body["chat_id"]))
                self.typing_topic = body.get("message_thread_id")
            case "sendMessage" if self.refusals:
                return _refusal(self.refusals.pop(0))
            case "sendMessage" if len(body["text"].encode("utf-16-le")) > 2 * 4096:
                return _refusal(400)
            case "sendMessage":
                channel = int(body["chat_id"])
                result = self._message(body["text"], BOT, channel, "Mira", True)
                body["entities"] = json.loads(body.get("entities", "[]"))
                self.posted.append(Posted(result["message_id"], channel, body["text"], body))
        return web.json_response({"ok": True, "result": result})

    async def _poll(self, offset, seconds):
        self._updates = [it for it in self._updates if it["update_id"] >= offset]
        if seconds and not (self._updates or self.poll_refusals):
            self._news.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._news.wait(), seconds)
        return list(self._updates)
