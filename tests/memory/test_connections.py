from nagori.memory.connections import Connector
from nagori.memory.kept_messages import KeptMessages


async def kept_in(house, chat):
    scope, companion = chat.info.scope, house.companion
    shelf = await companion.library.shelf(scope.character)
    return await KeptMessages.of(scope, await companion.memories.of(scope), shelf)


async def test_a_link_takes_more_than_chance_and_the_speakers_are_no_nodes(house):
    chat = await house.start("Miranda")
    for text in ["Thanks, Mira, I met Ana in Porto."] * 3 + ["I saw Bo."] * 60:
        await house.companion.chats.say(chat, text)
    await house.companion.chats.say(chat, "I saw Bo and Ana.")
    connections = Connector().connect(await kept_in(house, chat), ())
    assert {it.label: it.mentions for it in connections.view().nodes} == {
        "Bo": 61,
        "Ana": 4,
        "Porto": 3,
        "Mira": 3,
    }
    connections = Connector().connect(await kept_in(house, chat), ["Miranda"])
    assert [it.label for it in connections.view("ana").nodes] == ["Ana", "Porto"]


async def test_a_graph_that_followed_every_change_equals_a_fresh_one(house):
    chat, connector = await house.start(), Connector()
    await house.say("I met Zed.", "Oh.", universe="elsewhere")
    for text in ("I met Ana in Porto.", "我和王老师去了杭州", "Porto has a lighthouse."):
        await house.say(text, "Tell Bo.", chat=chat)
        connector.connect(await kept_in(house, chat), ())
    await house.companion.facts.forget_message(chat, chat[-4])
    kept = await kept_in(house, chat)
    view = connector.connect(kept, ()).view()
    assert view == Connector().connect(kept, ()).view()
    assert {it.label for it in view.nodes} == {"Ana", "Porto", "lighthouse", "Bo"}
