"""The presets that ship with Nagori, and which one suits a source."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from nagori.domain.model import BUILT_IN, Source
from nagori.prompt.preset import Preset, read_preset
from nagori.store.files import read_json
from nagori.store.shipped import shipped

EVERYDAY = "companion"
COMPACT = "compact"
SMALL_BILLIONS = 4

_SIZE = re.compile(r"(?<![a-z\d.])(?:e|\d+x)?(\d+(?:\.\d+)?)([bm])(?![a-z\d])")


@cache
def presets() -> dict[str, Preset]:
    paths = sorted(shipped("presets").glob("*.json"), key=lambda it: (it.stem == COMPACT, it.stem))
    return {path.stem: read_preset(path.stem, read_json(path, dict[str, Any])) for path in paths}


def is_small(source: Source) -> bool:
    """Whether the model's name, as in `qwen3:1.7b` or `SmolLM2-360M`, gives it few parameters."""
    sizes = _SIZE.findall(Path(source.model).name.lower())
    # "1m" in a name is a context length; no chat model has under 50 million parameters.
    billions = [float(n) / (1000 if u == "m" else 1) for n, u in sizes if u == "b" or float(n) > 50]
    return max(billions) <= SMALL_BILLIONS if billions else source.protocol == BUILT_IN


def preset_for(choice: str, source: Source) -> Preset:
    return presets().get(choice) or presets()[COMPACT if is_small(source) else EVERYDAY]
