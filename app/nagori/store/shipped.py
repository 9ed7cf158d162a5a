"""Where the data that ships with the app lives."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent


def shipped(*parts: str) -> Path:
    """The path of a file under `docs`, `i18n`, `presets`, `resources` or `themes`."""
    # A wheel holds these folders in `_data`; a checkout has them at its root.
    packed = _PACKAGE / "_data"
    return (packed if packed.is_dir() else _PACKAGE.parent.parent).joinpath(*parts)
