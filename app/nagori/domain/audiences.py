"""Whom a chat is with: the owner, or a person or a group on a platform, known by id alone."""

from typing import Literal, NamedTuple

Kind = Literal["person", "group"]


class Audience(NamedTuple):
    """Any audience but the owner, whose is `OWNER`."""

    platform: str
    kind: Kind
    id: str


def person_audience(platform: str, person_id: str) -> str:
    return f"{platform}:person:{person_id}"


def group_audience(platform: str, channel_id: str) -> str:
    return f"{platform}:group:{channel_id}"


def read_audience(audience: str) -> Audience | None:
    match audience.split(":", 2):
        case [platform, "person", id]:
            return Audience(platform, "person", id)
        case [platform, "group", id]:
            return Audience(platform, "group", id)
    return None


def is_group(audience: str) -> bool:
    return (read := read_audience(audience)) is not None and read.kind == "group"
