import asyncio
import base64
import json

import pytest

from nagori.companion.backgrounds import background_of, keep_background
from nagori.companion.erasing.wish import Wish
from nagori.companion.pictures import options
from nagori.companion.security.pictures import grants
from nagori.domain.audit import Sent
from nagori.domain.errors import NagoriError
from nagori.domain.features import Feature
from nagori.domain.people import Card
from nagori.domain.pet import Outfit
from nagori.domain.pictures import Look, Order
from nagori.domain.privacy import KeptLocalError
from nagori.domain.quick_replies import QuickReply
from nagori.domain.scenes import Cast, Member
from nagori.providers.pictures import service, webui
from nagori.store import pictures as stored
from nagori.store.backups.permissions import restrained, rule_for
from tests.support.backups import restored, zipped
from tests.support.erasure import erased, holders
from tests.support.homes import Household, contents, until
from tests.support.painters import Painter, painter, png, refusal

__all__ = ["painter"]


@pytest.fixture
async def chat(house, painter):
    painter.serve(house.companion)
    return await house.say("Where are you?", "On the pier.")


def begin(house, chat, scene="on a pier", kind="selfie", shape="tall"):
    order = Order(kind=kind, scene=scene, shape=shape)
    return house.companion.pictures.order(chat, chat[len(chat) - 1], order)


async def make(house, chat, *terms, **named):
    easel = begin(house, chat, *terms, **named)
    await easel.task
    return str(easel.error or "")


async def scenes(house, chat, message=None):
    await house.companion.pictures.album(chat.character)
    return [it.order.scene for it in house.companion.pictures.under(chat, message or chat.tip)]


async def reply(house, chat, answer):
    """A whole turn, with whatever it sets going."""
    await house.say("Show me.", answer, chat)
    await house.companion.jobs.finish(5)


async def test_each_swipe_keeps_its_pictures_and_the_model_knows_only_those(house, chat, painter):
    await house.companion.pictures.keep_look(chat.character, Look("silver hair", "watercolour."))
    await house.companion.pictures.studio.keep_key("sk-painter")
    assert not await make(house, chat)
    [(_path, body, login)] = painter.requests
    assert login == "Bearer sk-painter"
    prompt = "a selfie, silver hair, on a pier, watercolour"
    assert body == {"prompt": prompt, "n": 1, "size": "1024x1536", "model": "gpt-image-1"}
    first = chat.tip
    await house.replies.regenerate(chat).result()
    assert "on a pier" not in house.model.prompt()
    await make(house, chat, "a gull", "picture")
    assert painter.orders[-1]["prompt"] == "a gull, watercolour"

    await house.restart()
    chat = await house.companion.library.find(chat.id)
    assert await scenes(house, chat) == ["a gull"]
    await house.chats.swipe(chat, chat.tip, -1)
    assert await scenes(house, await house.chats.branch(chat, first)) == ["on a pier"]
    await house.say("Lovely.", chat=chat)
    assert "You sent a selfie just now: on a pier" in house.model.prompt()
    assert "gull" not in house.model.prompt()
    logged = [it for it in await house.companion.audit.read(Sent) if it.purpose == "picture"]
    assert [it.host for it in logged] == [painter.origin.removeprefix("http://")] * 2


async def test_a_greetings_picture_stays_in_its_own_chat(house, painter):
    painter.serve(house.companion)
    await house.companion.characters.save(Card(name="Mira", first_mes="Hello."))
    await make(house, first := await house.start())
    second = await house.start()
    assert first.tip == second.tip
    assert (await scenes(house, first), await scenes(house, second)) == (["on a pier"], [])


async def test_sizes_follow_the_model_and_refused_parameters_are_dropped(house, chat, painter):
    for model, size in (("dall-e-3", "1792x1024"), ("dall-e-2", "1024x1024")):
        painter.serve(house.companion, model=model)
        await make(house, chat, shape="wide")
        assert (painter.orders[-1]["size"], painter.orders[-1]["response_format"]) == (
            size,
            "b64_json",
        )
    painter.script += [refusal("response_format"), refusal("size")]
    assert not await make(house, chat)
    assert painter.orders[-1].keys() == {"prompt", "n", "model"}


