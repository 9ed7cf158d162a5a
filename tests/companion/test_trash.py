import pytest
from msgspec.structs import replace

from nagori.domain.errors import NagoriError
from nagori.domain.handoffs import Boundary
from nagori.domain.people import Persona
from nagori.store.documents import Document
from nagori.workspace.projects import CommandRules
from tests.support.erasure import holders
from tests.support.homes import texts

ENTRIES = {"0": {"uid": 0, "content": "A dragon."}, "1": {"uid": 1, "content": "A moat."}}


async def listed(house):
    return {(it.kind, it.title): it for it in await house.companion.trash.listed()}


async def test_every_kind_of_deletion_comes_back_after_a_restart(house):
    it = house.companion
    chat, gone = await house.say("I keep bees.", "Lovely."), await house.say("Goodbye.")
    wren = await house.say("Hello.", name="Wren")
    book = await it.books.save(Document(name="Castle", data={"entries": ENTRIES}))
    await it.personas.save(sam := Persona("sam", "Sam"))
    await it.macros.save({"town": "Leeds"})
    await it.sources.save(
        house.source("spare", proxy="http://me:hunter22@127.0.0.1:1"), "sk-made-up"
    )
    await it.projects.keep_rules(CommandRules(deny=["rm"], allow={"/p": ["make"]}))
    await it.projects.boundaries.put(never := Boundary(never="force-push"))
    await it.mcp.add('{"mcpServers": {"clock": {"command": "clock-server"}}}')

    await house.chats.delete_message(chat, chat.tip)
    await it.delete_chat(gone, keep_memory=False)
    await it.delete_character(wren.character)
    await it.books.throw_away(book.id)
    await it.personas.throw_away(sam)
    await it.macros.save({})
    await it.sources.remove("spare")
    await it.projects.keep_rules(CommandRules())
    await it.projects.boundaries.remove([never.id])
    await it.mcp.remove("clock")
    await house.restart()
    assert holders(house.home, "hunter22") == holders(house.home, "sk-made-up") == []

    things, it = await listed(house), house.companion
    assert things.keys() == {
        *(("message", "Lovely."), ("chat", "Goodbye."), ("character", "Wren")),
        *(("worldbooks", "Castle"), ("personas", "Sam"), ("macro", "town"), ("source", "spare")),
        *(("rule", "rm"), ("rule", "make"), ("boundary", "force-push"), ("server", "clock")),
    }
    for thing in things.values():
        await thing.restore()
    assert not await listed(house) and not list(house.home.trash.iterdir())
    assert texts(await it.library.find(chat.id)) == ["I keep bees.", "Lovely."]
    assert [texts(await it.library.find(each.id))[0] for each in (gone, wren)] == [
        "Goodbye.",
        "Hello.",
    ]
    assert (it.books.all, it.personas.all, it.macros.all) == ([book], [sam], {"town": "Leeds"})
    assert it.sources.named("spare").url == house.model.url
    assert await it.projects.rules() == CommandRules(deny=["rm"], allow={"/p": ["make"]})
    assert await it.projects.boundaries.all() == [never]
    assert not it.mcp.all["clock"].is_approved


async def test_a_book_that_loses_an_entry_leaves_its_earlier_version(house):
    books = house.companion.books
    book = await books.save(Document(name="Castle", data={"entries": ENTRIES}))
    reworded = ENTRIES | {"1": {"uid": 1, "content": "A dry moat."}}
    book = await books.save(replace(book, data={"entries": reworded}))
    assert not await listed(house)
    shorter = await books.save(replace(book, data={"entries": {"0": ENTRIES["0"]}}))
    for wanted in (book, shorter):
        [thing] = (await listed(house)).values()
        assert thing.about == "an earlier version"
        await thing.restore()
        assert books.all == [wanted]


async def test_what_cannot_come_back_says_why_and_stays(house):
    chat = await house.say("Hello.")
    await house.companion.delete_chat(chat, keep_memory=False)
    await house.companion.delete_character(chat.character)
    await house.companion.macros.save({"town": "Leeds"})
    await house.companion.macros.save({})
    await house.companion.macros.save({"town": "York"})
    (house.home.trash / "stray.txt").write_text("Put here by hand.")
    things = await listed(house)
    for key, cause in ((("chat", "Hello."), "character first"), (("macro", "town"), "made again")):
        with pytest.raises(NagoriError, match=cause):
            await things[key].restore()
    assert (await listed(house)).keys() == things.keys()


@pytest.mark.parametrize("proxy", ["me:hunter22@127.0.0.1:1", "http://me:hunter22@127.0.0.1:1"])
async def test_a_deleted_source_leaves_its_password_behind(house, proxy):
    await house.companion.sources.save(house.source("spare", proxy=proxy))
    await house.companion.sources.remove("spare")
    await house.companion.flush()
    assert holders(house.home, "hunter22") == []
