"""Quick replies that hold the words to be erased."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from nagori.companion.erasing.haul import Loss
from nagori.companion.erasing.wish import Wish
from nagori.companion.quick_replies import FILE
from nagori.domain.errors import NagoriError
from nagori.domain.quick_replies import QuickReply
from nagori.store.files import read_json, readable_json, replace_file
from nagori.store.home import Home


def _lists(home: Home) -> Iterator[tuple[Path, list[QuickReply]]]:
    """A damaged one is named afterwards, among the files that still hold the words."""
    for path in (*home.root.glob(FILE), *home.characters.glob(f"*/{FILE}")):
        with suppress(NagoriError):
            yield path, read_json(path, list[QuickReply])


def _loss(path: Path, reply: QuickReply, wish: Wish) -> Loss | None:
    text = f"{reply.label} {reply.text}".strip()
    loss = Loss(f"quick {path.parent.name} {text}", "draft", text)
    return loss if wish.is_in(text) and loss.id not in wish.spared else None


def quick_replies_lost(home: Home, wish: Wish) -> list[Loss]:
    found = (_loss(path, it, wish) for path, replies in _lists(home) for it in replies)
    return [loss for loss in found if loss]


def erase_quick_replies(home: Home, wish: Wish) -> None:
    for path, replies in _lists(home):
        if (kept := [it for it in replies if not _loss(path, it, wish)]) != replies:
            replace_file(path, readable_json(kept))
