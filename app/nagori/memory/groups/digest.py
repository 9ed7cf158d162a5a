"""A group's day in a few lines. The model only points: code counts, checks and quotes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from nagori.domain.i18n import _, ngettext
from nagori.memory.answers import without_thoughts
from nagori.memory.facts.lines import proposals_in
from nagori.memory.groups import topics
from nagori.memory.groups.lines import Line
from nagori.memory.groups.roster import Roster
from nagori.prompt.tokens import estimate_tokens

MOST_TOPICS = 5
MOST_ACTIVE = 5
MOST_HIGHLIGHTS = 3
LONGEST_QUOTE = 200

_HIGHLIGHT = re.compile(r"(?:highlights?|亮[点點]|ハイライト)\W{1,4}(\d[\d ,，、#]*)", re.I)


@dataclass(frozen=True)
class Day:
    """What one digest covers, by the clock on the wall, which is what members live by."""

    day: date
    end: datetime

    @classmethod
    def last(cls, moment: datetime, at: str) -> "Day":
        """The latest to have ended. A time that the clocks skip or repeat ends one day."""
        due = time.fromisoformat(at)
        day = moment.date() - timedelta(moment.time() < due)
        return cls(day, min(moment, datetime.combine(day, due).astimezone()))

    @property
    def start(self) -> datetime:
        return (self.end.replace(tzinfo=None) - timedelta(1)).astimezone()


def numbered(lines: Sequence[Line], roster: Roster, tokens: int) -> str:
    """If they do not all fit, as many as do, from all over the day."""
    spelled = [f"{at}. {it.spelled(roster, LONGEST_QUOTE)}" for at, it in enumerate(lines, 1)]
    thinned = ("\n".join(spelled[::step]) for step in range(1, len(lines) + 1))
    return next((text for text in thinned if estimate_tokens(text) <= tokens), "")


def picked(answer: str, shown: Sequence[Line]) -> list[Line]:
    listed = " ".join(_HIGHLIGHT.findall(without_thoughts(answer)))
    numbers = dict.fromkeys(map(int, re.findall(r"\d{1,6}", listed)))
    return [shown[it - 1] for it in sorted([*numbers][:MOST_HIGHLIGHTS]) if 0 < it <= len(shown)]


def spell_digest(
    day: date, lines: Sequence[Line], roster: Roster, answer: str, highlights: Sequence[Line]
) -> str:
    proposed = dict.fromkeys(it.text for it in proposals_in(answer) if it.category == "topic")
    sound = [it for it in proposed if topics.sources_of(it, lines, roster, 1)]
    counts = Counter(line.member for line in lines).most_common(MOST_ACTIVE)
    sections = {
        _("Topics"): sound[:MOST_TOPICS],
        _("Active members"): [f"{roster.label(member)} ({count:,})" for member, count in counts],
        _("Highlights"): [it.spelled(roster, LONGEST_QUOTE) for it in highlights if it in lines],
    }
    title = ngettext(
        "Digest of {day}: {count} message", "Digest of {day}: {count} messages", len(lines)
    )
    listed = ("\n• ".join([heading, *entries]) for heading, entries in sections.items() if entries)
    return "\n\n".join([title.format(day=day, count=f"{len(lines):,}"), *listed])
