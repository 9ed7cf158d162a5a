"""The routes for characters, chats and memories."""

from nagori.domain.audiences import person_audience
from nagori.domain.chat import ChatInfo, Scope, Swipes, now
from tests.support.homes import message
from tests.support.minding import edit, insert
from tests.support.scripted import Failure

MIRA = {"character": "Mira"}


async def test_a_character_is_made_changed_and_listed(api):
    made = await api.call("POST", "/characters", 201, {"name": "Ren", "personality": "Dry."})
    await api.call("PATCH", "/characters/ren", json={"description": "A baker."})
    card = await api.call("GET", f"/characters/{made['id']}")
    assert (card["name"], card["personality"], card["description"]) == ("Ren", "Dry.", "A baker.")
    assert await api.call("GET", "/characters", offset=1) == {
        "data": [made],
        "total": 2,
        "has_more": False,
    }
    await api.call("PATCH", "/characters/Ren", 400, {"nmae": "Typo"})
    await api.call("POST", "/characters", 400, {})
    await api.call("POST", "/characters", 400, {"name": "Two\nlines"})
    await api.call("POST", "/characters", 409, {"name": "mira "})
    await api.call("PATCH", "/characters/Ren", 409, {"name": "Mira"})
    await api.call("PATCH", "/characters/Ren", json={"name": "REN"})
    await api.call("GET", "/characters/nobody", 404)


async def test_a_chat_is_written_paged_summarised_and_deleted(api, house):
    path = f"/chats/{(await api.call('POST', '/chats', 201, **MIRA))['id']}"
    await api.call("POST", f"{path}/summarise", 400)
    house.model.script = [Failure(400, "No."), edit(insert(1, "Ana", "tall"))]
    await api.call("POST", f"{path}/messages", 502, {"text": "Meet Ana."})
    for text in ("Meet Ana.", "She keeps bees.", "And goats."):
        await api.call("POST", f"{path}/messages", json={"text": text})
    page = await api.call("GET", f"{path}/messages", offset=1, limit=2)
    assert [it["text"] for it in page["data"]] == ["Noted.", "She keeps bees."]
    assert (page["total"], page["has_more"]) == (6, True)
    await api.call("GET", f"{path}/messages", 400, limit=201)

    house.model.script = [Failure(400, "No.")]
    await api.call("POST", f"{path}/summarise", 502)
    house.model.default = summary = "The user spoke of Ana, who keeps bees."
    assert (await api.call("POST", f"{path}/summarise"))["summary"] == summary
    for text in ("More.", "And more."):
        await api.call("POST", f"{path}/messages", json={"text": text})
    house.model.default = summary = "The user spoke of Ana's bees and goats."
    assert (await api.call("POST", f"{path}/clean"))["summary"] == summary

    assert (await api.call("PATCH", path, json={"title": "Bees"}))["message_count"] == 10
    await api.call("POST", "/chats", 400, {"universe": "At sea"}, **MIRA)
    await api.call("POST", "/chats", 400, univers="At sea", **MIRA)
    assert [it["title"] for it in (await api.call("GET", "/chats", **MIRA))["data"]] == ["Bees"]
    await api.call("DELETE", path, 204, keep_memory=False)
    await api.call("GET", path, 404)
    assert (await api.call("GET", "/memories", **MIRA))["total"] == 0


async def test_other_peoples_chats_and_projects_are_not_served(api, house, tmp_path):
    mira = house.companion.characters.named("Mira").id
    scopes = {
        "theirs": Scope(mira, audience=person_audience("discord", "7")),
        "work": Scope(mira, project=str(tmp_path)),
    }
    for id, scope in scopes.items():
        info = ChatInfo(format=1, scope=scope, created=now())
        await house.chats.create(id, info, [Swipes((message(id, text=f"The {id} walrus."),))])
        await api.call("GET", f"/chats/{id}/messages", 404)
        await api.call("POST", f"/chats/{id}/messages", 404, {"text": "Hi"})
    assert (await api.call("GET", "/chats", **MIRA))["total"] == 0
    own = await house.say("My own walrus.")
    hits = (await api.call("GET", "/memories/search", query="walrus", **MIRA))["data"]
    assert {(it["chat"], it["memory"]) for it in hits} == {(own.id, None)}


async def test_a_fact_is_added_found_changed_and_forgotten(api, house):
    async def listed():
        return [
            (it["text"], it["pinned"])
            for it in (await api.call("GET", "/memories", kind="fact", **MIRA))["data"]
        ]

    await api.call("POST", "/memories", 201, {"text": "Sam keeps bees."}, **MIRA)
    await api.call("POST", "/memories", 201, {"text": "Sam keeps bees."}, **MIRA)
    await api.call("POST", "/memories", 400, {"text": "My password is hunter2x9!"}, **MIRA)
    await api.call("POST", "/memories/clean", **MIRA)
    [fact] = (await api.call("GET", "/memories", **MIRA))["data"]
    path = f"/memories/{fact['id']}"
    await api.call("PATCH", path, 204, {"text": "Sam keeps goats.", "pinned": True}, **MIRA)
    await api.call("PATCH", path, 204, {"category": "profile"}, **MIRA)
    assert (await api.call("GET", path, **MIRA))["category"] == "profile"
    await api.call("GET", "/memories", 400, kind="facts", **MIRA)
    assert await listed() == [("Sam keeps goats.", True)]
    assert "Sam keeps goats." in await house.prompt_for("What animals do I keep?")
    hit, *_more = (await api.call("GET", "/memories/search", query="goats", **MIRA))["data"]
    assert hit["memory"] == fact["id"] and "goats" in hit["why"]
    await api.call("DELETE", path, 204, **MIRA)
    await api.call("GET", path, 404, **MIRA)
    await api.call("GET", "/memories", 404, universe="nowhere", **MIRA)


async def test_summarising_draws_facts_from_what_was_said(api, house):
    await house.say("My sister Ana lives in Porto.")
    house.model.default = "[relation] The user's sister Ana lives in Porto."
    [added] = (await api.call("POST", "/memories/summarise", **MIRA))["added"]
    assert "Porto" in (await api.call("GET", f"/memories/{added}", **MIRA))["text"]
