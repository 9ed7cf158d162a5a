import json
import os
from datetime import UTC, datetime
from itertools import pairwise
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from nagori.domain.chat import Attachment, Message
from nagori.domain.errors import PromptTooLongError
from nagori.domain.model import Image
from nagori.domain.people import Card, Persona
from nagori.domain.pieces import Piece
from nagori.domain.scripts import RegexScript
from nagori.prompt.layout import finish_prompt, plan_prompt
from nagori.prompt.macros import MacroScene
from nagori.prompt.preset import Preset, PresetPrompt, read_preset
from nagori.prompt.stage import Stage
from nagori.prompt.tokens import IMAGE_TOKENS, estimate_tokens, message_tokens
from nagori.store.shipped import shipped

NOW = datetime(2026, 3, 2, 9, tzinfo=UTC)
PLAIN = Preset(
    id="plain",
    name="Plain",
    prompts=(
        PresetPrompt(identifier="main", content="Be {{char}}."),
        PresetPrompt(identifier="charDescription"),
        PresetPrompt(identifier="charPersonality"),
        PresetPrompt(identifier="dialogueExamples"),
        PresetPrompt(identifier="chatHistory"),
        PresetPrompt(identifier="jailbreak"),
    ),
    personality_format="Traits: {{personality}}",
)


class Chat(list):
    reads = 0

    def read(self, positions):
        for position in positions:
            self.reads += 1
            yield self[position]


def chat_of(*texts):
    return Chat(
        Message(id=str(at), role=("user", "assistant")[at % 2], speaker="", at=NOW, text=text)
        for at, text in enumerate(texts)
    )


def piece(text, segment="below", **fields):
    return Piece(text=text, origin="feature", segment=segment, **fields)


def shipped_preset(name):
    return read_preset(name, json.loads(shipped("presets", f"{name}.json").read_bytes()))


def plan(
    chat, card=None, *, preset=PLAIN, length=None, attached=None, pieces=(), scripts=(), **sizes
):
    people = Card(name="Mira", **card or {}), Persona("sam", "Sam", "A baker.")
    scene = MacroScene(*people, NOW, length=len(chat) if length is None else length, **sizes)
    return plan_prompt(
        Stage(preset=preset, scene=scene, history=chat, scripts=scripts),
        attached=attached,
        pieces=pieces,
    )


def texts(planned, notes=(), compact=False):
    return [message.text for message in finish_prompt(planned, notes, compact=compact).messages]


def test_the_five_segments_come_in_order():
    pieces = [
        piece("after", "after"),
        piece("below"),
        piece("for {{user}}", "above", macros=True),
        piece("quoting {{user}}", "before", order=1),
    ]
    card = {"description": "Keeps bees.", "post_history_instructions": "Be brief."}
    planned = plan(chat_of("Hi {{char}}", "Hello", "Well?"), card, pieces=pieces)
    prompt = finish_prompt(
        planned, [piece("recall", order=2), piece("9:00", order=1)], compact=False
    )
    assert [(part.segment, part.origin, part.text, part.per_turn) for part in prompt.parts] == [
        ("before", "feature", "quoting {{user}}", False),
        ("before", "preset", "Be Mira.", False),
        ("before", "character", "Keeps bees.", False),
        ("above", "feature", "for Sam", False),
        ("history", "chat", "Hi Mira", False),
        ("history", "chat", "Hello", False),
        ("history", "chat", "Well?", False),
        ("below", "feature", "below", False),
        ("below", "feature", "9:00", True),
        ("below", "feature", "recall", True),
        ("after", "character", "Be brief.", False),
        ("after", "feature", "after", False),
    ]
    assert [each.text for each in prompt.messages[4:8]] == [
        "Hi Mira",
        "Hello",
        "Well?",
        "below",
    ]
    assert [each.text for each in prompt.messages if each.ends_stable] == ["for Sam", "Well?"]
    assert prompt.tokens == sum(message_tokens(each.text) for each in prompt.messages)
    assert prompt.history == range(3)


def test_a_card_overrides_the_main_prompt_unless_forbidden():
    card = {"system_prompt": "{{original}} Rhyme.", "personality": "calm"}
    assert texts(plan(chat_of(), card)) == ["Be Mira. Rhyme.", "Traits: calm"]
    strict = replace(PLAIN, prompts=(replace(PLAIN.prompts[0], forbid_overrides=True),))
    assert texts(plan(chat_of(), card, preset=strict)) == ["Be Mira."]


def test_in_chat_prompts_go_beside_the_history():
    prompts = (
        PresetPrompt(identifier="a", content="near", injection_position=1, injection_depth=0),
        PresetPrompt(identifier="b", content="far", injection_position=1),
        PresetPrompt(identifier="c", content="other turns", injection_trigger=("impersonate",)),
        PresetPrompt(identifier="chatHistory"),
    )
    preset = replace(PLAIN, prompts=prompts, new_chat_prompt="Begin.")
    assert texts(plan(chat_of("Hi"), preset=preset)) == ["Begin.", "far", "Hi", "near"]


