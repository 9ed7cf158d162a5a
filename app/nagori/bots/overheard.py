"""What members say among themselves. It is context for the next replies, and is held in memory."""

from dataclasses import dataclass

LONGEST_LINE = 600


@dataclass
class _Said:
    id: str
    author: str = ""
    name: str = ""
    text: str = ""
    """Empty for a message that the group's chat holds."""


class Overheard:
    """Of one channel."""

    def __init__(self) -> None:
        self._latest: list[_Said] = []

    def add(self, id: str, author: str, name: str, text: str, depth: int) -> None:
        self._latest = [*self._latest, _Said(id, author, name, text[:LONGEST_LINE])][-depth:]

    def count(self, id: str, depth: int) -> None:
        """A message that is stored pushes old lines out too."""
        self.add(id, "", "", "", depth)

    def reword(self, id: str, text: str) -> None:
        for said in self._latest:
            if said.id == id and said.text:
                said.text = text[:LONGEST_LINE]

    def drop(self, *, id: str = "", author: str | None = None) -> None:
        self._latest = [it for it in self._latest if it.id != id and it.author != author]

    def lines(self, depth: int) -> list[str]:
        """Those among the last `depth` messages, oldest first. None can pass for two."""
        said = (it for it in self._latest[-depth:] if it.text)
        return [f"{it.name}: {' '.join(it.text.split())}" for it in said]