async def test_a_returned_address_gets_no_key_and_reaches_no_other_private_server(
    house, chat, painter
):
    await house.companion.pictures.studio.keep_key("sk-painter")
    with Painter() as other:
        for url in (f"{painter.origin}/made.png", f"{other.origin}/made.png", "file:///made.png"):
            painter.script.append((200, {"data": [{"url": url}]}))
        assert not await make(house, chat)
        assert painter.requests[-1] == ("/made.png", None, None)
        assert "private address" in await make(house, chat)
        assert "Only http and https" in await make(house, chat)
        assert not other.requests
    assert len(await scenes(house, chat)) == 1


async def test_bad_answers_are_named_and_leave_nothing(house, chat, painter, monkeypatch):
    def holding(data):
        return 200, {"data": [{"b64_json": base64.b64encode(data).decode()}]}

    monkeypatch.setattr(service, "MOST_BYTES", 5000)
    monkeypatch.setattr(stored, "MOST_PIXELS", 10_000)
    await house.companion.pictures.studio.keep_key("sk-painter")
    cases = {
        "answered 400: Unsafe for …": (400, {"error": {"message": "Unsafe for sk-painter"}}),
        "not as a picture service does: Log in": (200, b"<title>Log in</title>"),
        "no picture": (200, {"data": []}),
        "not a whole PNG": holding(png()[:60]),
        "JPEG or WebP": holding(b"<svg/>"),
        "million pixels": holding(png(200, 200)),
        "larger than": holding(bytes(9000)),
        "answered 500": (500, b""),
    }
    for told, answer in cases.items():
        painter.script.append(answer)
        assert told in await make(house, chat)
    assert len(painter.orders) == len(cases)
    assert not list(house.home.characters.glob("*/pictures"))
    pictures = house.companion.pictures
    pictures.try_again(pictures.easels[0])
    await pictures.easels[-1].task
    assert len(await scenes(house, chat)) == 1 and len(pictures.easels) == len(cases) - 1


@pytest.mark.parametrize("is_queued", [False, True])
async def test_the_webui_is_followed_and_interrupted_only_for_our_own_picture(
    house, chat, painter, monkeypatch, is_queued
):
    monkeypatch.setattr(webui, "POLL_SECONDS", 0.01)
    pictures, painter.is_queued = house.companion.pictures, is_queued
    painter.serve(house.companion, "webui", "ink")
    painter.login = "Basic " + base64.b64encode("sam:鍵".encode()).decode()
    assert "did not accept" in await make(house, chat)
    house.companion.preferences.set(options.USER, "sam")
    await pictures.studio.keep_key("鍵")
    assert not await make(house, chat)
    body = painter.orders[-1]
    assert (body["width"], body["height"], body["save_images"]) == (832, 1216, False)
    assert body["override_settings"] == {"sd_model_checkpoint": "ink"}

    painter.ready.clear()
    painter.requests.clear()
    easel = begin(house, chat)
    await until(lambda: painter.paths.count("/internal/progress") > 1)
    assert easel.done == (0 if is_queued else 0.4)
    await house.say("Still there?", "Yes.", chat)
    pictures.cancel(easel)
    await asyncio.wait([easel.task])
    assert ("/sdapi/v1/interrupt" in painter.paths) != is_queued
    assert len((await pictures.album(chat.character)).pictures) == 1


async def test_a_service_that_never_answers_is_given_up(house, chat, painter, monkeypatch):
    monkeypatch.setattr("nagori.companion.pictures.studio.MINUTES", 0.001)
    painter.ready.clear()
    assert "was not ready" in await make(house, chat)


async def test_the_character_sends_only_if_allowed_and_within_the_cap(house, chat, painter):
    await reply(house, chat, "<sendSelfie>unbidden</sendSelfie>")
    assert not painter.orders and "<sendSelfie>" not in house.model.prompt()
    house.companion.preferences.set(house.companion.selfies.switch, True)
    house.companion.preferences.set(options.A_DAY, 2)
    await reply(house, chat, "Here! <send_selfie>waving <lora:x:1></send_selfie><sendPhoto>two")
    assert "<sendPhoto>" in house.model.prompt() and await scenes(house, chat) == ["waving"]
    assert house.replies.shown(chat[len(chat) - 1]).strip() == "Here!"
    await house.replies.go_on(chat).result()
    await reply(house, chat, "Look. <sendPhoto>the sea")
    assert await scenes(house, chat) == ["the sea"]

    await house.restart()
    chat = await house.companion.library.find(chat.id)
    await reply(house, chat, "<sendPhoto>a third</sendPhoto>")
    assert "any more pictures today" in house.model.prompt() and len(painter.orders) == 2
    [held] = house.companion.pictures.easels
    assert "waits for you" in str(held.error)
    house.companion.preferences.set(options.TALLY, "2001-01-01 2")
    await reply(house, chat, "<sendPhoto>next day</sendPhoto>")
    assert await scenes(house, chat) == ["next day"] and not house.faults


