"""The logs of approvals and of what was sent."""

import json

import pytest

from nagori.companion.logs import masked
from nagori.companion.options import MEMORY_SOURCE
from nagori.domain.audit import Approval, Sent, record
from nagori.domain.handoffs import Boundary
from nagori.domain.tools import Answer
from nagori.features.files.options import ACCEPT_EDITS
from nagori.store import audit
from nagori.workspace.projects import CommandRules
from tests.support.agent import YES, Agent, native
from tests.support.grants import approvals, logged_bytes, sent
from tests.support.homes import until
from tests.support.hub import folder, hub  # noqa: F401
from tests.support.scripted import Failure


def run(command):
    return native("run_command", command=command)


def write(path):
    return native("write_file", path=path, content="canary")


async def test_each_way_of_deciding_is_logged_with_its_judge(house, tmp_path):
    house.companion.sources.choose(house.source(context=64_000))
    agent = await Agent(house, tmp_path / "garden").open({"a.py": "x = 1\n"})
    companion, root = house.companion, str(agent.folder.root)
    rules = CommandRules(deny=["curl", "git push"], allow={root: ["ls", "echo"]})
    await companion.projects.keep_rules(rules)
    await companion.projects.boundaries.put(Boundary(never="visit the shrine", paths=("holy",)))
    agent.answers = [Answer(False, "canary"), Answer(True, always=True), Answer(True, "canary")]
    await agent.do(
        *(run("echo hi"), run("git push"), write("holy"), run("TOKEN=hunter2 true")),
        *(write("b"), write("c"), native("ask_user", question="canary?"), "Done."),
    )
    companion.preferences.set(ACCEPT_EDITS, True)
    await agent.do(write("d"), "Done.")
    companion.preferences.set(ACCEPT_EDITS, False)
    with companion.approvals.unattended(agent.chat.id, ["write"]):
        await agent.do(write("e"), run("true"), "Done.")
    agent.model.script, agent.answers = [write("f")], [None, YES]
    await house.replies.send(agent.chat, "Go.")
    await until(lambda: companion.approvals.waiting)
    await house.replies.stop(agent.chat.id)
    await house.restart()
    logged = await approvals(house.companion)
    assert (
        logged[2][1:] == ("denied", "boundary", "visit the shrine") and "holy" in logged.pop(2)[0]
    )
    assert logged == [
        ("$ echo hi", "allowed", "rule", "echo"),
        ("$ git push", "denied", "rule", "git push"),
        ("$ TOKEN=•••• true", "denied", "owner", ""),
        ("Create b?", "always", "owner", ""),
        ("Create c?", "allowed", "earlier", ""),
        ("Create d?", "allowed", "setting", "Accept edits without asking"),
        ("Create e?", "allowed", "script", ""),
        ("$ true", "denied", "nobody", ""),
        ("Create f?", "unanswered", "nobody", ""),
    ]
    assert b"canary" not in logged_bytes(house.home)


@pytest.mark.parametrize(
    "command",
    [
        "API_KEY=hunter2 make",
        "export OPENAI_API_KEY='hunter2 too'",
        '$env:GH_TOKEN = "hunter2"',
        "curl -u me:hunter2 https://example.org",
        'curl -H "Authorization: Basic hunter2" example.org',
        'curl -H "X-Api-Key: hunter2" example.org',
        """curl -d '{"password": "hunter2"}' example.org""",
        "curl example.org/?a=1&access_token=hunter2",
        "git clone https://me:hunter2@example.org/a.git",
        "mysql -u root -phunter2 shop",
        "docker login -u me -p hunter2",
        "deploy --client-secret hunter2 --verbose",
        "PGPASSWORD=hunter2 psql",
        "echo sk-hunter2Abcdefghijklmnop123",
    ],
)
def test_secrets_in_commands_are_masked(command):
    assert "hunter2" not in masked(command)


@pytest.mark.parametrize(
    "command", ["git push -u origin main", "mkdir -p keys/new", "pytest -k passes --author me"]
)
def test_plain_commands_stay_readable(command):
    assert masked(command) == command


async def test_every_request_is_logged_with_its_purpose_and_true_size(house):
    companion, model = house.companion, house.model
    await companion.sources.save(house.source("aide", "small"), "sk-canary")
    companion.preferences.set(MEMORY_SOURCE, "aide")
    model.script = [Failure(500, "canary"), "canary", "A title"]
    chat = await house.say("canary")
    await until(lambda: chat.info.title == "A title")
    await house.replies.impersonate(chat, lambda _text: None)
    await companion.sources.test(house.source())
    await companion.sources.models(house.source())
    entries = await sent(companion)
    assert [(it.purpose, it.model) for it in entries] == [
        *[("reply", "scripted")] * 2,
        ("title", "small"),
        ("impersonation", "scripted"),
        ("test", "scripted"),
        ("models", ""),
    ]
    assert {it.host for it in entries} == {model.origin.removeprefix("http://")}
    assert [it.size for it in entries[:-1]] == [int(it["Content-Length"]) for it in model.headers]
    assert b"canary" not in logged_bytes(house.home)


async def test_a_download_is_logged(house, hub):  # noqa: F811
    entry = hub.publish("ears", {"model.gguf": b"GGUF" * 100})
    await house.companion.hearing.fetch(entry)
    [it] = await sent(house.companion)
    assert (it.purpose, f"http://{it.host}", it.model, it.size) == (
        "download",
        hub.url,
        "Ears",
        400,
    )


async def test_the_log_is_bounded_outlives_damage_and_is_cleared(house, monkeypatch):
    monkeypatch.setattr(audit, "FILE_BYTES", 2000)
    companion, path = house.companion, house.home.root / "logs" / "sent.jsonl"
    for size in range(1, 201):
        record(Sent(purpose="reply", host="家\ud800", size=size))
    record(Approval(asked="x" * 9000, answer="denied", by="owner"))
    sizes = [it.size for it in await sent(companion)]
    assert 20 < len(sizes) < 50 and sizes == list(range(201 - len(sizes), 201))
    assert len(logged_bytes(house.home)) < 5000
    assert all(map(json.loads, logged_bytes(house.home).splitlines()))
    with path.open("ab") as file:
        file.write(b'\xff\n{"at":"20')
    record(Sent(purpose="reply", host="after"))
    assert [it.size for it in await sent(companion)][-2:] == [200, 0]
    await companion.audit.clear(Sent)
    assert await sent(companion) == [] and len(await approvals(companion)) == 1


async def test_a_log_that_cannot_be_written_costs_no_reply(house):
    (house.home.root / "logs" / "sent.jsonl").mkdir(parents=True)
    assert len(await house.say("Hello")) == 2
    assert await sent(house.companion) == [] and house.companion.audit.fault
