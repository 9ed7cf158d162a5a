from datetime import date

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from nagori.domain.memory import Item
from nagori.formats.brain import frontmatter, guides, memory_file, secrets
from nagori.formats.brain.check import check_folder
from nagori.formats.brain.folder import is_safe
from nagori.formats.faults import FileFault

AWKWARD = [
    "---",
    "\n",
    "\r\n",
    "  ",
    "- a: ",
    '"',
    "'",
    "\\",
    "#",
    ": ",
    ", ",
    "[",
    "]",
    "猫",
    "\u2028",
]
RISKY = ["password", "Token", "sk", "-", "ghp", "_", "abc123def456", ": ", " ", "密码", "Bearer "]
PREFIXES = "xoxb- glpat- github_pat_ ghs_ gho_ ghu_ ya29. sk_live_ rk_live_ tskey- AIza lxmcp_"
MORE_PREFIXES = "cfat_ pplx- nvapi- r8_ npm_ ghr_ sk_test_ csk- tvly- ASIA 12345678:AA"
LABELS = "Secret Token AccessKey API_KEY CorpID EncodingAESKey passwd root/ 口令 パスワード"
texts = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=4), max_size=8).map("".join)
risky = st.lists(st.sampled_from([*RISKY, "://a:", "@", "\n", '"']), max_size=8).map("".join)


def written(item, columns):
    return memory_file.write(memory_file.MemoryFile(item, "user", {}, columns))


@given(texts, st.lists(texts))
def test_frontmatter_reads_back_here_and_as_yaml(text, listed):
    text, listed = memory_file.one_line(text), list(map(memory_file.one_line, listed))
    fields = {"a": text, "b": {"c": listed}}
    page = frontmatter.write(fields, "body")
    assert frontmatter.read(page) == (fields, "body")
    if "".join([text, *listed]).isprintable():
        assert yaml.load("\n".join(frontmatter.split(page)[0]), yaml.BaseLoader) == fields


@pytest.mark.parametrize(
    "head", ["a: |\n  text", "a: one\n  two", "a:\n\tb: c", "a:\n- b", 'a: "open\n  shut"', "words"]
)
def test_what_is_outside_the_subset_is_refused_by_its_line(head):
    with pytest.raises(FileFault, match=r"Line \d"):
        frontmatter.read(f"---\n{head}\n---\n")


@given(texts, texts, texts, texts, texts)
def test_a_memory_reads_back_whatever_it_says(text, title, cell, other, name):
    item = Item(id="x", place="tables/t", day=date(2025, 1, 1), text=text, title=title)
    cells = {"a": cell, "b": other}
    item = memory_file.tidied(Item(**_fields(item) | {"cells": cells, "extra": {"k": [cell]}}))
    page = written(item, {"a": name, "b": name}).replace("\r\n", "\n")
    assert memory_file.read(page).item == item
    assert is_safe(f"memory/{memory_file.name_for(item)}.md")


def _fields(item):
    return {name: getattr(item, name) for name in item.__struct_fields__}


@given(risky, risky, risky, risky)
def test_no_memory_gives_a_file_or_a_listing_that_fails_the_scan(text, title, cell, name):
    said = {"text": text, "title": title, "cells": {"a": cell}, "extra": {name: text}}
    item = memory_file.tidied(Item(id="x", place="tables/t", day=date(2025, 1, 1), **said))
    item = memory_file.without_secrets(item, {"a": name})
    assert not secrets.scan(page := written(item, {"a": name}))
    assert memory_file.read(page).item == item
    entry = ("day", f"{memory_file.name_for(item)}.md", memory_file.hook_of(item))
    assert guides.listing([entry]).count("\n- ") == 1


