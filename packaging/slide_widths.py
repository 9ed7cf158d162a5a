"""Writes resources/slides/widths.json from free fonts that have the widths of those named.

Give it the folder that holds Liberation Sans, P052 and DejaVu Sans, such as /usr/share/fonts.
"""

import json
import math
import sys
from collections import defaultdict
from pathlib import Path

from PIL import ImageFont

FONTS = {
    "Arial": "LiberationSans-Regular.ttf",
    "Arial Bold": "LiberationSans-Bold.ttf",
    "Palatino Linotype": "P052-Roman.otf",
    "Palatino Linotype Bold": "P052-Bold.otf",
    "DejaVu Sans": "DejaVuSans.ttf",
    "DejaVu Sans Bold": "DejaVuSans-Bold.ttf",
}
RANGES = ((0x20, 0x7E), (0xA1, 0xAC), (0xAE, 0x17F), (0x391, 0x3C9), (0x401, 0x45F))
SIGNS = "–—‘’“”•…‰€™−≈≤≥"


def widths(path: Path) -> dict[int, str]:
    font, groups = ImageFont.truetype(path, 1000), defaultdict[int, str](str)
    letters = (chr(code) for low, high in RANGES for code in range(low, high + 1))
    for letter in filter(str.isprintable, (*letters, *SIGNS)):
        groups[math.ceil(font.getlength(letter) / 10)] += letter
    return dict(sorted(groups.items()))


if __name__ == "__main__":
    found = {name: widths(next(Path(sys.argv[1]).rglob(file))) for name, file in FONTS.items()}
    target = Path(__file__).resolve().parents[1] / "resources" / "slides" / "widths.json"
    target.write_text(json.dumps(found, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")
