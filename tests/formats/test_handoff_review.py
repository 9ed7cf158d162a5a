import json
import random
from collections import Counter

import pytest

from nagori.cli import main
from nagori.domain.errors import NagoriError
from nagori.formats.brain import blocks
from nagori.formats.brain.paste import GRAMMAR_CARD, GRAMMAR_CARD_ZH, message_for, tidied
from nagori.formats.brain.review import overlaid, review, verdict_of

BASELINE = """::STATE{@JOB, name:port the parser, size:large}
::PROGRESS{date:2026-05-02|done:write the lexer|next:parse lists; parse maps|unverified:it is fast}
::FACT{key:python|value:3.11|conf:confirmed}
::DECIDE{@ME}{what:no regex|why:errors need places|context:none}
::LESSON{id:tabs|type:bug|scope:project|conf:tentative}
Tabs hid in the fixtures.
::BOUNDARY{never:publish the package|scope:project}

## Notes

Kept.
"""
PIECES = [
    *"|{}:;；,，@ \n\r\t\u2028\x0c`猫aZ",
    *("::FACT{key:x|value:y}", "\n::BOUNDARY{never:x}\n", "```", "## ", "T:", ", k:", "none", "}{"),
]


def noise(rng):
    return "".join(rng.choices(PIECES, k=rng.randrange(8)))


def random_block(rng):
    name = rng.choice(["STATE", "FACT", "DECIDE", "LESSON", "GENE", "BOUNDARY"])
    fields = {key: noise(rng) for key in ("key", "id", "what", "never")}
    subject = f"@{noise(rng)}" * (name in ("STATE", "DECIDE", "GENE"))
    body = [f"a{noise(rng)}"[rng.randrange(2) :] + noise(rng) + "z"] * (name in ("LESSON", "GENE"))
    return name, fields, subject, body


def test_no_text_loses_its_block_or_forges_another():
    rng = random.Random(1)
    for _case in range(1500):
        name, fields, subject, body = random_block(rng)
        text = blocks.write(name, fields, subject, body) + "\n\n" + blocks.prose(noise(rng))
        [block] = blocks.parse(text)
        assert (block.name, list(block.fields), len(block.body)) == (name, list(fields), len(body))
        assert block.subject[:1] == subject[:1]
        if name != "STATE":
            assert block.fields == {key: blocks.safe(it) or "none" for key, it in fields.items()}


def test_items_come_back_from_a_list_as_they_were_stored():
    rng = random.Random(2)
    for _case in range(1000):
        items = list(dict.fromkeys(filter(None, (blocks.safe_item(noise(rng)) for _n in range(4)))))
        [block] = blocks.parse(blocks.write("PROGRESS", {"next": blocks.listed(items)}))
        assert block.items("next") == items


def test_an_overlay_replaces_by_identity_and_keeps_all_else():
    rng = random.Random(3)
    for _case in range(400):
        ending = rng.choice(["\n", "\r\n"])
        old, new = (
            [blocks.write(*random_block(rng)) for _n in range(rng.randrange(6))] for _side in "ab"
        )
        last = "\n" * rng.randrange(2)
        baseline = ("Before\n" + "\n".join(old) + "\n\n## After" + last).replace("\n", ending)
        candidate = "Chatter\n```\n" + "\n".join(new) + "\n```\nChatter"
        merged = overlaid(baseline, candidate)
        had, got, has = (
            {key: it.lines for key, it in blocks.by_identity(blocks.parse(text)).items()}
            for text in (baseline, candidate, merged)
        )
        assert list(has.items()) == list((had | got).items())
        assert merged.startswith("Before") and "## After" in merged and "Chatter" not in merged
        assert merged.count("\n") == merged.count(ending)
        assert overlaid(merged, candidate) == merged and overlaid(baseline, "Nothing.") == baseline


def progress(done="write the lexer", to_do="parse lists; parse maps", date="2026-05-03"):
    return f"::PROGRESS{{date:{date}|done:{done}|next:{to_do}|unverified:it is fast}}"


