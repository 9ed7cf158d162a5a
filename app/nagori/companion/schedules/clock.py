"""The time, in the zone that the computer is in now."""

import time
from datetime import datetime, tzinfo

import tzlocal

ZONE_SECONDS = 60
"""How long a zone is trusted. A laptop can wake up in another."""


class Clock:
    def __init__(self) -> None:
        self._zone: tzinfo | None = None
        self._read_at = 0.0

    def __call__(self) -> datetime:
        if abs(time.time() - self._read_at) > ZONE_SECONDS:
            self._read_at = time.time()
            try:
                self._zone = tzlocal.reload_localzone()
            except (LookupError, ValueError, OSError):
                # A zone with no name still has an offset, if no rules for summer time.
                self._zone = datetime.now().astimezone().tzinfo
        return datetime.now(self._zone)
