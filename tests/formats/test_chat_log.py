import json
import time
from datetime import UTC, datetime, timedelta, timezone

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from nagori.domain.chat import Attachment, Message, Swipes
from nagori.domain.errors import NagoriError
from nagori.domain.model import Usage
from nagori.formats.chat_log import write_chat_log
from nagori.formats.dates import read_date
from nagori.formats.reader import read_file

HEADER = {"user_name": "Sam", "character_name": "Mira", "create_date": "2024-07-01T09:00:00"}
ASKED = {"name": "Sam", "is_user": True, "send_date": "2024-07-12T13:31:00", "mes": "猫\u2028?"}
SWIPED = {
    "name": "Mira",
    "is_user": False,
    "send_date": "July 12, 2024 1:33pm",
    "mes": "two, edited",
    "swipes": ["one", "two", "one"],
    "swipe_id": 1,
    "swipe_info": [{"send_date": "July 12, 2024 1:32pm", "extra": {"reasoning": "hm"}}, None],
    "extra": {"reasoning": "so", "model": "tiny", "api": "custom"},
    "variables": [{}, {"love": 2}],
}
MOMENT = datetime(2024, 7, 12, 13, 31).astimezone()


def log(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def kept(chat):
    return [line.kept for line in chat.lines]


def ids(chat):
    return [message.id for line in chat.lines for message in line.messages]


def written(chat):
    fields = msgspec.structs.asdict(chat)
    del fields["warnings"]
    del fields["is_dated"]
    return "\n".join(write_chat_log(**fields))


def test_swipes_keep_their_own_details_and_share_a_parent(read):
    chat = read(log(HEADER, ASKED, SWIPED, ASKED))
    asked, answer, again = kept(chat)
    swipes = chat.lines[1].messages
    assert [(each.text, each.reasoning, each.at.minute) for each in swipes] == [
        ("one", "hm", 32),
        ("two, edited", "so", 33),
        ("one", "", 33),
    ]
    assert (answer, answer.model) == (swipes[1], "tiny")
    assert answer.extra == {"extra": {"api": "custom"}, "variables": [{}, {"love": 2}]}
    assert [asked.parent, again.parent] == [None, answer.id]
    assert {each.parent for each in swipes} == {asked.id}
    assert [len(bytes.fromhex(each)) for each in set(ids(chat))] == [8] * 5


@pytest.mark.parametrize(
    ("fields", "texts", "chosen"),
    [
        ({"mes": "b", "swipes": ["a", "b"]}, ["a", "b"], 1),
        ({"mes": "c", "swipes": ["a", "b"], "swipe_id": 9}, ["a", "b", "c"], 2),
        ({"swipes": ["a", "b"], "swipe_id": "1"}, ["a", "b"], 1),
        ({"mes": {"message": "b"}, "swipes": [{"message": "a"}, {"message": "b"}]}, ["a", "b"], 1),
        ({"mes": None, "swipes": []}, [""], 0),
    ],
)
def test_the_shown_text_is_always_the_kept_swipe(read, fields, texts, chosen):
    [line] = read(log(HEADER, fields)).lines
    assert ([each.text for each in line.messages], line.chosen) == (texts, chosen)


def test_hidden_and_narrator_lines_keep_their_nature(read):
    narrated = {"name": "System", "mes": "Rain.", "extra": {"type": "narrator"}}
    chat = read(log(HEADER, ASKED | {"is_system": True}, narrated, ASKED | {"is_user": "false"}))
    assert [(each.role, each.hidden) for each in kept(chat)] == [
        ("user", True),
        ("system", False),
        ("assistant", False),
    ]


@pytest.mark.parametrize(
    "header", [[], [{}], [{"user_name": "unused", "character_name": "unused"}]]
)
def test_names_and_dates_that_the_header_lacks_come_from_the_lines(read, header):
    chat = read(log(*header, {"name": "Mira", "mes": "Hi"}, ASKED, {"mes": "Yes"}))
    assert (chat.user_name, chat.character_name, chat.created) == ("Sam", "Mira", MOMENT)
    assert [(each.speaker, each.at) for each in kept(chat)][::2] == [("Mira", MOMENT)] * 2


@pytest.mark.parametrize(
    "spelling",
    [
        int(MOMENT.timestamp() * 1000),
        str(int(MOMENT.timestamp() * 1000)),
        MOMENT.timestamp(),
        MOMENT.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:00.000Z"),
        MOMENT.astimezone(timezone(timedelta(hours=9))).strftime("%a %b %d %Y %X GMT+0900 (JST)"),
        "2024-07-12 13:31",
        "July 12, 2024 1:31pm",
        "Jul 12, 2024, 1:31\u202fPM",
        "2024-07-12@13h31m00s",
        "2024-7-12 @13h 31m 0s 0ms",
        "2024/7/12 13:31:00",
        "2024年7月12日 13:31",
    ],
)
def test_every_spelling_of_a_date_is_read(spelling):
    assert read_date(spelling) == MOMENT


def test_midnight_noon_and_milliseconds():
    assert [read_date(f"May 1, 2024 12:05{half}").hour for half in ("am", "pm")] == [0, 12]
    assert read_date("2024-07-12@01h31m37s23ms").microsecond == 23_000


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the zone cannot be changed here")
def test_times_without_a_zone_are_local(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        spellings = ("2024-07-12T13:31", "2024-07-12T04:31Z")
        moments = {read_date(spelling).isoformat() for spelling in spellings}
    time.tzset()
    assert moments == {"2024-07-12T13:31:00+09:00"}


@pytest.mark.parametrize("date", ["soon", "13:31", 10**30, True, [1], "2024-13-45@99h00m00s"])
def test_an_unreadable_date_is_inherited_warned_of_and_kept(read, date):
    chat = read(log(HEADER, ASKED, ASKED | {"send_date": date}))
    assert kept(chat)[1].at == MOMENT
    assert "line 3" in chat.warnings[0]
    assert json.loads(written(chat).split("\n")[2])["send_date"] == date


def test_ids_survive_saving_again_and_are_shared_with_a_branch(read):
    text = log(HEADER, ASKED, SWIPED, ASKED)
    chat = read(text)
    for encoding in ("utf-8-sig", "utf-16"):
        assert read(text.replace("\n", "\r\n\r\n").encode(encoding), "other.txt") == chat
    assert read([HEADER, ASKED, SWIPED, ASKED]) == chat
    assert read(written(chat)) == msgspec.structs.replace(chat, is_dated=True)
    branch = read(log(ASKED | {"send_date": 1720791060000}, SWIPED, ASKED | {"mes": "No"}))
    assert ids(branch)[:4] == ids(chat)[:4]
    assert ids(branch)[4] != ids(chat)[4]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (log(HEADER, ASKED) + '\n{"mes": "cut\n' + log(ASKED), "Line 4 is damaged"),
        ('{"user_name": "Sa\n' + log(ASKED), "Line 1 is damaged"),
        (log(HEADER, ASKED, HEADER), "Line 3 is not a chat message"),
        (log(HEADER, ASKED | {"send_date": "01/02/2024 10:00"}), "01/02/2024 10:00” on line 2"),
        (log(HEADER) + '{"mes": "", "x": ' + "[" * 200 + "]" * 200 + "}", "line 2 is nested"),
    ],
)
def test_a_bad_line_is_named_by_number(read, text, fault):
    with pytest.raises(NagoriError, match=f"years.jsonl.*{fault}"):
        read(text, "years.jsonl")