@pytest.mark.parametrize(
    ("candidate", "verdict"),
    [
        (progress(), "clean"),
        (progress(to_do="parse maps；parse lists；add docs"), "clean"),
        (progress(date="2026-05-01"), "owner"),
        (progress("write the lexer; parse lists", "parse maps"), "owner"),
        (progress("write the lexer; feed the cat"), "owner"),
        (progress("write the lexer; tidy the Package"), "rejected"),
        (progress("none", "parse lists; parse maps; write the lexer"), "rejected"),
        (progress(to_do="parse lists"), "rejected"),
        ("::STATE{@JOB, name:port the parser, size:small}", "owner"),
        ("::STATE{@JOB, name:port the parser}", "rejected"),
        ("::STATE{@JOB, name:port the parser, size:large, due:June}", "clean"),
        ("::STATE{JOB, a:b}", "rejected"),
        ("::FACT{key:python|value:3.11|conf:tentative}", "owner"),
        ("::DECIDE{@ME}{what:no regex|why:taste|context:none}", "owner"),
        ("::LESSON{id:new|type:bug|scope:project|conf:tentative}", "rejected"),
        ("::BOUNDARY{never:publish  the package|scope:project}", "clean"),
        ("::BOUNDARY{never:publish the package|scope:global}", "rejected"),
        ("::BOUNDARY{never:rebase|scope:global|when:asked}", "rejected"),
        ("::BOUNDARY{never:rebase|scope:global}\n::MOOD{calm}", "clean"),
    ],
)
def test_verdicts(candidate, verdict):
    assert verdict_of(review(BASELINE, overlaid(BASELINE, candidate))) == verdict


def test_the_format_s_own_examples_give_its_findings(samples):
    folder = samples / "brain"
    for case in json.loads((folder / "cases.json").read_text())["review"]:
        baseline, text = ((folder / case[it]).read_text() for it in ("baseline", "candidate"))
        text = overlaid(baseline, text) if case["flags"] else text
        assert Counter(it.level for it in review(baseline, text)) == Counter(case["counts"]), case
        assert "merged" not in case or text == (folder / case["merged"]).read_text()


@pytest.mark.parametrize(
    "line",
    [
        "- `::FACT{key:a_b|value:x：y，z|conf:confirmed}`",
        "> 1. **::FACT{key:a\\_b\\|value:x：y，z|conf:confirmed}**",
        "\u200b　：：FACT｛key：a_b｜value：x：y，z｜conf：confirmed｝。",
    ],
)
def test_a_dressed_block_reads_as_a_plain_one(line):
    [block] = blocks.parse(tidied(f"好的：\r\n```text\r\n{line}\r\n```\r\nAnything else?"))
    assert block.line == "::FACT{key:a_b|value:x：y，z|conf:confirmed}"


def test_tidying_keeps_plain_blocks_and_saves_one_with_braces():
    assert tidied(BASELINE) == BASELINE
    [block] = blocks.parse(tidied("::FACT{key:a|value:hi {{user}}|conf:confirmed}"))
    assert block.fields == {"key": "a", "value": "hi ((user))", "conf": "confirmed"}


def test_the_message_has_four_parts_in_the_language_of_the_work():
    message = message_for(f"---\ntype: handoff\n---\n{BASELINE}")
    assert f"\n\n{GRAMMAR_CARD}\n---\n\n::STATE" in message and "Kept" not in message
    assert GRAMMAR_CARD_ZH in message_for(
        progress("写完了词法分析器和它的全部测试", "解析列表和映射")
    )
    assert max(len(it.encode()) for it in (GRAMMAR_CARD, GRAMMAR_CARD_ZH)) < 2000
    assert not blocks.parse(tidied(GRAMMAR_CARD + GRAMMAR_CARD_ZH))


def test_a_secret_stops_the_message_and_is_not_repeated():
    with pytest.raises(NagoriError, match="line 2") as refusal:
        message_for(progress() + "\n::FACT{key:db|value:password: hunter2hunter2|conf:confirmed}")
    assert "key:db" in str(refusal.value) and "hunter2" not in str(refusal.value)


def test_the_command_s_exit_codes_and_files(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("NAGORI_HOME", str(tmp_path / "home"))
    base, answer, out = (tmp_path / name for name in ("base.md", "answer.md", "out.md"))
    base.write_bytes(original := b"\xef\xbb\xbf" + BASELINE.replace("\n", "\r\n").encode())
    answer.write_text(progress("write the lexer; parse lists", "parse maps"), encoding="utf-16")

    def run(*words):
        return main(["brain", "review", "--baseline", *map(str, (base, *words))])

    assert run(answer, "--overlay", "--out", out) == 3
    assert "“parse lists” is now said to be done" in capsys.readouterr().out
    assert b"|next:parse maps|unverified:it is fast}\r\n::FACT" in out.read_bytes()
    assert [run(answer), run(base), run(tmp_path / "gone.md")] == [1, 1, 1]
    assert run(answer, "--out", base) == 2 and base.read_bytes() == original
    out.write_text(BASELINE)
    assert run(out) == 0 and not (tmp_path / "home").exists()
