import pytest
from PIL import Image
from pptx import Presentation

from nagori.companion.erasing.wish import Wish
from nagori.companion.trash import Trash
from nagori.slides.studio import Studio
from nagori.store.backups.contents import listed
from nagori.store.home import Home
from tests.support.agent import NO, Agent, native
from tests.support.backups import restored, zipped
from tests.support.decks import ENGLISH, hills, opened, outline_of
from tests.support.erasure import erased, holders

TWO = ENGLISH[:2]


@pytest.fixture
async def agent(house, tmp_path):
    house.companion.sources.choose(house.source(context=32_000))
    made = await Agent(house, tmp_path / "project").open({"a.py": "x = 1\n"})
    await house.companion.modes.choose(made.chat, "work")
    return made


async def make(agent, slides):
    outline = native("outline_deck", **outline_of(slides))
    return await agent.do(outline, native("write_slides", slides=slides), "Done.")


async def test_nothing_is_written_without_an_approved_outline(agent):
    agent.answers = [NO]
    assert "There is no deck yet" in await make(agent, TWO)
    assert agent.reply.deck is None


async def test_sound_slides_are_kept_and_an_outline_keeps_those_that_it_names(agent):
    told = await make(agent, [*TWO, {"layout": "table", "title": "Empty"}])
    assert "Slide 3 was not written" in told and len(agent.reply.deck.written) == 2
    cover, bullets, _unwritten = agent.reply.deck.slides
    await agent.do(native("outline_deck", **outline_of(TWO[::-1])), "Turned.")
    assert agent.reply.deck.slides == (bullets, cover)


async def test_a_swipe_takes_a_change_back_for_the_model_too(agent):
    await make(agent, TWO)
    await agent.do(native("change_slide", number=2, title="Heat is all"), "Changed.")
    agent.model.script += ["I would leave it."]
    await agent.companion.replies.regenerate(agent.chat).result()
    assert "Three things decide" in await agent.do(native("read_slide", number=2), "Read.")


async def test_a_delegates_deck_is_the_chats_at_once(agent):
    await agent.do(
        native("delegate_task", target="slides", task="Two slides on tea."),
        native("outline_deck", **outline_of(TWO)),
        native("write_slides", slides=TWO),
        "They are written.",
        native("change_slide", number=2, title="Heat is all"),
        "Done.",
    )
    assert [it.title for it in agent.reply.deck.slides] == [TWO[0]["title"], "Heat is all"]


@pytest.mark.parametrize("name", ["../outside.png", "https://example.com/a.png", "a.py"])
async def test_a_picture_comes_only_from_the_chat_or_its_project(agent, tmp_path, name):
    hills(tmp_path / "outside.png")
    assert "Slide 1 was not written" in await make(agent, [{"title": "Hills", "image": name}])


async def test_a_deck_and_its_picture_are_backed_up_and_can_be_erased(agent, house):
    hills(agent.root / "hills.png")
    await make(agent, [{"title": "Hills", "image": "hills.png", "notes": "Quillwort grows here."}])
    file = agent.reply.deck.slides[0].picture.file
    assert Studio(house.home, agent.chat.character).picture(agent.reply.deck.slides[0].picture)
    assert any(it.endswith(file) for it in listed(house.home))
    await erased(house, Wish(words="quillwort"))
    assert not holders(house.home, "quillwort") and not list(house.home.root.rglob(file))


async def test_pictures_that_were_replaced_within_the_reply_are_erased_too(agent, house):
    for colour in ("red", "green", "blue"):
        Image.new("RGB", (8, 8), colour).save(agent.root / f"{colour}.png")
    slides = [{"number": 1, "title": "Quillwort", "image": f"{it}.png"} for it in ("red", "green")]
    await agent.do(
        native("outline_deck", **outline_of(slides[:1])),
        native("write_slides", slides=slides),
        native("change_slide", number=1, image="blue.png"),
        "Done.",
    )
    assert len(list(house.home.characters.glob("*/assets/*.png"))) == 3
    await erased(house, Wish(words="quillwort"))
    assert not list(house.home.characters.glob("*/assets/*.png"))


async def test_a_deck_comes_back_whole_from_the_trash_and_from_a_backup(agent, house, tmp_path):
    hills(agent.root / "hills.png")
    await make(agent, [{"title": "Hills", "image": "hills.png"}])
    deck, character = agent.reply.deck, agent.chat.character
    await house.companion.chats.delete_message(agent.chat, agent.reply.id)
    [deleted] = await Trash(house.companion).listed()
    await deleted.restore()
    assert "hills.png" in await agent.do(native("read_slide", number=1), "Read.")
    Presentation().save(tmp_path / "Firm.pptx")
    name = Studio(house.home, character).add_template(tmp_path / "Firm.pptx")
    (tmp_path / "other").mkdir()
    restored(other := Home(tmp_path / "other"), zipped(house.home))
    studio = Studio(other, character)
    [slide] = opened(studio.pptx(deck))
    assert slide.shapes[1].image.size == (1080, 680) and name in studio.templates()
