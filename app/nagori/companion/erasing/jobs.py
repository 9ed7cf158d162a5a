"""The scheduled jobs that an erasure takes along."""

from collections.abc import Sequence
from contextlib import suppress

from nagori.companion.erasing.haul import Haul, Loss
from nagori.companion.erasing.wish import Wish
from nagori.domain.errors import NagoriError
from nagori.store.home import Home
from nagori.store.schedules import read_jobs, write_jobs


def jobs_lost(home: Home, wish: Wish, hauls: Sequence[Haul]) -> list[Loss]:
    """Those with the words, and those that an erased message or chat made."""
    messages = {id for haul in hauls for id in haul.messages}
    chats = {log.stem for haul in hauls for log in haul.logs}
    characters = {
        haul.character
        for haul in hauls
        if any(folder.parent.parent.name in wish.parcels for folder in haul.folders)
        and not (home.characters / haul.character).exists()
    }
    lost = []
    with suppress(NagoriError):
        for job in read_jobs(home):
            made = job.made_by
            follows = job.character in characters or bool(
                made and (made.reply in messages or made.chat in chats)
            )
            is_matched = wish.character in ("", job.character) and wish.is_in(job.text)
            if follows or (is_matched and job.id not in wish.spared):
                lost.append(Loss(job.id, "job", job.text, "", not follows))
    return lost


def erase_jobs(home: Home, losses: Sequence[Loss]) -> None:
    if lost := {loss.id for loss in losses if loss.kind == "job"}:
        write_jobs(home, (job for job in read_jobs(home) if job.id not in lost))
