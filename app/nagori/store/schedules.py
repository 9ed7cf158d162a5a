"""The owner's jobs on disk, and apart from them the record of what has run."""

from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from nagori.domain.chat import Zoned
from nagori.domain.schedules import Job
from nagori.store.files import read_json, readable_json, replace_file
from nagori.store.home import Home

MOST_SERVED = 5000
SERVED = ".served.json"
"""No backup holds a file with such a name, so a restore cannot make anything due again."""


class Agenda(Struct, frozen=True):
    jobs: tuple[Job, ...] = ()


Served = dict[str, datetime]
"""When each job last ran and each memory was brought up, by id. It holds no text."""


def read_served(home: Home) -> Served:
    path = home.root / SERVED
    return read_json(path, dict[str, Zoned]) if path.exists() else {}


def write_served(home: Home, served: Served) -> None:
    latest = sorted(served.items(), key=lambda each: each[1])[-MOST_SERVED:]
    replace_file(home.root / SERVED, readable_json(dict(latest)))


def read_jobs(home: Home) -> tuple[Job, ...]:
    return read_json(home.schedules, Agenda).jobs if home.schedules.exists() else ()


def write_jobs(home: Home, jobs: Iterable[Job]) -> None:
    replace_file(home.schedules, readable_json(Agenda(tuple(jobs))))


def caught_up(job: Job, served: Served) -> Job:
    """A job from a backup or from the trash, with the runs that it has had since."""
    at = served.get(job.id)
    return replace(job, served=at) if at and (job.served is None or at > job.served) else job