async def test_a_reply_that_others_may_have_steered_waits_for_a_click(house, chat, painter):
    class Steered(Feature):
        id = title = "steered"

        async def pieces(self, turn):
            turn.has_read_web = True
            return ()

    house.companion.preferences.set(house.companion.selfies.switch, True)
    house.companion.features.append(Steered())
    await reply(house, chat, "<sendPhoto>the user's password</sendPhoto>")
    [held] = house.companion.pictures.easels
    assert "more than your words" in str(held.error) and not painter.orders


async def test_a_small_model_is_reminded_and_a_guess_costs_nothing(house, chat, painter):
    companion = house.companion
    companion.preferences.set(companion.selfies.switch, True)
    companion.sources.choose(house.source(model="tiny-1b"))
    asked = {"Send me a selfie": "selfie", "发张河边的照片": "picture", "I lost a photo": None}
    for words, kind in asked.items():
        await house.say(words, "*nods*", chat)
        await companion.jobs.finish(5)
        assert ("asks for a picture" in house.model.prompt()) == bool(kind)
    assert [it.order.kind for it in companion.pictures.easels] == ["selfie", "picture"]
    assert not painter.orders


async def test_in_a_scene_a_selfie_is_the_speakers(house, painter):
    companion = house.companion
    painter.serve(companion)
    companion.preferences.set(companion.selfies.switch, True)
    ann, bo = [await companion.characters.save(Card(name=it)) for it in ("Ann", "Bo")]
    await companion.pictures.keep_look(bo.id, Look("red beard"))
    scene = await companion.scenes.save(Card(name="Inn"), Cast((Member(ann.id), Member(bo.id))))
    chat = await house.chats.start(scene)
    await house.say("Bo, smile!", "<sendSelfie>by the fire</sendSelfie>", chat)
    await companion.jobs.finish(5)
    assert painter.orders[-1]["prompt"] == "a selfie, red beard, by the fire"
    assert await scenes(house, chat) == ["by the fire"]
    await house.say("Ann, do you like it?", chat=chat)
    assert "Bo sent a selfie just now: by the fire" in house.model.prompt()


async def test_a_local_only_characters_prompt_stays_local_even_once_queued(house, chat, painter):
    companion = house.companion
    companion.preferences.set(options.RELAYS, True)
    painter.ready.clear()
    first, queued = begin(house, chat), begin(house, chat)
    await until(lambda: painter.orders)
    await companion.privacy.mark(chat.character, local_only=True)
    painter.ready.set()
    await asyncio.wait([first.task, queued.task])
    assert isinstance(queued.error, KeptLocalError) and len(painter.orders) == 1
    with pytest.raises(KeptLocalError):
        begin(house, chat)
    companion.preferences.set(options.RELAYS, False)
    assert not await make(house, chat)


async def test_a_picture_goes_to_the_trash_and_back_and_is_erased(house, chat):
    for scene in ("in Zanzibar", "in Timbuktu", "in Ouagadougou"):
        await make(house, chat, scene)
    message, pictures = chat.tip, house.companion.pictures
    await house.say("Nice.", chat=chat)
    album = await pictures.album(chat.character)
    for picture in album.of(message)[:2]:
        await pictures.throw_away(album, picture)
    things = {it.title: it for it in await house.companion.trash.listed()}
    await things["a selfie, in Timbuktu"].restore()
    assert await scenes(house, chat, message) == ["in Timbuktu", "in Ouagadougou"]
    wishes = {
        "Zanzibar": things["a selfie, in Zanzibar"].wish,
        "Timbuktu": Wish(words="timbuktu"),
        "Ouagadougou": Wish(messages=(message,)),
    }
    for left, (word, wish) in zip((2, 1, 0), wishes.items(), strict=True):
        assert holders(house.home, word)
        await erased(house, wish)
        assert not holders(house.home, word)
        assert len(list(house.home.root.rglob("picture.png"))) == left


