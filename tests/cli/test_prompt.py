"""The rules of assembly, through `nagori prompt`."""

import json

import pytest

from nagori.cli import main
from nagori.store.home import Home
from tests.support.stories import book_of, card_of, preset_of, script_of

HISTORY = "chatHistory"
MAIN = {"identifier": "main", "content": "Main."}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("NAGORI_HOME", str(tmp_path / "home"))

    def run(preset, *lines, card=None, metadata=None, flags=(), **files):
        """Sam speaks last, and Mira before that. Gives the messages, or what went wrong."""
        records = [{"user_name": "Sam", "character_name": "Mira", "chat_metadata": metadata or {}}]
        for back, line in zip(range(len(lines), 0, -1), lines, strict=True):
            line = {"is_user": back % 2 == 1} | (line if isinstance(line, dict) else {"mes": line})
            records.append({"name": "Sam" if line["is_user"] else "Mira"} | line)
        texts = {name: json.dumps(value) for name, value in files.items()}
        texts |= {"card": json.dumps(card_of(**card or {})), "preset": json.dumps(preset)}
        texts["chat"] = "\n".join(map(json.dumps, records))
        for name, text in texts.items():
            (tmp_path / name).write_text(text, "utf-8")
        paths = [word for name in texts for word in (f"--{name}", str(tmp_path / name))]
        code = main(["prompt", *paths, *flags])
        out, run.errors = capsys.readouterr()
        return run.errors if code else [tuple(each.values()) for each in json.loads(out)]

    return run


def words(messages):
    return [message[1] for message in messages]


def reply(text):
    return {"mes": text, "is_user": False}


def asking(text):
    return {"mes": text, "is_user": True}


def test_recorded_requests_are_reproduced(samples, capsys):
    cases = sorted((samples / "prompt-parity").glob("*/case.json"))
    assert cases
    for path in cases:
        case = json.loads(path.read_bytes())
        flags = ["--user", case["user"], "--persona", case["persona"]]
        for file in path.parent.iterdir():
            flags += [] if file.stem in ("case", "expected") else [f"--{file.stem}", str(file)]
        for key, value in case["world_info"].items():
            flags += ["--world-setting", f"{key}={json.dumps(value)}"]
        assert main(["prompt", *flags]) == 0
        expected = json.loads(path.with_name("expected.json").read_bytes())
        assert json.loads(capsys.readouterr().out) == expected, path.parent.name


def test_it_stores_nothing_and_needs_no_lock(run, tmp_path):
    preset = preset_of("{{setglobalvar::a::1}}{{$a}}", HISTORY)
    assert words(run(preset, "Hi")) == ["1", "Hi"]
    assert not (tmp_path / "home").exists()
    with Home(tmp_path / "home").claim():
        assert words(run(preset, "Hi")) == ["1", "Hi"]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"world": card_of()}, "world is not a world book"),
        ({"flags": ["--world-setting", "depth=1"]}, "world_info_depth"),
        ({"flags": ["--world-setting", "world_info_depth=deep"]}, "“deep”"),
        ({"flags": ["--world-setting", "world_info_depth=[]"]}, "“[]”"),
        ({"flags": ["--turn", "continue"]}, "does not end in a reply"),
        ({"card": {"description": "word " * 9000}}, "context of 4095"),
    ],
)
def test_bad_input_is_named(run, given, cause):
    assert cause in run(preset_of("charDescription", HISTORY), "Hi", **given)


def test_without_its_marker_there_is_no_history(run):
    deep = {"content": "Deep.", "injection_position": 1}
    preset = preset_of("{{lastUserMessage}}!", deep, {"identifier": HISTORY, "enabled": False})
    assert words(run(preset | {"new_chat_prompt": "New."}, "Hi")) == ["Hi!"]


@pytest.mark.parametrize(
    ("note", "sent"),
    [
        ({"note_position": 0}, ["Main.", "Note.", "a", "b", "c"]),
        ({"note_position": 2}, ["Note.", "Main.", "a", "b", "c"]),
        ({"note_depth": 0, "note_interval": 2}, ["Main.", "a", "b", "c", "Note."]),
        ({"note_depth": "1", "note_role": None}, ["Main.", "a", "b", "Note.", "c"]),
        ({"note_interval": 3}, ["Main.", "a", "b", "c"]),
        ({"note_interval": 0}, ["Main.", "a", "b", "c"]),
    ],
)
def test_the_authors_note_goes_where_and_when_it_asks(run, note, sent):
    metadata = {"note_prompt": "Note."} | note
    assert words(run(preset_of(MAIN, HISTORY), "a", "b", "c", metadata=metadata)) == sent