def test_half_an_emoji_is_mended_so_that_it_can_be_stored(read):
    chat = read(r'{"mes": "\ud83d\ude00 \ud83d \\ud83d"}')
    assert kept(chat)[0].text == "😀 \ufffd \\ud83d"


def test_an_attachment_cannot_name_a_path(read):
    own = {"attachments": [{"name": "a", "media_type": "text/plain", "file": "../card.json"}]}
    assert kept(read(log(ASKED | {"extra": {"nagori": own}})))[0].attachments == ()


def test_progress_is_reported_and_can_cancel(read):
    text = log(HEADER, *[ASKED] * 2500)
    heard = []
    read(text, report=heard.append)
    assert 0 == heard[0].done < heard[1].done < heard[-1].done == heard[-1].total

    def cancel(progress):
        if progress.done:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        read(text, report=cancel)


ZONES = st.sampled_from([UTC, timezone(timedelta(hours=9)), timezone(timedelta(hours=-3.5))])
TIMES = st.datetimes(datetime(1990, 1, 1), datetime(2100, 1, 1), timezones=ZONES)
NAMES = st.sampled_from(["Sam", "年糕", "a: b/c"])
TEXTS = st.text() | st.sampled_from(["same", "a\r\nb\u2028c\x85", "\\ud83d"])
MESSAGES = st.builds(
    Message,
    id=st.just(""),
    parent=st.none(),
    role=st.sampled_from(["user", "assistant", "system"]),
    speaker=NAMES,
    at=TIMES,
    text=TEXTS,
    hidden=st.booleans(),
    attachments=st.sampled_from([(), (Attachment("a b.png", "image/png", "0123abcd.png"),)]),
    reasoning=TEXTS,
    model=st.sampled_from(["", "tiny"]),
    usage=st.sampled_from([None, Usage(), Usage(input=5, output=2)]),
    ending=st.sampled_from([None, "stop", "interrupted"]),
    extra=st.sampled_from([{}, {"variables": [{"a": None}]}, {"extra": {"api": "x"}, "n": 1.5}]),
)
LINES = st.lists(MESSAGES, min_size=1, max_size=3).flatmap(
    lambda messages: st.builds(Swipes, st.just(tuple(messages)), st.integers(0, len(messages) - 1))
)
HEADERS = st.sampled_from([{}, {"chat_metadata": {"note_prompt": "x"}, "other": [1]}])


@given(NAMES, NAMES, TIMES, HEADERS, st.lists(LINES, max_size=4))
def test_writing_then_reading_loses_nothing(tmp_path_factory, user, name, created, header, lines):
    opening = {"user_name": user, "character_name": name, "created": created, "header": header}
    rows = list(write_chat_log(**opening, lines=lines))
    assert [len(row.splitlines()) for row in rows] == [1] * (len(lines) + 1)
    path = tmp_path_factory.getbasetemp() / "round-trip.jsonl"
    path.write_bytes("\n".join(rows).encode())
    chat = read_file(path)
    assert chat.header.pop("user_name", user) == user
    assert {key: getattr(chat, key) for key in opening} == opening
    assert [
        Swipes(tuple(replace(each, id="", parent=None) for each in line.messages), line.chosen)
        for line in chat.lines
    ] == lines
    assert len(set(ids(chat))) == len(ids(chat))
