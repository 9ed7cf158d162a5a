"""Presets, world books and regex scripts: each another app's JSON, whole, under a name."""

from pathlib import Path
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from nagori.domain.errors import NagoriError
from nagori.store.files import read_json
from nagori.store.home import Home

Kind = Literal["presets", "worldbooks", "regex", "sub_modes", "flows"]


class Document(Struct, frozen=True, kw_only=True):
    """`data` is never changed in place, so its identity tells one version from another."""

    id: str = ""
    name: str
    known_as: str = ""
    """Its first name, if it was renamed. Cards, chats and personas link to books by name."""
    everywhere: bool = False
    """A world book or a set of scripts that is on in every chat."""
    source: str = ""
    """A hash of what was imported, by which the same file is known again."""
    data: dict[str, Any]
    """SillyTavern's shape; for regex scripts, a list of them under `scripts`."""


def document_path(home: Home, kind: Kind, document_id: str) -> Path:
    return home.root / kind / f"{document_id}.json"


def read_documents(home: Home, kind: Kind) -> tuple[list[Document], list[NagoriError]]:
    """Every document that can be read, and a fault for each that cannot."""
    documents, faults = [], []
    for path in (home.root / kind).glob("*.json"):
        try:
            documents.append(replace(read_json(path, Document), id=path.stem))
        except NagoriError as error:
            faults.append(error)
    return documents, faults
