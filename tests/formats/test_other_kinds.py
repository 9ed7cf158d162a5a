import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nagori.domain.errors import NagoriError
from nagori.domain.scripts import RegexScript
from nagori.formats.kinds import read_document
from nagori.formats.regex import scripts_of
from nagori.formats.rpack import read_table
from tests.support.homes import NOON
from tests.support.tavern import (
    PACKING,
    PRESET,
    RISU_LORE,
    RISU_SCRIPT,
    UNPACKING,
    card,
    picture,
    risum,
    risupreset,
    save,
)


def test_scripts_of_any_state_are_read():
    odd = {"findRegex": "a", "placement": "2", "substituteRegex": True, "minDepth": ""}
    assert scripts_of([odd, None, 3]) == (
        RegexScript(find_regex="a", placement=(2,), substitute_regex=1),
    )
    assert scripts_of(None) == scripts_of("x") == ()


def test_risu_scripts_are_converted_alone_and_in_a_card(read):
    action = RISU_SCRIPT | {"out": "@@emo joy", "ableFlag": True, "flag": "i<order 1>"}
    found = read({"type": "regex", "data": [RISU_SCRIPT, action]})
    quiet, off = scripts_of(found.document["scripts"])
    assert quiet == RegexScript(
        script_name="Quiet",
        find_regex="/!+/g",
        replace_string="{{match}}\n",
        placement=(1, 2),
        markdown_only=True,
    )
    assert (off.disabled, off.find_regex, "@@" in found.warnings[0]) == (True, "/!+/i", True)
    found = read(card(extensions={"risuai": {"customScripts": [RISU_SCRIPT]}}))
    assert scripts_of(found.document["data"]["extensions"]["regex_scripts"]) == (quiet,)


def test_a_flat_preset_gets_prompts_and_new_names(read):
    old = {"main_prompt": "Write.", "jailbreak_prompt": "Last.", "names_in_completion": True}
    preset = read(old | {"image_inlining": True, "temperature": "0.7"}).document
    texts = {each["identifier"]: each.get("content") for each in preset["prompts"]}
    order = [each["identifier"] for each in preset["prompt_order"][0]["order"]]
    assert (texts["main"], texts["jailbreak"]) == ("Write.", "Last.")
    assert (order[0], *order[-2:]) == ("main", "chatHistory", "jailbreak")
    assert (preset["names_behavior"], preset["media_inlining"], preset["temperature"]) == (
        1,
        True,
        0.7,
    )


def test_a_presets_connection_is_named_and_dropped(read):
    found = read(PRESET | {"reverse_proxy": "https://x.example/hunter2", "custom_url": ""})
    assert "(reverse_proxy)" in found.warnings[0]
    assert "hunter2" not in json.dumps(found.document) + found.warnings[0]


RISU_PRESET = {
    "name": "Soft",
    "temperature": 80,
    "PresensePenalty": -1000,
    "openAIKey": "hunter2",
    "promptTemplate": [
        {"type": "plain", "type2": "main", "text": "Write.", "role": "system"},
        {"type": "persona", "innerFormat": "<me>{{slot}}</me>"},
        {"type": "memory"},
        {"type": "chat", "rangeStart": 0, "rangeEnd": "end"},
        {"type": "chatML", "text": "<|im_start|>user\nGo.<|im_end|>"},
        {"type": "plain", "text": "Yes:", "role": "bot"},
    ],
}


@pytest.mark.parametrize("form", ["json", "risupreset", "risup"])
def test_a_risu_preset_is_read_in_every_form(read, form):
    packed = risupreset(RISU_PRESET)
    content = {"json": RISU_PRESET, "risupreset": packed, "risup": packed.translate(PACKING)}[form]
    found = read(content, table=UNPACKING if form == "risup" else None)
    prompts = [
        (p.get("role"), p.get("content", p["identifier"])) for p in found.document["prompts"]
    ]
    assert prompts == [
        *(("system", "Write."), ("system", "<me>"), (None, "personaDescription")),
        *(("system", "</me>"), (None, "dialogueExamples"), (None, "chatHistory")),
        *(("user", "Go."), ("assistant", "Yes:")),
    ]
    assert (found.name, found.document["temperature"]) == ("Soft", 0.8)
    assert "presence_penalty" not in found.document
    assert "hunter2" not in json.dumps(found.document)
    assert "openAIKey" in found.warnings[0] and "memory" in found.warnings[1]


