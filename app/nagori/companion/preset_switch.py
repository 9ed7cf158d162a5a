"""Switching the preset to suit the conversation, at P1's word or by trigger words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from nagori.companion.memory_presets import MemoryPresets
from nagori.companion.presets import COMPACT
from nagori.companion.staging import Staging
from nagori.domain.features import Turn
from nagori.domain.i18n import N_, _
from nagori.domain.memory_presets import SwitchEntry
from nagori.domain.settings import Setting
from nagori.store.documents import Document

COOLDOWN_TURNS = 5
SCANNED_CHARACTERS = 20_000

_WAITING = Setting("preset_cooldown", N_("Preset"), 0, bounds=(0, COOLDOWN_TURNS))
"""Stored, because each turn may come from a process of its own."""
_WISH = re.compile(r"<presetSwitch\s*>([^<\n]{1,200})", re.IGNORECASE)


@dataclass
class PresetSwitch:
    memory_presets: MemoryPresets
    staging: Staging

    def _offered(self) -> list[tuple[SwitchEntry, Document]]:
        own = self.memory_presets["P1"]
        entries = own.preset_switch_entries if own.preset_switch_auto else ()
        presets = self.staging.presets.all if entries else ()
        # A shipped preset's name changes with the language, so its id serves too.
        known = {name: it for it in presets for name in (it.id, it.data.get("name"), it.name)}
        return [(it, known[it.preset_name]) for it in entries if it.preset_name in known]

    def _used(self) -> Document:
        return self.staging.presets.used(self.staging.sources.for_replies)

    def listing(self) -> str:
        # always-accompany's prompts name its marker.
        written = "".join(entry.content for entry in self.memory_presets["P1"].prompts)
        marker = " [当前]" if "当前" in written else " [current]"
        return "\n".join(
            f"- {preset.name}: {entry.description}" + marker * (preset.id == self._used().id)
            for entry, preset in self._offered()
        )

    def consider(self, turn: Turn, answers: Sequence[str]) -> None:
        staging = self.staging
        if waiting := staging.preferences.get(_WAITING):
            staging.preferences.set(_WAITING, waiting - 1)
            return
        wanted = self._wished(answers) or self._triggered(turn)
        if wanted and wanted.id != self._used().id:
            staging.presets.choose(wanted.id, staging.sources.for_replies)
            staging.preferences.set(_WAITING, COOLDOWN_TURNS)
            turn.compact = wanted.id == COMPACT
            staging.events.notify(_("Switched to the preset “{name}”.").format(name=wanted.name))

    def _wished(self, answers: Sequence[str]) -> Document | None:
        names = [name.strip() for answer in answers for name in _WISH.findall(answer)][-1:]
        offered = self._offered() if names else ()
        return next((it for entry, it in offered if names[0] in (it.name, entry.preset_name)), None)

    def _triggered(self, turn: Turn) -> Document | None:
        """The one with the most words in the user's message. The one in use wins a tie."""
        if not (offered := self._offered()):
            return None
        said = "".join(it.text[:SCANNED_CHARACTERS] for it in turn.latest(1) if it.role == "user")
        hits = [
            (sum(_is_in(word, said) for word in entry.trigger_words), it.id == self._used().id, it)
            for entry, it in offered
        ]
        count, _is_used, preset = max(hits, key=lambda hit: hit[:2])
        return preset if count else None


def _is_in(word: str, text: str) -> bool:
    """As a whole word, where the script has words."""
    before, after = (r"(?<![^\W\u2e80-\uffff])", r"(?![^\W\u2e80-\uffff])")
    if not (word := word.strip()):
        return False
    pattern = before * (word[0] < "\u2e80") + re.escape(word) + after * (word[-1] < "\u2e80")
    return bool(re.search(pattern, text, re.IGNORECASE))
