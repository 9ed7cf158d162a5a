"""Discord on loopback: its gateway, and the few routes that a bot uses."""

import json

import discord
import yarl
from aiohttp import web

from tests.support.platforms import BOT, OWNER, FakePlatform, Posted

GUILD, ROLE = 300, 301
WHEN = "2026-01-02T03:04:05+00:00"


def _json(document, status=200):
    # The library takes only this exact type for JSON, and retries a 429 only if it has a `Via`.
    headers = {"Content-Type": "application/json", "Via": "1.1 loopback"}
    return web.Response(body=json.dumps(document).encode(), status=status, headers=headers)


def _user(id, name="", is_bot=False):
    name = name or f"Person {id}"
    return {"id": str(id), "username": name, "discriminator": "0", "avatar": None, "bot": is_bot}


ME = _user(BOT, "Mira", is_bot=True)


class FakeDiscord(FakePlatform):
    platform, token, channels = "discord", "MTAx.stand-in.for_a-token", (501, 502)

    def __init__(self):
        super().__init__()
        self.has_intent = True
        self._socket, self._sequence, self._said = None, 0, {}

    def stand_in(self):
        self.patch.setattr(discord.http.Route, "BASE", self.origin)
        gateway = yarl.URL(f"{self.origin}/gateway")
        self.patch.setattr(discord.gateway.DiscordWebSocket, "DEFAULT_GATEWAY", gateway)

    def routes(self):
        return [
            web.get("/users/@me", self._me),
            web.get("/oauth2/applications/@me", self._application),
            web.get("/gateway", self._gateway),
            web.get("/files/{id}", self._file),
            web.post("/channels/{id}/messages", self._post),
            web.post("/channels/{id}/typing", self._type),
        ]

    def direct_channel(self, author):
        return 10**12 + author

    async def say(self, text, author=OWNER, channel=None, *, mention=False, **more):
        """Returns the message's id."""
        message = self._message(next(self.ids), text, author, channel, mention, **more)
        self._said[int(message["id"])] = message
        await self.dispatch("MESSAGE_CREATE", message)
        return int(message["id"])

    async def edit(self, id, text):
        await self.dispatch("MESSAGE_UPDATE", self._said[id] | {"content": text})

    async def delete(self, id):
        await self.dispatch("MESSAGE_DELETE", {**self._said[id], "id": str(id)})

    async def drop(self, code=4000):
        """With 4000 the session can be resumed; with 4010 it cannot."""
        await self._socket.close(code=code)

    def _message(
        self,
        id,
        text,
        author,
        channel,
        mention,
        name="",
        is_bot=False,
        reply_to=None,
        pictures=(),
        **more,
    ):
        message = {
            "id": str(id),
            "channel_id": str(channel or self.direct_channel(author)),
            "author": _user(author, name, is_bot),
            "content": f"<@{BOT}> {text}" if mention else text,
            "timestamp": WHEN,
            "edited_timestamp": None,
            "type": 0,
            "mentions": [ME] * mention,
            "attachments": list(map(self._attachment, pictures)),
            **dict.fromkeys(("tts", "mention_everyone", "pinned"), False),
            **{name: [] for name in ("mention_roles", "embeds")},
        }
        if reply_to:
            reference = {"message_id": str(reply_to), "channel_id": message["channel_id"]}
            answered = self._said[reply_to]
            message |= {"type": 19, "message_reference": reference, "referenced_message": answered}
        return message | more | ({"guild_id": str(GUILD)} if channel else {})

    def _attachment(self, data):
        self.files[id := str(next(self.ids))] = data
        address = f"{self.origin}/files/{id}"
        about = {"id": id, "filename": "a.png", "size": len(data), "content_type": "image/png"}
        return about | {"url": address, "proxy_url": address}

    async def dispatch(self, event, data):
        self._sequence += 1
        await self._socket.send_json({"op": 0, "t": event, "s": self._sequence, "d": data})

    async def _me(self, request):
        if request.headers["Authorization"] != f"Bot {self.token}":
            return _json({"message": "401: Unauthorized", "code": 0}, 401)
        return _json(ME)

    async def _application(self, request):
        about = {"id": str(BOT), "name": "Mira", "description": "", "icon": None, "verify_key": ""}
        flags = {"bot_public": False, "bot_require_code_grant": False}
        return _json(about | flags | {"owner": _user(OWNER)})

    async def _gateway(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 45_000}})
        async for frame in socket:
            match frame.json()["op"]:
                case 1:
                    await socket.send_json({"op": 11})
                case 2 if not self.has_intent:
                    await socket.close(code=4014)
                case 2:
                    self._socket = socket
                    await self._greet()
                    self.connections += 1
                case 6:
                    self._socket = socket
                    await self.dispatch("RESUMED", {})
                    self.connections += 1
        return socket

    async def _greet(self):
        session = {"session_id": "s", "resume_gateway_url": f"{self.origin}/gateway"}
        await self.dispatch("READY", session | {"user": ME, "guilds": []})
        channels = [
            {"id": str(id), "name": name, "type": 0, "position": 0}
            for id, name in zip(self.channels, ("general", "garden"), strict=True)
        ]
        colours = {"primary_color": 0}
        role = {"id": str(ROLE), "name": "Mira", "tags": {"bot_id": str(BOT)}, "colors": colours}
        guild = {"id": str(GUILD), "name": "Tea House", "channels": channels, "roles": [role]}
        await self.dispatch("GUILD_CREATE", guild)

    async def _file(self, request):
        return web.Response(body=self.files[request.match_info["id"]])

    async def _type(self, request):
        self.typing.append(int(request.match_info["id"]))
        return web.Response(status=204)

    async def _post(self, request):
        body, channel = await request.json(), int(request.match_info["id"])
        if self.refusals:
            return _json({"message": "No.", "retry_after": 0.02}, self.refusals.pop(0))
        if len(body["content"].encode("utf-16-le")) > 2 * 2000:
            return _json({"message": "Invalid Form Body", "code": 50035}, 400)
        id = next(self.ids)
        self._said[id] = self._message(id, body["content"], BOT, channel, False, "Mira", True)
        self.posted.append(Posted(id, channel, body["content"], body))
        return _json(self._said[id])