def test_a_note_keeps_its_place_beside_a_main_prompt_that_is_off_or_in_the_chat(run):
    metadata = {"note_prompt": "Note.", "note_position": 0, "note_role": 1}
    off = preset_of("First.", MAIN | {"enabled": False}, HISTORY)
    card = {"system_prompt": "Mine."}
    assert run(off, "a", metadata=metadata, card=card)[1:] == [("user", "Note."), ("user", "a")]
    deep = preset_of(MAIN | {"injection_position": 1, "injection_depth": 0}, HISTORY)
    assert run(deep, "a", metadata=metadata) == [("user", "a"), ("system", "Main.\nNote.")]


def test_a_message_sent_as_someone_else_is_named(run):
    other = reply("Boo.") | {"name": "Ghost", "force_avatar": "ghost.png"}
    mine = asking("Hm.") | {"force_avatar": "sam.png"}
    assert words(run(preset_of(HISTORY), mine, other, "Eek.")) == ["Hm.", "Ghost: Boo.", "Eek."]


def test_history_fills_the_context_from_the_newest_and_examples_take_what_is_left(run):
    lines = [f"{number:03} " + "word " * 30 for number in range(40)]
    preset = preset_of("dialogueExamples", HISTORY, openai_max_context=775, openai_max_tokens=300)
    card = {"mes_example": "Mira: short\n<START>\nMira: " + "long " * 30}
    assert words(run(preset, *lines, card=card)) == ["short", *lines[-10:]]


def test_continuing_moves_the_reply_to_the_end(run):
    near = {"content": "Near.", "injection_position": 1, "injection_depth": 1}
    only = {"content": "Only now.", "injection_trigger": ["continue"]}
    preset = preset_of(near, HISTORY, only, continue_nudge_prompt="[After {{lastChatMessage}}]")
    chat, flags = (asking("a"), reply("b,")), ["--turn", "continue"]
    assert words(run(preset, *chat, flags=flags)) == ["a", "Near.", "Only now.", "b,", "[After b,]"]
    prefilled = run(preset | {"continue_prefill": True}, *chat, flags=flags)
    assert words(prefilled) == ["Near.", "a", "Only now.", "b,"]
    assert words(run(preset, *chat, flags=["--turn", "swipe"])) == ["Near.", "a"]


def test_impersonation_and_an_empty_send_add_the_presets_words(run):
    preset = preset_of(HISTORY, "End.", impersonation_prompt="[Be {{user}}]", send_if_empty="Go.")
    sent = run(preset, reply("a"), flags=["--turn", "impersonate"])
    assert sent == [("assistant", "a"), ("user", "Go."), ("system", "End."), ("system", "[Be Sam]")]


@pytest.mark.parametrize(
    ("mode", "sent"),
    [
        ("merge", "system=Main.||Sam: ex assistant=a user=b system=End."),
        ("semi_tools", "system=Main.||Sam: ex assistant=a user=b||End."),
        ("strict", "system=Main.||Sam: ex user=[Start a new chat] assistant=a user=b||End."),
        ("single", "user=Main.||Sam: ex||Mira: a||Sam: b||End."),
    ],
)
def test_post_processing_reshapes_the_finished_request(run, mode, sent):
    preset = preset_of(MAIN, "dialogueExamples", HISTORY, "End.")
    preset["custom_prompt_post_processing"] = mode
    messages = run(preset, "a", "b", card={"mes_example": "{{user}}: ex"})
    assert " ".join(map("=".join, messages)).replace("\n", "|") == sent


def test_an_outlet_holds_its_entries_until_a_macro_asks(run):
    outlet = {"position": 7, "outletName": "sky"}
    world = book_of(outlet | {"content": "Rain.", "order": 1}, outlet | {"content": "Sun."})
    preset = preset_of("worldInfoBefore", "[{{outlet::sky}}{{outlet::sea}}]")
    assert words(run(preset, "a", world=world)) == ["[Sun.\nRain.]"]


def test_scripts_run_before_the_preset_and_the_newest_message_has_the_last_word(run):
    regex = [script_of("/(.+)/", "{{setvar::last::$1}}", 1, promptOnly=True)]
    assert words(run(preset_of("{{.last}}", HISTORY), "a", "b", "c", regex=regex)) == ["c", "b"]


def test_templates_run_in_the_preset_and_the_books_but_not_in_what_is_said(run):
    world = book_of(
        {"content": "<% setvar('n', getvar('n') + 1) %>n=<%= getvar('n') %>"},
        {"content": "@@if getvar('n') > 5\nNever."},
        {"content": "@@if getvar('n') == 1\nOnce.", "order": 200},
        {"comment": "[InitialVariables]", "content": '{"n": 1}'},
        {"comment": "[GENERATE:AFTER]", "content": "Last <%= getvar('n') %>.", "disable": True},
        {"comment": "Broken", "content": "<% nonsense( %>", "position": 4},
    )
    preset = preset_of("<%= 6 * 7 %>", "worldInfoBefore", HISTORY)
    assert words(run(preset, "<%= 1 %>", world=world)) == [
        "42",
        "n=2\nOnce.",
        "<%= 1 %>",
        "Last 2.",
    ]
    assert run.errors.count("“Broken”") == 1