def test_hidden_empty_and_later_messages_are_left_out():
    chat = chat_of("secret", "", "kept", "being regenerated")
    chat[0] = replace(chat[0], hidden=True)
    planned = plan(chat, length=3)
    assert texts(planned) == ["Be Mira.", "kept"]
    assert planned.first_visible == 1


def test_attachments_are_fenced_or_priced():
    picture = Image("image/png", b"png")
    files = (Attachment("a\n.md", "text/plain", "1"), Attachment("b.png", "image/png", "2"))
    chat = chat_of("Read this")
    chat[0] = replace(chat[0], attachments=files)
    planned = plan(chat, attached=lambda file: picture if file.is_image else "```\ncode\n```")
    prompt = finish_prompt(planned, [], compact=False)
    assert (
        prompt.messages[-1].text == "Attached file: a .md\n````\n```\ncode\n```\n````\n\nRead this"
    )
    assert prompt.messages[-1].images == (picture,)
    assert prompt.tokens > IMAGE_TOKENS


def test_examples_give_way_to_the_chat_block_by_block_and_stay_away():
    card = {"mes_example": "{{char}}: " + "one " * 200 + "\n<start>\n{{char}}: " + "two " * 200}
    chat = chat_of(*["word " * 30] * 200)
    counts = [
        sum(
            text.startswith(("one", "two"))
            for text in texts(plan(chat, card, length=at, context=4096))
        )
        for at in range(200)
    ]
    assert counts == sorted(counts, reverse=True)
    assert set(counts) == {0, 1, 2}


def test_notes_past_their_room_are_dropped():
    planned = plan(chat_of("Hi"))
    assert (planned.note_tokens, plan(chat_of("Hi"), context=2048).note_tokens) == (800, 204)
    full = "word " * 690
    assert estimate_tokens(full) + estimate_tokens("9:00") <= 800
    assert texts(planned, [piece(full), piece(full), piece("9:00")])[2:] == [full, "9:00"]


def test_compact_puts_the_notes_ahead_of_the_users_words():
    card = {"description": "Keeps bees.", "post_history_instructions": "Be brief."}
    prompt = finish_prompt(
        plan(chat_of("Hi", "Hello", "Well?"), card), [piece("9:00")], compact=True
    )
    assert [(each.role, each.text, each.ends_stable) for each in prompt.messages] == [
        ("system", "Be Mira.\n\nKeeps bees.", True),
        ("user", "Hi", False),
        ("assistant", "Hello", True),
        ("user", "9:00\n\nBe brief.\n\nWell?", False),
    ]


def test_compact_keeps_the_notes_when_the_user_has_not_spoken():
    prompt = finish_prompt(plan(chat_of()), [piece("9:00")], compact=True)
    assert (prompt.messages[-1].role, prompt.messages[-1].text) == ("user", "9:00")


def test_a_long_chat_is_read_only_as_far_as_the_budget_reaches():
    chat = Chat(chat_of("word " * 40) * 100_000)
    planned = plan(chat)
    assert 60 <= 100_000 - planned.first_visible <= chat.reads <= 130


def test_the_reply_allowance_gives_way_before_anything_is_refused():
    assert plan(chat_of("Hi")).reply_tokens == 1024
    assert 4000 < plan(chat_of("Hi"), reply_tokens=64_000).reply_tokens <= 4096
    squeezed = plan(chat_of("word " * 6400))
    assert squeezed.reply_tokens == 512
    assert squeezed.note_tokens < 800


def test_what_cannot_fit_is_named():
    with pytest.raises(PromptTooLongError, match=r"newest message.*send it in parts"):
        plan(chat_of("word " * 9000))
    with pytest.raises(PromptTooLongError, match=r"character, persona and preset.*8192"):
        plan(chat_of("Hi"), {"description": "word " * 9000})


@given(
    sizes=st.lists(st.integers(1, 300), min_size=1, max_size=60),
    notes=st.lists(st.integers(0, 200), max_size=12),
    fixed=st.integers(0, 300),
    context=st.integers(1024, 6000),
    reply=st.integers(1, 8000),
    compact=st.booleans(),
)
def test_a_prompt_never_overflows(sizes, notes, fixed, context, reply, compact):
    chat = chat_of(*("猫" * size for size in sizes))
    card = {"description": "word " * fixed, "mes_example": "<START>Mira: example " * 40}
    planned = plan(chat, card, context=context, reply_tokens=reply)
    prompt = finish_prompt(planned, [piece("note " * size) for size in notes], compact=compact)
    sent = sum(message_tokens(message.text) for message in prompt.messages)
    assert sent <= prompt.tokens <= context - prompt.reply_tokens
    assert 0 < prompt.reply_tokens <= reply
    assert [each.text for each in planned.chat] == [chat[at].text for at in prompt.history]
    assert len(chat) - 1 in prompt.history


