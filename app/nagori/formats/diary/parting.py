"""Parting a file of many days at the lines that date them."""

import re
from dataclasses import dataclass

from nagori.formats.diary.days import Dated, Order, find_day, order_among

LONGEST_BARE_LINE = 60
LONGEST_REMARK = 12
"""In bytes, of the other words on a date's line that is no heading, such as the weather."""

HEADING = re.compile(r"#{1,6}[ \t]+(.*)")
_LABELLED = re.compile(r"\s*(?:date|日期|日付)\s?[:：]+(.*)", re.IGNORECASE)
_CREATED = re.compile(r"^created\s?:", re.IGNORECASE)
_LOGGED = re.compile(
    r"\[?(\d{4}[-/.]\d\d?[-/.]\d\d?)(?: \d\d?:\d\d(?::\d\d)?(?: [AP]M)?)?(?:\]|: |：| [-–—] )(.+)"
)
_NAMES_MONTH = re.compile(
    r"月|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.IGNORECASE
)


def parted(body: str, order: Order, year: str) -> tuple[str, list[tuple[Dated, str]]]:
    """What comes before the first date, and what each date heads. `year` is for those with none."""
    lines = body.split("\n")
    short = (it for it in lines if it.startswith("#") or 0 < len(it) < LONGEST_BARE_LINE)
    dates = _Dates(order or order_among(short), year)
    # Only in a file that opens so is a date in the midst of the text likely to start a day.
    first = body.strip().partition("\n")[0]
    is_log, is_dense = bool(_LOGGED.match(first)), bool(dates.bare(first))
    heads, parts = list[Dated](), [list[str]()]
    is_code = False
    for line in lines:
        is_code ^= line.lstrip().startswith("```")
        follows_gap = not (parts[-1] and parts[-1][-1].strip())
        logged = _LOGGED.match(line) if is_log else None
        found = find_day(logged[1]) if logged else dates.of(line, is_dense or follows_gap)
        if found and not is_code:
            heads.append(found)
            parts.append([logged[2]] if logged else [])
        else:
            # Day One sets the weather and the place in by a tab, which would read as code.
            parts[-1].append(re.sub(r"^\t([^\t:]{1,20}:)\t", r"\1 ", line))
    opening, *texts = map("\n".join, parts)
    return opening, list(zip(heads, texts, strict=True))


@dataclass
class _Dates:
    order: Order
    year: str

    def of(self, line: str, may_be_bare: bool) -> Dated | None:
        if labelled := _LABELLED.match(line):
            found = find_day(labelled[1], self.order)
            return found and Dated(found.day, "")
        if heading := HEADING.match(line):
            return find_day(heading[1], self.order) or self._yearless(heading[1])
        return self.bare(_CREATED.sub("", line)) if may_be_bare else None

    def bare(self, line: str) -> Dated | None:
        if not 0 < len(line) < LONGEST_BARE_LINE or line[0] in "#->|":
            return None
        if line.rstrip().endswith(tuple(".。!！?？")):
            return None
        if found := find_day(line, self.order):
            return found if len(found.rest.encode()) <= LONGEST_REMARK else None
        # "May 5 people came" is a sentence, and "5月5日 晴" is not.
        room = LONGEST_REMARK * ("月" in line)
        found = self._yearless(line)
        return found if found and len(found.rest.encode()) <= room else None

    def _yearless(self, text: str) -> Dated | None:
        if not (self.year and _NAMES_MONTH.search(text)):
            return None
        return find_day(f"{self.year} {text}") or find_day(f"{text} {self.year}")
