"""Whose picture stands for a character, a scene or a line."""

from nagori.companion.characters import Characters
from nagori.domain.people import Character
from nagori.widgets.avatar import Face


def face_of(characters: Characters, character: Character) -> Face:
    members = characters.each(characters.cast_of(character.id).current)
    stack = tuple(Face(member.name, member.portrait) for member in members[:3])
    return Face(character.name, character.portrait, stack)


def character_called(characters: Characters, name: str, character: Character) -> Character | None:
    """For a name in this character's chat: their own, a member's, or any other card's."""
    near = characters.each(characters.cast_of(character.id).ever)

    def is_called(known: Character) -> bool:
        return name.casefold() in (known.name.casefold(), known.card.spoken_name.casefold())

    # Every reply in sight asks, and to sort all the cards is seldom needed.
    called = next(filter(is_called, (character, *near)), None)
    return called or next(filter(is_called, characters.all), None)


def face_called(characters: Characters, name: str, character: Character) -> Face:
    known = character_called(characters, name, character)
    return Face(name, known.portrait, face_of(characters, known).stack) if known else Face(name)
