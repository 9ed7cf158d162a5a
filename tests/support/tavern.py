"""Files as other apps write them, made from the formats' descriptions and not by Nagori's code."""

import base64
import gzip
import io
import json
import random
import struct
import zipfile
from hashlib import sha256

import msgspec
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from PIL import Image, PngImagePlugin

from tests.support.homes import tavern_log

PACKING = bytes(random.Random(3).sample(range(256), 256))
"""A permutation of our own, in the place of Risu's."""
UNPACKING = bytes(PACKING.index(value) for value in range(256))


def picture(colour="red", kind="PNG", **chunks):
    content, info = io.BytesIO(), PngImagePlugin.PngInfo()
    for keyword, value in chunks.items():
        info.add_text(
            keyword, b64(value if isinstance(value, bytes) else json.dumps(value).encode())
        )
    Image.new("RGB", (8, 12), colour).save(content, kind, pnginfo=info)
    return content.getvalue()


def b64(content):
    return base64.b64encode(content).decode()


def card(name="Mira", **data):
    return {"spec": "chara_card_v3", "spec_version": "3.0", "data": {"name": name, **data}}


def asset(kind, name, uri):
    return {"type": kind, "name": name, "uri": uri, "ext": "png"}


def charx(document, files=(), method=zipfile.ZIP_DEFLATED, folder=""):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, data in {"card.json": json.dumps(document), **dict(files)}.items():
            archive.writestr(folder + name, data)
    return content.getvalue()


def risum(**module):
    packed = json.dumps({"type": "risuModule", "module": module}).encode().translate(PACKING)
    return b"\x6f\0" + struct.pack("<I", len(packed)) + packed + b"\0"


def risupreset(preset):
    cipher = AESGCM(sha256(b"risupreset").digest())
    sealed = cipher.encrypt(bytes(12), msgspec.msgpack.encode(preset), None)
    envelope = {"presetVersion": 2, "type": "preset", "preset": sealed}
    return gzip.compress(msgspec.msgpack.encode(envelope))


RISU_SCRIPT = {"comment": "Quiet", "in": "!+", "out": "$&$n", "type": "editdisplay"}
RISU_LORE = {"key": "bee, hive", "content": "Buzz.", "comment": "Bees", "insertorder": 7}
PRESET = {"prompts": [{"identifier": "main", "content": "Be kind."}], "prompt_order": []}


def book(content="Buzz.", **fields):
    return {"entries": {"0": {"uid": 0, "key": ["bee"], "content": content, **fields}}}


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, bytes | str):
        content = json.dumps(content, ensure_ascii=False)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def install(folder):
    """A SillyTavern with two characters called Mira, and a little of everything else."""
    user = folder / "data" / "default-user"
    keeper = card(description="Keeps bees.", extensions={"world": "Hives"})
    settings = {
        "user_avatar": "sam.png",
        "world_info_settings": {
            "world_info": {
                "globalSelect": ["Weather"],
                "charLore": [{"name": "Mira1", "extraBooks": ["Hives"]}],
            },
            "world_info_depth": "7",
            "world_info_recursive": False,
            "world_info_character_strategy": 2,
        },
        "power_user": {
            "personas": {"sam.png": "Sam", "ada.png": "Ada"},
            "persona_descriptions": {"sam.png": {"description": "A baker.", "position": 4}},
        },
        "extension_settings": {
            "regex": [{"scriptName": "Dashes", "findRegex": "/—/g", "placement": [2]}],
            "variables": {"global": {"season": "spring"}},
            "expressionOverrides": [{"name": "Mira1", "path": "Mira/sailor"}],
        },
        "oai_settings": {"proxy_password": "hunter2", "preset_settings_openai": "Gentle"},
    }
    files = {
        "characters/Mira.png": picture(chara=keeper),
        "characters/Mira1.png": picture("blue", chara=card(description="Sails.")),
        "characters/Mira/joy.png": picture("yellow"),
        "characters/Mira/sailor/anger.png": picture("black"),
        "worlds/Hives.json": book() | {"name": "An old title"},
        "worlds/Weather.json": book("Rain."),
        "OpenAI Settings/Gentle.json": PRESET | {"proxy_password": "hunter2"},
        "themes/Dark.json": "{}",
        "TextGen Settings/Default.json": {"temp": 1},
        "settings.json": settings,
        "secrets.json": {"api_key_openai": "hunter2"},
    }
    for name, content in files.items():
        save(user / name, content)
    for name, line in (("Mira", "How are the bees?"), ("Mira1", "How was the sea?")):
        tavern_log(save(user / "chats" / name / f"With {name}.jsonl", ""), line, "Calm.")
    save(folder / "data" / "_storage" / "x", "")
    save(folder / "public" / "index.html", "")
    return user