def reused_share(context, reply_words, note_words, compact):
    """How much of each prompt repeats the start of the one before, over 500 turns."""
    chance = Random(1)
    words = ["the", "garden", "was", "quiet", "today,", "and", "I", "thought", "of", "you."]

    def prose(count):
        return " ".join(chance.choices(words, k=chance.randint(count // 2, count * 3 // 2)))

    chat = chat_of(*(prose(reply_words if at % 2 else 20) for at in range(1000)))
    preset = shipped_preset("compact" if compact else "companion")
    prompts = []
    for length in range(41, 1000, 2):
        planned = plan(chat, preset=preset, length=length, context=context)
        prompts.append("\n".join(texts(planned, [piece(f"{length} {prose(note_words)}")], compact)))
    reused = sum(len(os.path.commonprefix(pair)) for pair in pairwise(prompts))  # noqa: RUF071
    return reused / sum(map(len, prompts[1:]))


# A turn's own text and notes are new whatever the layout, so 8k allows less of them.
@pytest.mark.parametrize("compact", [False, True])
@pytest.mark.parametrize(("context", "reply", "notes"), [(8192, 40, 120), (32_768, 150, 450)])
def test_nine_tenths_of_a_prompt_repeat_the_one_before(context, reply, notes, compact):
    assert reused_share(context, reply, notes, compact) >= 0.9


@pytest.mark.parametrize("name", ["companion", "roleplay", "coding", "compact"])
def test_shipped_presets_carry_the_whole_card(name):
    fields = ("description", "personality", "scenario", "post_history_instructions", "mes_example")
    card = {field: f"[{field}]" for field in fields} | {"mes_example": "Mira: [mes_example]"}
    sent = "\n".join(texts(plan(chat_of("Hi"), card, preset=shipped_preset(name))))
    missing = [field for field in fields if f"[{field}]" not in sent]
    assert missing == (["mes_example"] if name == "compact" else [])
    assert "A baker." in sent
    assert "{{" not in sent


def test_the_breakpoint_stands_before_what_the_next_turn_moves():
    near = PresetPrompt(identifier="a", content="near", injection_position=1, injection_depth=2)
    planned = plan(chat_of(*"abcde"), preset=replace(PLAIN, prompts=(*PLAIN.prompts, near)))
    messages = finish_prompt(planned, [], compact=False).messages
    assert [each.text for each in messages if each.ends_stable] == ["Be Mira.", "c"]


@pytest.mark.parametrize("replacement", ["", "short"])
def test_scripts_that_shrink_old_messages_do_not_have_a_long_chat_read_whole(replacement):
    chat = Chat(chat_of("word " * 40) * 100_000)
    script = RegexScript(
        find_regex="/.+/", replace_string=replacement, placement=(1,), prompt_only=True, min_depth=2
    )
    sent = texts(plan(chat, scripts=[script]))
    assert (len(sent) > 400) == bool(replacement)
    assert chat.reads < 1200


@given(
    sizes=st.lists(st.integers(0, 200), min_size=1, max_size=40),
    depths=st.lists(st.integers(0, 50), max_size=5),
    naming=st.integers(-1, 2),
    mode=st.sampled_from(["", "merge", "semi", "strict", "single"]),
    trigger=st.sampled_from(["normal", "continue", "impersonate"]),
    nudge=st.sampled_from(["", "Go on from {{lastChatMessage}}"]),
    flags=st.tuples(st.booleans(), st.booleans()),
)
def test_no_preset_makes_a_prompt_overflow_and_its_parts_spell_it_exactly(
    sizes, depths, naming, mode, trigger, nudge, flags
):
    injected = (
        PresetPrompt(
            identifier="x", content=" note " * 20, injection_position=1, injection_depth=it
        )
        for it in depths
    )
    preset = replace(
        PLAIN,
        prompts=(*PLAIN.prompts, *injected),
        names_behavior=naming,
        custom_prompt_post_processing=mode,
        continue_nudge_prompt=nudge,
        send_if_empty="Well?",
        squash_system_messages=flags[0],
    )
    chat = Chat(replace(it, speaker="小舟 " * 5) for it in chat_of(*("猫" * n for n in sizes)))
    card = {"mes_example": "<START>Mira: example\nSam: more " * 20}
    planned = plan(chat, card, preset=preset, trigger=trigger, context=1500, reply_tokens=400)
    prompt = finish_prompt(planned, [piece("note " * 50)] * 4, compact=flags[1])
    sent = [each.text for each in prompt.messages] + [prompt.prefill] * bool(prompt.prefill)
    assert sum(map(message_tokens, sent)) <= prompt.tokens <= 1500 - prompt.reply_tokens
    spelled = "".join(("\0" if it.glue is None else it.glue) + it.text for it in prompt.parts)
    assert spelled.split("\0")[1:] == sent
    assert all(it.text == chat[it.position].text for it in prompt.parts if it.position is not None)
