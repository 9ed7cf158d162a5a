import base64
import json
import struct
import zlib

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nagori.domain.errors import NagoriError
from nagori.domain.people import Card
from nagori.formats.card import read_card
from nagori.formats.card_png import read_card_png
from nagori.formats.loose import MAX_DOCUMENT_BYTES
from nagori.formats.png import SIGNATURE


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def picture(*chunks):
    head = chunk(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0))
    pixels = chunk(b"tEXt", b"Software\0paint") + chunk(b"IDAT", zlib.compress(b"\0\0"))
    return SIGNATURE + head + pixels + b"".join(chunks) + chunk(b"IEND", b"")


def v2(**data):
    return {"spec": "chara_card_v2", "spec_version": "2.0", "data": {"name": "Mira", **data}}


def packed(name):
    return base64.b64encode(json.dumps(v2(name=name), ensure_ascii=False).encode())


def card_of(found):
    return msgspec.convert(found.document["data"], Card)


@pytest.mark.parametrize(
    "document",
    [
        {"name": "Mira", "description": "Bees", "first_mes": "Hi"},
        {"char_name": "Mira", "char_persona": "Bees", "char_greeting": "Hi"},
        {"char_name": "Old", "name": "Mira", "char_persona": "Bees", "first_mes": "Hi"},
        {"name": "Mira", "description": "Bees", "firstMessage": "Hi"},
        {"spec": "chara_card_v2", "name": "Mira", "description": "Bees", "first_mes": "Hi"},
        {"data": {"name": "Mira", "description": "Bees", "first_mes": "Hi"}},
        v2(description="Bees") | {"description": "Stale", "first_mes": "Hi", "create_date": "x"},
    ],
)
def test_every_version_becomes_v3(read, document):
    found = read(document)
    assert (found.document["spec"], found.document["spec_version"]) == ("chara_card_v3", "3.0")
    assert card_of(found) == Card(name="Mira", description="Bees", first_mes="Hi")
    assert (found.portrait, found.warnings) == (None, ())


def test_unknown_fields_are_kept(read):
    document = read(v2(mood=[1], extensions={"chub": {"id": 7}}) | {"avatar": "none"}).document
    assert (document["avatar"], document["data"]["mood"]) == ("none", [1])
    assert document["data"]["extensions"] == {"chub": {"id": 7}}


def test_fields_of_the_wrong_type_are_converted(read):
    extensions = {"talkativeness": "0.5", "depth_prompt": {"prompt": "p", "depth": ""}}
    odd = {"character_book": None, "alternate_greetings": "Yo\r\nho", "tags": "bees, tea"}
    found = read(v2(character_version=1.5, creation_date="", extensions=extensions, **odd))
    data = found.document["data"]
    assert (data["character_version"], data["tags"]) == ("1.5", ["bees", "tea"])
    assert data["alternate_greetings"] == ["Yo\nho"]
    assert data["extensions"] == {"talkativeness": 0.5, "depth_prompt": {"prompt": "p"}}
    assert not data.keys() & {"character_book", "creation_date"}


def test_a_nameless_card_is_named_after_its_file(read):
    found = read(v2(name=" "), "科里.json")
    assert found.name == "科里"
    assert "no name" in found.warnings[0]


def test_books_and_scripts_are_counted(read):
    book = {"entries": {"0": {"content": "a"}, "1": {"content": "b"}}}
    found = read(v2(character_book=book, extensions={"regex_scripts": [{"findRegex": "x"}]}))
    assert found.counts == {"entries": 2, "greetings": 0, "scripts": 1}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_card_saved_on_windows_reads_the_same(read, encoding):
    text = json.dumps(v2(name="年糕"), indent=2, ensure_ascii=False).replace("\n", "\r\n")
    assert read(text.encode(encoding)) == read(v2(name="年糕"))


@pytest.mark.parametrize(
    "holder",
    [
        chunk(b"tEXt", b"Chara\0" + packed("年糕")),
        chunk(b"tEXt", b"chara\0" + packed("年糕").rstrip(b"=")),
        chunk(b"tEXt", b"chara\0" + base64.encodebytes(base64.b64decode(packed("年糕")))),
        chunk(b"zTXt", b"chara\0\0" + zlib.compress(packed("年糕"))),
        chunk(b"iTXt", b"ccv3\0\0\0en\0\0" + base64.b64decode(packed("年糕"))),
        chunk(b"iTXt", b"chara\0\1\0\0\0" + zlib.compress(packed("年糕"))),
        chunk(b"tEXt", b"chara\0" + packed("Old")) + chunk(b"tEXt", b"ccv3\0" + packed("年糕")),
    ],
)
def test_a_png_gives_its_card_and_a_clean_portrait(read, holder):
    for content in (picture(holder), picture() + holder):
        found = read(content)
        assert (found.name, found.portrait, found.warnings) == ("年糕", picture(), ())


def test_what_survives_in_a_damaged_png_is_read(read):
    good = chunk(b"tEXt", b"chara\0" + packed("Mira"))
    found = read(picture(good, chunk(b"tEXt", b"ccv3\0" + packed("Mira")[:40])))
    assert (found.name, found.portrait) == ("Mira", picture())
    assert "another was read" in found.warnings[0]
    found = read(picture(good)[:-5])
    assert (found.name, found.portrait) == ("Mira", None)
    assert "no portrait" in found.warnings[0]


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (picture(), "no character card inside"),
        (picture()[:40], "cut short"),
        (picture(chunk(b"tEXt", b"chara\0rcc||rccv1||x")), "encrypted"),
        (picture(chunk(b"zTXt", b"chara\0\0junk")), "damaged"),
        (picture(chunk(b"tEXt", b"chara\0" + base64.b64encode(b"[1]"))), "not a character card"),
        (picture(chunk(b"tEXt", b"naidata\0e30=")), "world book"),
    ],
)
def test_a_png_without_a_readable_card_says_why(read, content, fault):
    with pytest.raises(NagoriError, match=f"card.png.*{fault}"):
        read(content, "card.png")


def test_a_chunk_that_inflates_without_end_is_refused(read):
    bomb = zlib.compress(bytes(MAX_DOCUMENT_BYTES + 9), 1)
    with pytest.raises(NagoriError, match="more than 64 MB"):
        read(picture(chunk(b"zTXt", b"chara\0\0" + bomb)))


@given(st.integers(8, 200), st.binary(max_size=6), st.integers(0, 6))
def test_a_corrupted_png_is_read_or_refused_but_never_crashes(at, junk, lost):
    whole = picture(chunk(b"tEXt", b"chara\0" + packed("Mira")))
    try:
        found = read_card_png(whole[:at] + junk + whole[at + lost :], "file")
    except NagoriError as error:
        assert "picture" in str(error) or "card" in str(error)
    else:
        assert card_of(found).name


KEYS = st.sampled_from(
    [
        *Card.__struct_fields__,
        *("character_book", "entries", "extensions", "regex_scripts", "depth_prompt", "depth"),
        *("tags", "creation_date", "talkativeness", "char_name", "alternateGreetings"),
    ]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(KEYS, VALUES), st.booleans())
def test_no_field_can_spoil_a_card_and_reading_again_changes_nothing(fields, flat):
    found = read_card({"first_mes": "", **fields} if flat else v2(**fields), "file")
    assert card_of(found).name
    again = read_card(json.loads(json.dumps(found.document)), "other")
    assert (again.document, again.counts) == (found.document, found.counts)