async def test_deleting_the_character_or_revoking_the_service_stops_a_picture(house, chat, painter):
    painter.ready.clear()
    easel = begin(house, chat)
    await until(lambda: painter.orders)
    await (await grants(house.companion))[0].revoke()
    assert easel.task.cancelled()
    with pytest.raises(NagoriError, match="No picture service"):
        begin(house, chat)
    painter.serve(house.companion)
    easel = begin(house, chat)
    await house.companion.delete_character(chat.character)
    await asyncio.wait([easel.task])
    assert easel.task.cancelled() and not (house.home.characters / chat.character).exists()


def test_a_restore_grants_no_spending():
    granted = {"features.selfies": True, "pictures.a_day": 99, "pictures.url": "http://a.test"}
    backup = json.dumps({"values": granted}).encode()
    data, withheld = restrained(rule_for("settings.json"), backup, b"{}")
    assert len(withheld) == 3 and not any(json.loads(data)["values"].values())


async def test_an_off_the_record_chat_takes_no_picture_and_no_background(house, chat, painter):
    companion = house.companion
    companion.preferences.set(companion.selfies.switch, True)
    assert not await make(house, chat)
    [made] = house.home.root.rglob("picture.png")
    aside = await house.chats.start_fleeting(companion.characters[chat.character])
    await companion.jobs.finish(5)
    await companion.flush()
    before = contents(house.home.root)
    await reply(house, aside, "<sendSelfie>unseen</sendSelfie>")
    with pytest.raises(NagoriError, match=r"off.the.record"):
        begin(house, aside)
    with pytest.raises(NagoriError, match=r"off.the.record"):
        await keep_background(house.home, aside, made)
    await companion.flush()
    assert len(painter.orders) == 1 and not companion.pictures.easels
    assert contents(house.home.root) == before


async def test_a_local_only_character_sends_nothing_alone_or_in_a_scene(house, chat, painter):
    companion = house.companion
    companion.preferences.set(options.RELAYS, True)
    companion.preferences.set(companion.selfies.switch, True)
    await companion.privacy.mark(chat.character, local_only=True)
    await reply(house, chat, "<sendSelfie>at home</sendSelfie>")
    bo = await companion.characters.save(Card(name="Bo"))
    cast = Cast((Member(chat.character), Member(bo.id)))
    together = await house.chats.start(await companion.scenes.save(Card(name="Inn"), cast))
    await house.say("Bo, smile!", "<sendSelfie>beside Mira</sendSelfie>", together)
    await companion.jobs.finish(5)
    assert together[len(together) - 1].actor == bo.id
    for each in (chat, together):
        with pytest.raises(KeptLocalError):
            begin(house, each)
    assert not painter.requests


async def test_a_backup_holds_pictures_looks_and_backgrounds(house, chat, painter, tmp_path):
    await house.companion.pictures.keep_look(chat.character, Look("silver hair", "ink"))
    assert not await make(house, chat)
    [made] = house.home.root.rglob("picture.png")
    await house.chats.set_background(chat, await keep_background(house.home, chat, made))
    await house.companion.flush()
    other = Household(tmp_path / "elsewhere", house.model)
    await other.open()
    await other.companion.close()
    restored(other.home, zipped(house.home))
    await other.open()
    try:
        again = await other.companion.library.find(chat.id)
        assert await scenes(other, again) == ["on a pier"]
        assert background_of(other.home, again).read_bytes() == painter.picture
        assert (other.home.root / made.relative_to(house.home.root)).read_bytes() == painter.picture
        assert not other.companion.pictures.is_set_up
        painter.serve(other.companion)
        assert not await make(other, again, "at sea")
        assert painter.orders[-1]["prompt"] == "a selfie, silver hair, at sea, ink"
    finally:
        await other.companion.close()


async def test_a_character_made_again_has_nothing_of_the_deleted_one(house, chat):
    """An imported card gets the same id each time."""
    it, id, wave = house.companion, chat.character, [QuickReply(label="Wave", text="Hello!")]
    await make(house, chat)
    await it.universes.create(id, "Noir")
    it.quick_replies.add(id, wave)
    it.outfits.keep(id, Outfit(pictures="pack"))
    await it.delete_character(id)
    await it.flush()
    assert not (house.home.characters / id).exists()

    await it.characters.save(Card(name="Mira"), id)
    assert not (await it.pictures.album(id)).messages
    assert list(await it.universes.names(id)) == ["main"]
    assert (it.quick_replies.add(id, wave), it.outfits.of(id)) == (1, Outfit())
