"""What a server or a plugin printed and what became of it. It is kept in memory only."""

import time
from collections import deque
from collections.abc import Callable
from typing import BinaryIO

MOST_LINES = 400
MOST_CHARACTERS = 1000
_LONGEST_READ = 1 << 16


class Log:
    def __init__(self) -> None:
        self.mask: Callable[[str], str] = str
        self._lines: deque[str] = deque(maxlen=MOST_LINES)

    def add(self, line: str) -> None:
        """Safe from any thread."""
        self._lines.append(f"{time.strftime('%H:%M:%S')}  {self.mask(line)[:MOST_CHARACTERS]}")

    def follow(self, stream: BinaryIO) -> None:
        """Blocks until the stream ends."""
        with stream:
            starts_line = True
            while piece := stream.readline(_LONGEST_READ):
                # The rest of a very long line could begin in the middle of a secret.
                if starts_line and (line := piece.decode(errors="replace").rstrip()):
                    self.add(line)
                starts_line = piece.endswith(b"\n")
                # A flood waits in its pipe, and leaves the processor to the window.
                time.sleep(0.0002)

    @property
    def text(self) -> str:
        return "\n".join(self._lines.copy())
