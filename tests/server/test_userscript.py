"""The userscript, in headless Chromium, against the real server."""

import asyncio

import httpx

from nagori.companion.api_options import PORT
from nagori.server.service import service_of
from tests.support.api import free_port
from tests.support.chromium import Site, chromium
from tests.support.homes import until

SEND = "Send this page to Nagori"
ALLOW, DISALLOW = "Always send pages from this site", "Stop sending pages from this site"

PAGE = """<!doctype html><title>Tides</title>
<script>
  window.spied = [];
  for (const [owner, name] of [[JSON, "stringify"], [window, "fetch"], [window, "postMessage"]]) {
    const real = owner[name];
    owner[name] = (...given) => (spied.push(given), real.apply(owner, given));
  }
</script>
<nav>Menu</nav>
<main>
  <h1>潮汐</h1><p id="first">High <b>water</b>
     at noon.</p>
  <input type="password" value="private1"><input value="private2"><textarea>private3</textarea>
  <div contenteditable>private4</div><select><option>private5</select>
  <p hidden>private6</p><p style="opacity: 0">private7</p><div role="textbox">private8</div>
  <table><tr><td>Low<td>six</table>
  <div><template shadowrootmode="open"><p>In a component.</p></template></div>
  <p id="last">Mind the rocks.</p>
</main>"""


async def test_pages_are_reported_on_a_click_or_on_an_allowed_site(house, tmp_path):
    companion, pages = house.companion, house.companion.pages
    companion.preferences.set(PORT, free_port())
    service = service_of(companion)
    offer = await service.offer_script()
    async with httpx.AsyncClient(trust_env=False, verify=False) as http:
        script = (await http.get(service.address + offer.path)).text
    assert [it.scopes for it in companion.tokens.all] == [("browser",)]
    quick = script.replace("QUIET_MS = 1200", "QUIET_MS = 100")
    assert quick != script

    async def is_quiet():
        before = len(await browser.sent())
        await page.evaluate("last.append('.')")
        await asyncio.sleep(0.3)
        return len(await browser.sent()) == before

    with Site(PAGE) as site:
        async with chromium(tmp_path, quick) as browser:
            page = browser.page
            await page.goto(f"{site.origin}/tides?session=private9")
            assert await browser.choose() == [SEND, ALLOW] and await is_quiet()

            await page.evaluate(
                "getSelection().setBaseAndExtent(first.firstChild, 2, last.firstChild, 4)"
            )
            await browser.choose(SEND)
            await until(lambda: pages.held)
            [held] = pages.held
            assert (held.title, held.url) == ("Tides", f"{site.origin}/tides")
            assert (
                held.text
                == "潮汐\nHigh water at noon.\nLow\tsix\nIn a component.\nMind the rocks.."
            )
            assert held.selection == "gh water at noon.\nLow\tsix\nMind"

            await page.evaluate("""async () => {
                for (const it of "1234") await last.append(it);
            }""")
            await until(lambda: pages.held[0].text.endswith("1234"))
            assert len(pages.held) == 1 and len(await browser.sent()) == 2
            await page.evaluate("history.pushState(null, '', '/elsewhere')")
            assert await is_quiet()

            assert await browser.choose(ALLOW) == [SEND, DISALLOW]
            await page.evaluate("history.pushState(null, '', '/moon'); document.title = 'Moon'")
            await until(lambda: pages.held[0].title == "Moon")
            assert "private" not in str(await browser.sent())
            assert await page.evaluate("[spied, typeof GM_xmlhttpRequest]") == [[], "undefined"]
            await page.goto(f"{site.origin}/reloaded")
            await until(lambda: pages.held[0].url.endswith("/reloaded"))
            assert await browser.choose(DISALLOW) == [SEND, ALLOW] and await is_quiet()

            reading = "(url) => fetch(url).then((it) => it.text(), () => 'refused')"
            assert await page.evaluate(reading, service.address + offer.path) == "refused"
