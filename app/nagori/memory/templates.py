"""The ready-made sets of tables. Their words are in `resources/memory/`, a file to a language."""

from functools import cache

from msgspec import Struct

from nagori.domain.i18n import N_
from nagori.domain.memory import Rules, Table
from nagori.memory.places import ABOUT, DAYS, DIGEST, EVENTS, PERMANENT, SCENE, TASKS
from nagori.store.files import read_json
from nagori.store.shipped import shipped

TEMPLATES = {
    "companion": (N_("Companion"), ("characters", "relations", "inventory")),
    "roleplay": (N_("Role-play"), ("cast", "relations", "inventory", "world", "threads")),
    "programming": (N_("Programming"), ("code", "decisions", "lessons")),
    "work": (N_("Work"), ("colleagues", "projects", "documents")),
    "games": (N_("Games"), ("party", "factions", "gear", "map")),
}
"""Each one's title and its own tables. The seven that archiving looks after are in all."""

_SHARED = {0: SCENE, 3: TASKS, 4: EVENTS, 6: DIGEST, 7: ABOUT, 8: PERMANENT, 9: DAYS}


class _Words(Struct):
    name: str
    columns: dict[str, str]
    rules: Rules


@cache
def template(name: str, language: str) -> tuple[Table, ...]:
    words = read_json(shipped("resources", "memory", f"tables.{language}.json"), dict[str, _Words])
    own = iter(TEMPLATES[name][1])
    keys = [_SHARED.get(number) or next(own) for number in range(10)] + list(own)
    return tuple(
        Table(key=key, number=number, name=it.name, columns=it.columns, rules=it.rules)
        for number, key in enumerate(keys)
        for it in [words[key]]
    )
