"""The presets, shipped and stored, and which one is in use."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from nagori.companion import options
from nagori.companion.documents import Documents
from nagori.companion.preferences import Preferences
from nagori.domain.i18n import _
from nagori.domain.model import BUILT_IN, Source
from nagori.domain.settings import Setting
from nagori.store.documents import Document
from nagori.store.files import read_json
from nagori.store.shipped import shipped

EVERYDAY = "companion"
COMPACT = "compact"
SMALL_BILLIONS = 4

_SIZE = re.compile(r"(?<![a-z\d.])(?:e|\d+x)?(\d+(?:\.\d+)?)([bm])(?![a-z\d])")


def is_small(source: Source) -> bool:
    """Whether the model's name, as in `qwen3:1.7b` or `SmolLM2-360M`, gives it few parameters."""
    sizes = _SIZE.findall(Path(source.model).name.lower())
    # "1m" in a name is a context length; no chat model has under 50 million parameters.
    billions = [float(n) / (1000 if u == "m" else 1) for n, u in sizes if u == "b" or float(n) > 50]
    return max(billions) <= SMALL_BILLIONS if billions else source.protocol == BUILT_IN


SAMPLERS: dict[str, Setting[Any]] = {
    "temperature": options.TEMPERATURE,
    "openai_max_tokens": options.REPLY_TOKENS,
    "top_p": options.TOP_P,
    "top_k": options.TOP_K,
    "min_p": options.MIN_P,
    "frequency_penalty": options.FREQUENCY_PENALTY,
    "presence_penalty": options.PRESENCE_PENALTY,
    "repetition_penalty": options.REPETITION_PENALTY,
    "top_a": options.TOP_A,
    "seed": options.SEED,
}
"""The numbers that a preset may bring, by its names for them."""
_EFFORTS = {it: it for it in ("auto", "low", "medium", "high")} | {"min": "off", "max": "high"}
"""Ours for each `reasoning_effort` of a preset."""


@cache
def _shipped() -> dict[str, dict[str, Any]]:
    paths = sorted(shipped("presets").glob("*.json"), key=lambda it: (it.stem == COMPACT, it.stem))
    return {path.stem: read_json(path, dict[str, Any]) for path in paths}


class Presets:
    """A stored preset with a shipped one's id stands in for it, until it is thrown away."""

    def __init__(self, stored: Documents, preferences: Preferences) -> None:
        self.stored = stored
        self._preferences = preferences

    @property
    def all(self) -> list[Document]:
        own = [each for each in self.stored.all if not self.is_shipped(each.id)]
        return [*filter(None, map(self.get, _shipped())), *own]

    def is_shipped(self, preset_id: str) -> bool:
        return preset_id in _shipped()

    def get(self, preset_id: str) -> Document | None:
        data = _shipped().get(preset_id)
        original = Document(id=preset_id, name=_(data["name"]), data=data) if data else None
        return self.stored.get(preset_id) or original

    def suited(self, source: Source) -> str:
        return COMPACT if is_small(source) else EVERYDAY

    def as_shipped(self, source: Source) -> Document:
        """The one that suits `source`, without the user's changes."""
        data = _shipped()[preset_id := self.suited(source)]
        return Document(id=preset_id, name=_(data["name"]), data=data)

    def used(self, source: Source) -> Document:
        found = self.get(self._preferences.get(options.PRESET)) or self.get(self.suited(source))
        assert found
        return found

    def choose(self, preset_id: str, source: Source) -> None:
        """Use a preset and its samplers. The one that suits the model goes on following it."""
        is_suited = preset_id == self.suited(source)
        self._preferences.set(options.PRESET, options.AUTOMATIC if is_suited else preset_id)
        # A seed that outlived its preset would make every swipe the same.
        data = {"seed": options.SEED.default} | self.used(source).data
        if effort := _EFFORTS.get(str(data.get("reasoning_effort")).lower()):
            self._preferences.set(options.EFFORT, effort)
        for name, setting in SAMPLERS.items():
            if isinstance(value := data.get(name), int | float) and setting.bounds:
                within = min(max(value, setting.bounds[0]), setting.bounds[1])
                self._preferences.set(setting, type(setting.default)(within))

    def samplers(self) -> dict[str, Any]:
        """Those in use, as a preset holds them."""
        effort = self._preferences.get(options.EFFORT)
        spelt = next(theirs for theirs, ours in _EFFORTS.items() if ours == effort)
        numbers = {name: self._preferences.get(setting) for name, setting in SAMPLERS.items()}
        return numbers | {"reasoning_effort": spelt}
