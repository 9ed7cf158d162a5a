"""Where a frozen build starts."""

import os
import sys

from nagori.cli import main


def restore_environment() -> None:
    """Keep the bundled libraries from git, shells, browsers and whatever else Nagori starts.

    This process needs none of it any more: the loader has read its path, and Qt knows its folder.
    """
    if sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)
        if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = original
    # Without PyInstaller's own variables, each worker sets up its library path anew.
    for name in list(os.environ):
        if name.startswith("_PYI_") or name in ("QT_PLUGIN_PATH", "QML2_IMPORT_PATH"):
            del os.environ[name]


def supply_streams() -> None:
    """Started from an icon on Windows, a program has none, and libraries write to them anyway."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode, encoding="utf-8"))


restore_environment()
supply_streams()
sys.exit(main())
