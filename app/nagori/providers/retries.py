"""Whether to try a failed request again, and when."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from nagori.providers.faults import Fault

PAUSES = (0.5, 1.0)
"""Seconds before each further attempt, where the service names none. Someone is waiting."""
LONGEST_PAUSE = 60.0


def pause_before_retry(fault: Fault, retries_made: int, *, local: bool) -> float | None:
    """The seconds to wait, or None to give up."""
    if retries_made >= len(PAUSES) or not _may_pass(fault, local=local):
        return None
    asked = asked_pause(fault)
    if asked is None:
        return PAUSES[retries_made]
    return asked if asked <= LONGEST_PAUSE else None


def _may_pass(fault: Fault, *, local: bool) -> bool:
    if fault.kind != "rejected":
        # A local server that refuses the connection is not running.
        return fault.kind == "cut_off" or (fault.kind == "unreachable" and not local)
    if fault.overflowed or fault.out_of_credit or fault.blind:
        return False
    if verdict := fault.headers.get("x-should-retry"):
        return verdict == "true"
    return fault.status in (408, 409, 429) or (fault.status >= 500 and fault.status != 501)


def asked_pause(fault: Fault) -> float | None:
    """The seconds for which the service asked to be left alone."""
    after = fault.headers.get("retry-after", "")
    in_body = re.search(r'"retryDelay":\s*"([\d.]+)s"', fault.body)
    spellings = (
        (fault.headers.get("retry-after-ms", ""), 0.001),
        (after, 1.0),
        (in_body[1] if in_body else "", 1.0),
    )
    for count, unit in spellings:
        # Azure sends `retry-after-ms: 0` beside a real `retry-after`.
        if re.fullmatch(r"\d{1,12}(\.\d+)?", count) and float(count):
            return float(count) * unit
    with suppress(ValueError, TypeError):
        return max(0.0, (parsedate_to_datetime(after) - datetime.now(UTC)).total_seconds())
    return None