def test_a_module_gives_its_book_and_scripts_with_the_right_table_alone(read):
    content = risum(name="Hive", lorebook=[RISU_LORE], regex=[RISU_SCRIPT], trigger=[{}])
    book, scripts = read(content, table=UNPACKING).parts
    assert (book.name, book.counts, scripts.counts) == ("Hive", {"entries": 1}, {"scripts": 1})
    assert "1 trigger" in book.warnings[0]
    with pytest.raises(NagoriError, match="not the one that packed it"):
        read(content, table=PACKING)
    with pytest.raises(NagoriError, match="cut short"):
        read(content[:30], table=UNPACKING)


def test_a_table_file_is_checked(tmp_path):
    for content in (PACKING, PACKING + UNPACKING):
        assert read_table(save(tmp_path / "map", content)) == UNPACKING
    for content in (b"", bytes(256), PACKING * 2, PACKING + UNPACKING + b"\n"):
        with pytest.raises(NagoriError, match="map is not an rpack table"):
            read_table(save(tmp_path / "map", content))


def test_a_yaml_card_keeps_its_words_as_text(read):
    found = read(
        "\ufeffname: No\r\ncontext: |-\r\n  年糕\r\n  two\r\ngreeting: 1.50\r\nx: null\r\n"
    )
    data = found.document["data"]
    assert (data["name"], data["description"], data["first_mes"]) == ("No", "年糕\ntwo", "1.50")


def test_personas_come_from_a_backup_and_from_risus_picture(read):
    details = {"description": "A baker.", "position": "4", "lorebook": "Ovens", "title": "Work"}
    backup = {"personas": {"../a.png": "Sam"}, "persona_descriptions": {"../a.png": details}}
    [sam] = read(backup).personas
    assert (sam.name, sam.position, sam.book, sam.extra["title"]) == ("Sam", 4, "Ovens", "Work")
    assert sam.id.isalnum()
    [ada] = read(picture(persona={"name": "Ada", "personaPrompt": "Counts.", "note": "n"})).personas
    assert (ada.name, ada.description, ada.extra) == ("Ada", "Counts.", {"note": "n"})


CAI = {"msgs": [{"src": {"is_human": True}, "text": "Tea & cake?"}, {"src": {}, "text": "Yes."}]}
RISU = [{"role": "user", "data": "Tea & cake?", "time": 1.7e12}, {"role": "char", "data": "Yes."}]


@pytest.mark.parametrize(
    "document",
    [
        {"type": "RisuChat ", "data": {"message": RISU}},
        {"scenario": "", "messages": [{"msg": "Tea & cake?", "userId": "u"}, {"msg": "Yes."}]},
        {"data_visible": [["Tea &amp; cake?", "Yes."]]},
        {"internal": [["Tea & cake?", ""], ["<|BEGIN-VISIBLE-CHAT|>", "Yes."]], "visible": []},
        {"histories": {"histories": [CAI, {"msgs": []}]}},
    ],
)
def test_other_apps_chats_are_read(read, document):
    said = [(it.kept.speaker, it.kept.text) for it in read(document, speaker="Mira").lines]
    assert said == [("User", "Tea & cake?"), ("Mira", "Yes.")]


WHOLE = [
    PRESET | {"prompt_order": [{"character_id": 1, "order": []}], "extensions": {}},
    RISU_PRESET,
    card(
        assets=[{"type": "icon", "name": "main", "uri": "data:,a", "original_uri": ""}],
        extensions={"risuai": {"emotions": [["a", "AA"]], "customScripts": [RISU_SCRIPT]}},
    )
    | {"nagori_files": [{"uri": "data:,a", "original_uri": "embeded://a"}]},
    {"type": "risuModule", "module": {"lorebook": [RISU_LORE], "regex": [RISU_SCRIPT]}},
    {"personas": {"a": "Sam"}, "persona_descriptions": {"a": {"position": 2, "role": 1}}},
    {"type": "risuChat", "data": {"message": RISU, "note": "n"}},
    {"histories": {"histories": [CAI]}},
    {"messages": [{"msg": "a", "retries": ["b"]}]},
]


def spoilt(value, junk):
    """Every copy of `value` in which one part is replaced."""
    yield junk
    if isinstance(value, dict):
        yield from (value | {k: bad} for k in value for bad in spoilt(value[k], junk))
    elif isinstance(value, list):
        for at, item in enumerate(value):
            yield from ([*value[:at], bad, *value[at + 1 :]] for bad in spoilt(item, junk))


@given(st.sampled_from(WHOLE), st.sampled_from([None, 0, 1.5, True, "", "x", [], [[1]], {"a": {}}]))
def test_a_wrong_type_anywhere_is_read_or_refused_but_never_crashes(document, junk):
    for bad in spoilt(document, junk):
        try:
            found = read_document(json.loads(json.dumps(bad)), "file", "Mira", NOON)
        except NagoriError as error:
            assert str(error).endswith(".")
        else:
            assert msgspec.json.encode(getattr(found, "document", "no document"))
