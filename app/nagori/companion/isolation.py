"""What a turn for anyone but the owner is given. Whatever is not named here, it does not get."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from datetime import UTC
from typing import TYPE_CHECKING

from msgspec.structs import replace

from nagori.domain.audiences import is_group
from nagori.domain.chat import Scope, Transcript
from nagori.domain.features import Feature
from nagori.domain.people import Persona
from nagori.domain.settings import Setting, SettingValues, T
from nagori.domain.tags import without_tags
from nagori.memory.options import MEMORY
from nagori.prompt.macros import MacroScene
from nagori.prompt.stage import Stage
from nagori.store.documents import Document

if TYPE_CHECKING:
    from nagori.companion.staging import Props

LOOK_BACK = 8
NAMES_IN_FRONT = 2
_LOOK_ALIKES = str.maketrans("{}<", "｛｝＜")


def features_for(scope: Scope, features: Sequence[Feature]) -> list[Feature]:
    return [it for it in features if scope.is_owners or it.serves_others]


def settings_for(scope: Scope, own: SettingValues, features: Sequence[Feature]) -> SettingValues:
    """For others, a feature that does not serve them reads as switched off."""
    if scope.is_owners:
        return own
    needed = {it.key for feature in features_for(scope, features) for it in feature.needs}
    return _Withheld(own, {it.switch.key for it in features if not it.serves_others} - needed)


def fleeting_settings(own: SettingValues, *, with_memory: bool) -> SettingValues:
    """An off-the-record chat has memory only if the user wishes."""
    return own if with_memory else _Withheld(own, {MEMORY.key})


@dataclasses.dataclass(frozen=True)
class _Withheld:
    own: SettingValues
    keys: set[str]

    def get(self, setting: Setting[T]) -> T:
        value = self.own.get(setting)
        return type(value)() if setting.key in self.keys else value


def visitor(history: Transcript, length: int) -> Persona:
    """Whoever spoke last stands where the owner's persona would."""
    latest = history.read(range(length)[::-1][:LOOK_BACK])
    return Persona("", _defused(next((it.speaker for it in latest if it.role == "user"), "Guest")))


def others_stage(
    own: Props, preset: Document, scope: Scope, history: Transcript, length: int
) -> Stage:
    """The card and its own books, under a shipped `preset`. This blocks.

    It is made anew rather than pruned, so that what is added to the owner's stays the owner's.
    """
    given = own.scene
    scene = MacroScene(
        given.card,
        visitor(history, length),
        given.now.astimezone(UTC),
        seed=given.seed,
        added=given.added,
        trigger=given.trigger,
        context=given.context,
        reply_tokens=given.reply_tokens,
    )
    stage = type(own)(
        scene=scene,
        card=own.card,
        preset=preset,
        books=[(reach, book) for reach, book in own.books if reach == "character"],
        embedded_book=own.embedded_book,
        runs_scripts=False,
        keeps_variables=False,
        world=own.world,
        on_fault=own.on_fault,
    ).stage(history, length, {})
    # A card may quote these, and what it quotes is expanded again and run as a template.
    quotable = ("last_message", "last_user_message", "last_char_message")
    scene = replace(stage.scene, **{it: _defused(getattr(stage.scene, it)) for it in quotable})
    naming = NAMES_IN_FRONT if is_group(scope.audience) else stage.preset.names_behavior
    literal = replace(stage.preset, literal_chat=True, names_behavior=naming)
    return dataclasses.replace(stage, scene=scene, preset=literal)


def disarmed(text: str, tags: Sequence[str], features: Sequence[Feature]) -> str:
    """A reply without those of `tags` that a stranger could have talked the model into."""
    served = {tag for it in features if it.serves_others for tag in it.tags}
    barred = [tag for tag in tags if tag not in served]
    # Cutting one block out can join the halves of another.
    while (bare := without_tags(text, barred)) != text:
        text = bare
    return text


def _defused(text: str) -> str:
    return text.translate(_LOOK_ALIKES)