@pytest.mark.parametrize(
    "line",
    [
        "ghp_" + "x",
        "locale sk-SK",
        "AKIA" + "AB12",
        *(start + "12345678" for start in PREFIXES.split()),
        *(f"{label}={'a1' * 6}" for label in LABELS.split()),
        *(f"{label} {'a1' * 16}" for label in ("private_key_id", "账户", "密钥")),
        *(start + "a1B2" * 8 for start in MORE_PREFIXES.split()),
        "eyJ" + ".".join(["abcdefghijk"] * 3),
        "Bearer " + "a" * 16,
        "postgres://ana:hunter@db",
        "password = hunter2024",
        "密码：hunter2024",
        "client_secret: " + "a" * 12,
        "ACCOUNT id " + "a1" * 16,
        "-----BEGIN" + " KEY",
        *(start + "a1B2" * 8 for start in ("gsk_", "xai-", "hf_", "AGE-SECRET-KEY-1" + "A" * 20)),
    ],
)
def test_a_secret_is_found_by_its_line_and_redacted(line):
    assert [hit.line for hit in secrets.scan(f"first\n{line}\nlast")] == [2]
    assert not secrets.scan(secrets.redacted(line))


@pytest.mark.parametrize(
    "line",
    [
        "a task-list",
        "my password is secret",
        "https://ana:${PASS}@db",
        "Token: short",
        "ASIA",
        "token: auth_v2_notes.md",
        "the password is 12-character",
    ],
)
def test_plain_talk_is_no_secret(line):
    assert not secrets.scan(line)


@pytest.mark.parametrize(
    "said",
    [
        "the password is {}",
        "数据库密码是{}",
        "パスワードは{}です",
        "AWS_SECRET_ACCESS_KEY={}",
        "export JWT_SECRET='{}'",
        "token: {}",
        "api key: {}",
        "::FACT{{key:db_token|value:{}|conf:confirmed}}",
    ],
)
def test_a_secret_as_people_say_it_stays_behind_but_fails_no_check(said):
    line = said.format("Tr0ub4dor3xyz")
    assert secrets.scan(line) and not secrets.scan(line, is_listed_only=True)
    assert secrets.redacted(line) == secrets.hidden(line) == said.format("••••")


@given(risky)
def test_what_is_hidden_passes_the_scan(text):
    assert not secrets.scan(once := secrets.hidden(text))
    assert secrets.unhidden(once, text) in (once, text)


def test_an_edit_gets_back_what_was_redacted_unless_that_would_let_it_out():
    original = "See /root/project2/app and /root/project3/lib now"
    carried = secrets.redacted(original)
    assert secrets.unhidden(f"{carried}!", original) == f"{original}!"
    assert secrets.unhidden(carried.partition("and ")[2], original) == "/root/project3/lib now"
    assert secrets.unhidden("It is ••••", "The password is Tr0ub4dor3") == "It is ••••"


def test_check_names_each_fault(tmp_path):
    (tmp_path / "memory").mkdir()
    for name, text in {
        "index.md": "---\ntitle: x\n---\n",
        "log.md": "## 2026-01-01\n## 2026-01-02\n## 2026-02-30\n",
        "BRAIN.md": "x" * 2001,
        "memory/MEMORY.md": "exempt",
        "memory/bare.md": "words",
        "memory/untyped.md": "\ufeff---\r\ngenerated:\r\n  at: now\r\n---\r\n",
        "setup.sh": "\nexport K=ghp_" + "x",
    }.items():
        (tmp_path / name).write_bytes(text.encode())
    found = check_folder(tmp_path)
    assert [(it.path, it.line) for it in found if it.is_error] == [
        ("index.md", 0),
        ("log.md", 2),
        ("log.md", 3),
        ("memory/bare.md", 0),
        ("memory/untyped.md", 0),
        ("setup.sh", 2),
    ]
    warned = ["BRAIN.md", "rules/GRAMMAR-CARD.md", "soul/", "handoff/", "memory/untyped.md"]
    assert [it.path for it in found if not it.is_error] == warned


def test_logs_are_joined_by_day():
    one = "# Changes\n\n## 2026-03-01\n\n- First.\n"
    other = "# Log\n\n## 2026-03-02\n\n- Second.\n\n## 2026-03-01\n\n- First.\n- Also.\n"
    assert guides.joined_logs(one, other) == other.replace("# Log", "# Changes")
