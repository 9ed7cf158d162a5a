"""A package's features, loaded into this process and kept from holding up a reply."""

import asyncio
import json
import sys
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import invalidate_caches
from pkgutil import resolve_name
from typing import Annotated, Any, TypeVar

import msgspec

from nagori.companion.plugins.printing import printing_aside
from nagori.domain.chat import Message
from nagori.domain.errors import NagoriError
from nagori.domain.features import Call, Feature, Room, Tool, Turn
from nagori.domain.i18n import _
from nagori.domain.pieces import Piece
from nagori.domain.plugins import Found, Name, silent_for
from nagori.domain.progress import in_daemon
from nagori.domain.settings import Setting
from nagori.domain.tools import Answer, Ask

T = TypeVar("T")

HOOK_SECONDS, LOAD_SECONDS, TOOL_SECONDS = 10.0, 20.0, 300.0

ToolName = Annotated[str, msgspec.Meta(pattern=r"\A[A-Za-z_][A-Za-z0-9_-]{0,63}\Z")]
"""What every service accepts."""

_imported: dict[str, str] = {}
"""The digest of each package that this process has imported. Python cannot unload one."""


async def features_of(package: Found) -> list[Feature]:
    """Runs the package's code."""
    try:
        return await asyncio.wait_for(in_daemon(lambda: _load(package)), LOAD_SECONDS)
    except TimeoutError:
        raise NagoriError(silent_for(LOAD_SECONDS)) from None


def _load(package: Found) -> list[Feature]:
    if _imported.get(package.id, package.digest) != package.digest:
        raise NagoriError(_("Its older code is still loaded. Restart Nagori to use the new."))
    if package.folder and str(package.folder) not in sys.path:
        sys.path.append(str(package.folder))
    invalidate_caches()
    try:
        with printing_aside():
            makers = list(map(resolve_name, package.entries))
            _imported[package.id] = package.digest
            return [_sound(make()) for make in makers]
    except BaseException as error:
        raise NagoriError(_("It could not be loaded: {cause}").format(cause=repr(error))) from error


def _sound(feature: object) -> Feature:
    """Its declarations are read all over the window, where no fault could be blamed on it."""
    if not isinstance(feature, Feature):
        raise TypeError(f"{type(feature).__name__} is not a Feature")
    declared = (feature.id, feature.title, feature.help, feature.on_by_default, feature.tags)
    msgspec.convert(declared, tuple[Name, str, str, bool, list[Name]])
    if not all(isinstance(it, Setting) for it in (*feature.settings, *feature.needs)):
        raise TypeError(f"{feature.id} declares something that is not a Setting")
    for tool in feature.tools:
        _require_sound(tool)
    return feature


def _require_sound(tool: object) -> None:
    """A service refuses the whole request over one bad tool."""
    if not isinstance(tool, Tool):
        raise TypeError(f"{type(tool).__name__} is not a Tool")
    spec = tool.spec
    try:
        declared = json.loads(json.dumps((spec.name, spec.description, spec.parameters)))
        msgspec.convert(declared, tuple[ToolName, str, dict[str, Any]])
    except (TypeError, ValueError) as error:
        raise TypeError(f"the tool {spec.name!r} is badly declared: {error}") from None


class Guarded(Feature):
    """`halt` is told of a hook or tool that exits, or that a reply has waited too long for."""

    reaches_out = True
    """There is no telling what another author's code does with a turn."""

    def __init__(self, feature: Feature, halt: Callable[[str], None]) -> None:
        self._feature, self._halt = feature, halt
        for name in (*Feature.__annotations__, "on_by_default", "serves_others", "switch"):
            setattr(self, name, getattr(feature, name))

    async def _within(
        self,
        seconds: float | None,
        hook: Awaitable[T],
        nothing: T,
        limit: asyncio.Timeout | None = None,
    ) -> T:
        limit = limit or asyncio.timeout(seconds)
        try:
            async with limit:
                with printing_aside():
                    return await hook
        except TimeoutError:
            if not limit.expired():
                raise
            self._halt(silent_for(seconds or 0))
        except asyncio.CancelledError as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            # It awaited something of its own that was cancelled. Nobody stopped the reply.
            raise RuntimeError("Its own work was cancelled") from error
        except SystemExit:
            self._halt(_("It tried to end Nagori."))
        return nothing

    async def offered(self, turn: Turn) -> Sequence[Tool]:
        tools = await self._within(HOOK_SECONDS, self._feature.offered(turn), ())
        for tool in (tools := list(tools)):
            _require_sound(tool)
        return [replace(tool, run=partial(self._run, tool)) for tool in tools]

    async def _run(self, tool: Tool, call: Call) -> str:
        limit, stopped = asyncio.timeout(TOOL_SECONDS), "Error: this tool's plugin was stopped."

        async def ask(asked: Ask) -> Answer:
            """The owner may take as long as they like."""
            limit.reschedule(None)
            try:
                return await call.ask(asked)
            finally:
                with suppress(RuntimeError):  # The tool has ended meanwhile.
                    limit.reschedule(asyncio.get_running_loop().time() + TOOL_SECONDS)

        async def run() -> str:
            return await tool.run(replace(call, ask=ask))

        return await self._within(TOOL_SECONDS, run(), stopped, limit)

    async def macros(self, turn: Turn) -> Mapping[str, str]:
        return await self._within(HOOK_SECONDS, self._feature.macros(turn), {})

    async def pieces(self, turn: Turn) -> Sequence[Piece]:
        return await self._within(HOOK_SECONDS, self._feature.pieces(turn), ())

    async def notes(self, turn: Turn, room: Room) -> Sequence[Piece]:
        return await self._within(HOOK_SECONDS, self._feature.notes(turn, room), ())

    async def on_tag(self, turn: Turn, reply: Message, tag: str, body: str) -> None:
        await self._within(HOOK_SECONDS, self._feature.on_tag(turn, reply, tag, body), None)

    async def after_reply(self, turn: Turn, reply: Message) -> None:
        await self._within(None, self._feature.after_reply(turn, reply), None)
