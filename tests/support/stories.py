"""Cards, presets and books in SillyTavern's shapes, and a way to put them in a home."""

from nagori.companion.options import PRESET
from nagori.store.documents import Document


def preset_of(*prompts, **fields):
    """A text is a prompt of its own, unless it names a marker. A dict gives a prompt's fields."""
    markers = ("chatHistory", "dialogueExamples", "personaDescription", "charDescription")
    listed = []
    for number, prompt in enumerate(prompts):
        if isinstance(prompt, str):
            is_marker = prompt in markers or prompt.startswith("worldInfo")
            prompt = {"identifier": prompt} if is_marker else {"content": prompt}
        listed.append({"identifier": f"p{number}"} | prompt)
    order = [{"identifier": it["identifier"], "enabled": it.get("enabled", True)} for it in listed]
    return {"prompts": listed, "prompt_order": [{"character_id": 100001, "order": order}], **fields}


def book_of(*entries):
    """Entries are always on, unless they have keys."""
    numbered = ({"uid": uid, "constant": "key" not in it} | it for uid, it in enumerate(entries))
    return {"entries": {str(entry["uid"]): entry for entry in numbered}}


def card_of(**data):
    return {"spec": "chara_card_v2", "spec_version": "2.0", "data": {"name": "Mira"} | data}


def script_of(find, replacement, *placement, **fields):
    named = {"scriptName": find, "findRegex": find, "replaceString": replacement}
    return named | {"placement": list(placement)} | fields


async def use_preset(companion, *prompts, **fields):
    # Their instructions would stand between the preset's messages.
    for feature in companion.features:
        if feature.id in ("tables", "journal", "traits"):
            companion.preferences.set(feature.switch, False)
    document = Document(name="Mine", data=preset_of(*prompts, **fields))
    companion.preferences.set(PRESET, (await companion.presets.stored.save(document)).id)


async def add_book(companion, *entries, name="Lore", everywhere=True):
    document = Document(name=name, everywhere=everywhere, data=book_of(*entries))
    return await companion.books.save(document)


async def add_scripts(companion, *scripts):
    document = Document(name="Scripts", everywhere=True, data={"scripts": list(scripts)})
    return await companion.scripts.save(document)
