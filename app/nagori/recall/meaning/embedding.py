"""From the messages of a backlog to their vectors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from nagori.domain.chat import Transcript
from nagori.recall.entries import said_in
from nagori.recall.meaning.encoder import Encoder, Encoders, Vectors
from nagori.recall.words import LONGEST_TEXT

if TYPE_CHECKING:
    from nagori.recall.index import RecallIndex

ROUND = 512
"""How many of the newest are taken from a backlog before it is looked at again."""


def embed(encoder: Encoder, transcript: Transcript, positions: Sequence[int]) -> Vectors:
    texts = [said_in(message, LONGEST_TEXT) for message in transcript.read(positions)]
    return encoder.encode(texts, as_query=False)


def embed_all(index: RecallIndex, chats: Mapping[str, Transcript], encoders: Encoders) -> None:
    """Give an index the vectors of `chats`, which it has followed, all on this thread."""
    for space, encoder in encoders.items():
        if not index.vectors.is_open(space, encoder):
            adopt = index.vectors.opening(space, encoder)()
            adopt()
        while newest := index.vectors.backlog(space, encoder, ROUND, chats.__contains__).newest:
            for chat, wanted in newest.items():
                vectors = embed(encoder, chats[chat], [position for position, _digest in wanted])
                index.vectors.add(space, encoder, [digest for _at, digest in wanted], vectors)
