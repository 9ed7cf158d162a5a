"""Discord, through discord.py, which resumes sessions and waits out rate limits."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from ssl import SSLContext

import aiohttp
import discord
import httpx

from nagori.bots.link import (
    Identity,
    Incoming,
    Link,
    Listener,
    Picture,
    UnreachableError,
    with_enclosures,
)
from nagori.companion.visits import Place
from nagori.domain.audit import Sent, record
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.providers.hosts import server_of

PLATFORM = "discord"
_INTENTS = discord.Intents(guilds=True, guild_messages=True, dm_messages=True, message_content=True)
_PERMISSIONS = discord.Permissions(
    view_channel=True, send_messages=True, send_messages_in_threads=True, read_message_history=True
)
_BAD_TOKEN, _MISSING_INTENT = 4004, 4014
_SPOKEN = (discord.MessageType.default, discord.MessageType.reply)

# No voice is used, so its libraries are not missed.
discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False


def address() -> str:
    return discord.http.Route.BASE


async def link(token: str, proxy: str, listener: Listener) -> Link:
    if proxy.startswith("socks"):
        raise NagoriError(_("Discord needs an HTTP proxy, such as http://127.0.0.1:7890."))
    return _Link(token, proxy, listener, await asyncio.to_thread(httpx.create_ssl_context))


@contextmanager
def _explaining() -> Iterator[None]:
    unreachable = _("Discord cannot be reached. Check the network and the proxy. ({cause})")
    try:
        yield
    except (discord.LoginFailure, discord.ConnectionClosed) as error:
        code = error.code if isinstance(error, discord.ConnectionClosed) else _BAD_TOKEN
        if code == _BAD_TOKEN:
            message = _("Discord refused the token. Reset it on the portal's Bot page.")
        elif code == _MISSING_INTENT:
            message = _("Switch on Message Content Intent on the portal's Bot page.")
        else:
            raise UnreachableError(unreachable.format(cause=code)) from None
        raise NagoriError(message) from None
    except (discord.Forbidden, discord.NotFound):
        raise NagoriError(_("The bot may not write there. Check its permissions.")) from None
    except discord.HTTPException as error:
        raise UnreachableError(unreachable.format(cause=error.status)) from None
    except (OSError, aiohttp.ClientError, discord.GatewayNotFound) as error:
        # Its own text may quote the proxy's password.
        raise UnreachableError(unreachable.format(cause=type(error).__name__)) from None


class _Link(discord.Client):
    longest = 2000
    typing_seconds = 8.0

    def __init__(self, token: str, proxy: str, listener: Listener, trusted: SSLContext) -> None:
        super().__init__(
            intents=_INTENTS,
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            proxy=proxy or None,
            connector=aiohttp.TCPConnector(ssl=trusted, limit=0),
        )
        self._token, self._proxy, self._listener = token, proxy, listener

    async def run(self) -> None:  # type: ignore[override]
        self._record(0)
        with _explaining():
            async with self:
                await self.start(self._token, reconnect=False)

    async def send(self, channel: str, text: str, answering: str = "", topic: str = "") -> str:
        self._record(len(text.encode()))
        there = self.get_partial_messageable(int(channel))
        # A preview would fetch whatever address the model was talked into writing.
        send = partial(there.send, text, suppress_embeds=True)
        with _explaining():
            if not answering:
                return str((await send()).id)
            answered = there.get_partial_message(int(answering))
            return str((await send(reference=answered.to_reference(fail_if_not_exists=False))).id)

    async def show_typing(self, channel: str, topic: str = "") -> None:
        with _explaining():
            await self.http.send_typing(int(channel))

    def _record(self, size: int) -> None:
        host, proxy = server_of(address()), server_of(self._proxy)
        record(Sent(purpose="bot", host=host, size=size, proxy=proxy))

    async def on_connect(self) -> None:
        assert self.user
        client = self.application_id or self.user.id
        invitation = discord.utils.oauth_url(client, permissions=_PERMISSIONS, scopes=["bot"])
        self._listener.connected(Identity(self.user.name, invitation))

    async def on_guild_available(self, guild: discord.Guild) -> None:
        self._listener.saw_channels({str(it.id): _name_of(it) for it in guild.text_channels})

    on_guild_join = on_guild_available

    async def on_message(self, message: discord.Message) -> None:
        if incoming := self._incoming(message):
            self._listener.heard(incoming)

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        if incoming := self._incoming(event.message):
            self._listener.edited(incoming)

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        self._listener.deleted(Place(PLATFORM, str(event.channel_id)), str(event.message_id))

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        for id in sorted(event.message_ids):
            self._listener.deleted(Place(PLATFORM, str(event.channel_id)), str(id))

    def _incoming(self, message: discord.Message) -> Incoming | None:
        if message.author.bot or message.webhook_id or message.type not in _SPOKEN:
            return None
        assert self.user
        # Discord offers the bot's role under the bot's own name, so people often pick that.
        role = message.guild.self_role if message.guild else None
        call = re.compile(rf"<@!?{self.user.id}>" + (f"|<@&{role.id}>" if role else ""))
        answered = message.reference and message.reference.resolved
        people = [*message.mentions]
        people += [answered.author] if isinstance(answered, discord.Message) else []
        is_direct = isinstance(message.channel, discord.DMChannel)
        is_called = bool(call.search(message.content))
        forwarded = [it.content or "…" for it in message.message_snapshots]
        text = with_enclosures(
            "\n".join([call.sub("", message.content), *forwarded]).strip(),
            [it.name for it in message.stickers],
            [it.filename for it in message.attachments if not _is_picture(it)],
        )
        pictures = [
            Picture(it.filename, it.size, partial(_download, it))
            for it in message.attachments
            if _is_picture(it)
        ]
        return Incoming(
            place=Place(PLATFORM, str(message.channel.id), is_direct),
            id=str(message.id),
            author=str(message.author.id),
            name=message.author.display_name,
            channel_name=_name_of(message.channel),
            text=text or (f"@{self.user.name}" if is_called and not pictures else ""),
            is_addressed=is_direct or is_called or any(it.id == self.user.id for it in people),
            is_forwarded=bool(forwarded),
            mentioned={str(it.id): it.display_name for it in people if it.id != self.user.id},
            pictures=pictures,
        )


def _is_picture(attachment: discord.Attachment) -> bool:
    return (attachment.content_type or "").startswith("image/")


def _name_of(channel: discord.abc.Snowflake) -> str:
    name, guild = getattr(channel, "name", None), getattr(channel, "guild", None)
    return f"#{name} ({guild.name})" if name and guild else str(channel.id)


async def _download(attachment: discord.Attachment) -> bytes:
    with _explaining():
        return await attachment.read()
