"""`nagori recall`."""

import json
import time
from argparse import Namespace
from datetime import datetime

from msgspec import Struct

from nagori.cli.console import Console
from nagori.companion.companion import Companion
from nagori.domain.chat import Scope, now
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.memory.archive import Found
from nagori.memory.pattern_search import LATE, find_matches, pattern_in
from nagori.memory.reasons import reasons
from nagori.store.files import read_json


class Question(Struct):
    question: str
    asked_at: str | float | None = None

    @property
    def dialogue(self) -> list[str]:
        return [line for line in self.question.splitlines() if line.strip()] or [""]

    @property
    def time(self) -> datetime:
        from nagori.formats.dates import read_date

        if time := read_date(self.asked_at) if self.asked_at else now():
            return time
        message = _("“{text}” is not a clear date. Write the year first, as in 2024-07-12 13:30.")
        raise NagoriError(message.format(text=self.asked_at))


async def recall(companion: Companion, flags: Namespace, console: Console) -> None:
    character = companion.characters.named(flags.character)
    asked = read_json(flags.queries, list[Question]) if flags.queries else [Question(flags.query)]
    times = [question.time for question in asked]
    scope = Scope(character.id, flags.universe)
    archive, memory = (
        await companion.library.archive(character.id),
        await companion.memories.of(scope),
    )
    encoders = {}
    if flags.vectors or (companion.vectors.is_on and not flags.no_vectors):
        encoders = await companion.vectors.complete(scope, download=flags.vectors)
    for question, asked_at in zip(asked, times, strict=True):
        began = time.perf_counter()
        if pattern := None if flags.queries else pattern_in(question.question):
            shelf = await companion.library.shelf(character.id)
            matches = await find_matches(pattern, scope, memory, shelf, archive, limit=flags.k)
            found = matches.found
            if matches.stopped == LATE:
                console.err(_(LATE))
        else:
            found = await archive.search(
                question.dialogue,
                scope,
                asked_at,
                memory,
                limit=flags.k,
                encoders=encoders,
                with_diary=True,
            )
        ms = round(1000 * (time.perf_counter() - began), 2)
        if flags.json:
            result = {"ms": ms, "hits": list(map(_facts, found))}
            console.out(json.dumps(result, ensure_ascii=False) + "\n")
        else:
            console.out("".join(map(_listed, found)) + "\n" * bool(flags.queries))


def _facts(found: Found) -> dict[str, object]:
    line = found.line
    return {
        "text": line.text,
        "position": found.position,
        "why": reasons(line),
        "chat": line.chat,
        "speaker": line.speaker,
        "at": line.at.isoformat(),
    }


def _listed(found: Found) -> str:
    line = found.line
    teller, text = line.speaker or _("Memory"), " ".join(line.text.split())
    return f"{line.at:%Y-%m-%d} {teller}: {text}\n    {reasons(line)}\n"
