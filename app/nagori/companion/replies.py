"""The turn that every face uses. Each chat makes one reply at a time, apart from the others."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec.structs import replace

from nagori.companion.approvals import Approvals
from nagori.companion.chats import Chats, position_of
from nagori.companion.events import Events, ReplyChanged
from nagori.companion.jobs import Jobs, explained
from nagori.companion.keeping import Keeper
from nagori.companion.making import Maker
from nagori.companion.prompting import Prompter
from nagori.companion.reply import Reply
from nagori.companion.sources import Sources
from nagori.domain.actors import with_actors_named
from nagori.domain.chat import Message, new_id, now
from nagori.domain.cues import without_cues
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.logs import CHAT, Public, milliseconds_since
from nagori.domain.model import Source
from nagori.domain.privacy import unrecorded
from nagori.domain.progress import to_the_end
from nagori.domain.tags import without_tags
from nagori.store.chat import Chat


@dataclass
class Replies:
    maker: Maker
    keeper: Keeper
    chats: Chats
    prompter: Prompter
    sources: Sources
    approvals: Approvals
    jobs: Jobs
    events: Events
    live: dict[str, Reply] = field(default_factory=dict)
    """By chat."""
    failed: dict[str, Reply] = field(default_factory=dict)
    """By chat, until its next reply."""
    _sending: asyncio.Lock = field(default_factory=asyncio.Lock)

    def shown(self, message: Message, *, streaming: bool = False) -> str:
        text = self.acted(message, streaming=streaming)
        return with_actors_named(text) if message.role == "assistant" else text

    def acted(self, message: Message, *, streaming: bool = False) -> str:
        """As shown, but with its `ACTOR` cues, for a face that sets the speakers apart itself."""
        if message.role != "assistant":
            return message.text
        text = without_cues(message.text, streaming=streaming)
        return without_tags(text, self.prompter.tags, streaming=streaming)

    async def send(self, chat: Chat, text: str) -> Reply:
        """Record a message and start its reply; or neither, if the chat is still replying."""
        async with self._sending:
            self._require_idle(chat)
            await self.chats.say(chat, text)
            return self.answer(chat)

    def answer(self, chat: Chat, actors: Sequence[str] = ()) -> Reply:
        """Start a reply to the end of the chat. In a scene, `actors` may say who speak."""
        if self._is_scene(chat):
            first, *rest = actors or self.maker.scenes().speakers(chat)
            reply = self._start(chat, len(chat), self.outline(chat, chat.tip, first))
            reply.waiting = rest
            return reply
        return self._start(chat, len(chat), self.outline(chat, chat.tip))

    def regenerate(self, chat: Chat, message_id: str = "") -> Reply:
        """Start an alternative to a reply, by default the last; or answer what is unanswered."""
        return self._again(chat, message_id, "swipe")

    def _again(self, chat: Chat, message_id: str, trigger: str) -> Reply:
        position = position_of(chat, message_id) if message_id else len(chat) - 1
        if position < 0 or chat[position].role != "assistant":
            return self.answer(chat)
        old = chat[position]
        outline = self.outline(chat, old.parent, old.actor)
        if old.witnesses:
            # One who has come back since did not hear what it answers.
            outline = self.maker.scenes().given(chat, outline, outline.actor, old.witnesses)
        if old.occasion:
            outline = replace(outline, occasion=old.occasion, off_record=old.off_record)
        return self._start(chat, position, outline, trigger)

    def go_on(self, chat: Chat) -> Reply:
        """Continue the last reply from where it stops."""
        if not len(chat) or (last := chat[len(chat) - 1]).role != "assistant":
            return self.answer(chat)
        if self._is_scene(chat) and not last.actor:
            return self.answer(chat)
        if last.actor and not self.maker.scenes().is_still_heard(chat, last):
            # The new words would reach one who has left since, so they begin a message.
            is_able = last.actor in self.maker.scenes().can_speak(chat)
            return self.answer(chat, [last.actor] * is_able)
        outline = replace(last, revision=last.revision + 1, ending=None, usage=None)
        return self._start(chat, len(chat) - 1, outline, "continue")

    def retry(self, chat: Chat) -> Reply:
        """Try the reply that failed again, with the source that is chosen now."""
        failed = self.failed.get(chat.id)
        if failed and failed.message.actor and failed.position >= len(chat):
            able = self.maker.scenes().can_speak(chat)
            actors = (failed.message.actor, *(failed.waiting or ()))
            return self.answer(chat, [actor for actor in actors if actor in able])
        if failed is None or failed.position >= len(chat):
            return self.answer(chat)
        # What its tools did stays done, so it is carried on rather than replaced.
        if failed.message.revision or failed.message.tool_uses:
            is_last = failed.position == len(chat) - 1
            return self.go_on(chat) if is_last else self.answer(chat)
        return self._again(chat, chat.id_at(failed.position), "regenerate")

    async def impersonate(self, chat: Chat, on_text: Callable[[str], None]) -> str:
        """Write the user's next message, and store nothing. `on_text` gets all of it so far."""
        self._require_idle(chat)
        with unrecorded(chat.is_fleeting):
            return await self.maker.impersonate(chat, on_text)

    def dismiss_failure(self, chat_id: str) -> None:
        if self.failed.pop(chat_id, None):
            self.events.emit(ReplyChanged(chat_id))

    async def stop(self, chat_id: str) -> None:
        """Return once the chat's reply has stopped and what had arrived is saved."""
        reply = self.live.get(chat_id)
        if reply and reply.task:
            reply.waiting = None
            reply.task.cancel()
            await asyncio.wait([reply.task])

    def outline(self, chat: Chat, parent: str | None, actor: str = "") -> Message:
        name = self.prompter.staging.characters[chat.character].name
        blank = Message(
            id=new_id(), parent=parent, role="assistant", speaker=name, at=now(), text=""
        )
        if self._is_scene(chat):
            scenes = self.maker.scenes()
            blank = scenes.given(chat, blank, actor or scenes.speakers(chat)[0])
        return replace(blank, off_record=self.chats.is_off_record(chat.find(parent or "")))

    def _is_scene(self, chat: Chat) -> bool:
        return self.prompter.staging.characters[chat.character].is_scene

    def _require_idle(self, chat: Chat) -> None:
        if chat.id in self.live:
            raise NagoriError(_("This chat is still replying. Wait for it, or stop it."))

    def _start(self, chat: Chat, position: int, outline: Message, trigger: str = "normal") -> Reply:
        self._require_idle(chat)
        reply = self.live[chat.id] = Reply(chat, position, outline, self.events, trigger)
        self.failed.pop(chat.id, None)
        with unrecorded(chat.is_fleeting):
            reply.task = self.jobs.spawn(self._run(reply, self.sources.for_replies))
        # A task that is cancelled before it starts runs none of its own code.
        reply.task.add_done_callback(lambda _task: self._end(reply))
        self.events.emit(ReplyChanged(chat.id))
        return reply

    def _end(self, reply: Reply) -> None:
        if self.live.get(reply.chat.id) is reply:
            del self.live[reply.chat.id]
            self.approvals.end_turn(reply.chat.id)
            if reply.error:
                self.failed[reply.chat.id] = reply
            self.events.emit(ReplyChanged(reply.chat.id))
            self._hand_on(reply)

    def _hand_on(self, reply: Reply) -> None:
        """In a scene the next member speaks at once, so that no message slips in between."""
        is_whole = not reply.error and reply.message.ending not in (None, "stopped")
        is_free = is_whole and reply.waiting is not None and reply.chat.id not in self.live
        if is_free and (actors := self.maker.scenes().after(reply)):
            reply.following = self.answer(reply.chat, actors)

    async def _run(self, reply: Reply, source: Source) -> None:
        turn, begun, began = None, reply.message, time.monotonic()
        CHAT.note("A reply begins at message %s: %s", reply.position, Public(reply.trigger))
        try:
            turn = await self.maker.make(reply, source)
        except asyncio.CancelledError:
            reply.update(ending="stopped")
        except Exception as error:
            reply.error = explained(error)
            reply.update(ending="interrupted")
        made = reply.message
        told = (Public(made.ending), milliseconds_since(began), len(made.text), len(made.tool_uses))
        CHAT.note("The reply ended (%s) after %s ms: %s characters, %s uses of tools", *told)
        if turn or reply.grown:
            with suppress(asyncio.CancelledError):
                await to_the_end(self.keeper.keep(reply, begun))
        if turn and not reply.error:
            await self.keeper.act(turn, reply)
        self._end(reply)
