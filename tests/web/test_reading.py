import gzip
import json
from urllib.parse import parse_qs, urlsplit

import pytest

from nagori.domain.errors import NagoriError
from nagori.web import fetching
from nagori.web.guard import Guard, web_address
from nagori.web.reading import read
from nagori.web.searching import through_ddgs, through_searxng
from tests.support.web import Served, Site, Socks, article, redirect


def only(*servers, proxy="direct", resolve=lambda host: []):
    return Guard(lambda: servers, proxy, resolve)


async def page_of(site, served):
    site.pages["/it"] = served
    return await read(web_address(f"{site.origin}/it"), only(site.server))


async def test_a_page_gives_its_words_and_links_without_its_furniture(site):
    page = await page_of(site, redirect("/sencha"))
    assert (page.url, page.title) == (f"{site.origin}/sencha", "Brewing sencha")
    assert "70 degrees" in page.text and "rights reserved" not in page.text
    assert page.links[f"{site.origin}/gyokuro"] == "gyokuro"
    assert (await page_of(site, "<p>Open today.</p>")).text == "Open today."
    plain = Served("\ufeffa < b\r\n茶", "text/plain")
    assert (await page_of(site, plain)).text == "a < b\n茶"
    packed = Served(
        gzip.compress(b'{"a": 1}'), "application/json", 200, {"Content-Encoding": "gzip"}
    )
    assert (await page_of(site, packed)).text == '{"a": 1}'


@pytest.mark.parametrize(
    ("words", "label", "codec"),
    [
        ("朱镕基喜欢喝龙井茶，每天早上都要泡一杯。", "GB2312", "gbk"),
        ("①煎茶は七十度のお湯で一分ほど淹れます。", "Shift_JIS", "cp932"),
        ("凍頂烏龍茶產於南投縣鹿谷鄉，香氣濃郁。", "big5", "big5"),
    ],
)
async def test_older_charsets_are_read_from_the_header_or_the_page(site, words, label, codec):
    by_header = Served(article("茶", words).encode(codec), f"text/html; charset={label}")
    marked = article("茶", words, head=f'<meta charset="{label}">').encode(codec)
    for served in (by_header, Served(marked, "text/html")):
        page = await page_of(site, served)
        assert words in page.text and page.title == "茶"


async def test_a_wrong_label_does_not_garble_a_page(site):
    page = article("茶", "龙井")
    for served in (
        Served(page.encode("utf-8-sig"), "text/html; charset=iso-8859-1"),
        Served(page.encode("utf-16")),
        Served(article("茶", head='<meta charset="UTF-16">'), "text/html"),
    ):
        assert (await page_of(site, served)).title == "茶"


async def test_a_short_page_keeps_its_table_and_date_and_drops_its_menu(site):
    head = '<meta property="article:published_time" content="2019-03-04T10:00:00Z">'
    table = "<table><tr><th>茶<th>水温<tr><td>龙井<td>80</table></article>"
    html = article(
        "泡茶", "绿茶不耐高温，水烧开以后要先放凉一会儿，再沿着杯壁慢慢倒进去。", head=head
    )
    text = (await page_of(site, html.replace("</article>", table))).text
    assert text.startswith("Published: 2019-03-04") and "| 龙井 | 80 |" in text
    assert "About us" not in text
    untitled = "<svg><title>icon</title></svg><h1>Tea</h1><p>Open today.</p>"
    assert (await page_of(site, untitled)).title == "Tea"


async def test_a_page_that_forwards_is_followed_behind_the_guard(site):
    def forwarding(content):
        return article("Moved", head=f'<meta http-equiv="Refresh" content="{content}">')

    assert (await page_of(site, forwarding("0; URL='/sencha'"))).title == "Brewing sencha"
    for staying in ("300;url=/sencha", "1", "0;url=/it"):
        assert (await page_of(site, forwarding(staying))).title == "Moved"
    with Site() as other:
        with pytest.raises(NagoriError, match="is a private"):
            await page_of(site, forwarding(f"0;url={other.origin}/sencha"))
        assert not other.requests


async def test_what_cannot_be_read_is_refused_with_its_cause(site, monkeypatch):
    big = b"a" * (fetching.MOST_BYTES + 1)
    refusals = {
        "this is application/pdf": Served(b"%PDF", "application/pdf", stalls=True),
        "octet-stream": Served(b"\0\1", ""),
        "larger than 5 MB": Served(big, stalls=True),
        "larger than": Served(gzip.compress(big), headers={"Content-Encoding": "gzip"}),
        "could not be read": Served("plain", headers={"Content-Encoding": "gzip"}),
        "404 Not Found": redirect("/gone"),
        "redirects too many": redirect("/it"),
        "Only http and https": redirect("ftp://tea.test/"),
    }
    for cause, served in refusals.items():
        with pytest.raises(NagoriError, match=cause):
            await page_of(site, served)
    monkeypatch.setattr(fetching, "SECONDS", 0.1)
    with pytest.raises(NagoriError, match="too long"):
        await page_of(site, Served("<p>", stalls=True))


async def test_a_redirect_cannot_lead_to_a_server_that_is_not_allowed(site):
    with Site() as other:
        with pytest.raises(NagoriError, match=f"{other.server} is a private"):
            await page_of(site, redirect(f"{other.origin}/sencha"))
        assert not other.requests


async def test_the_connection_goes_to_the_address_that_was_checked(site):
    # Only this look-up knows the name, and it answers once.
    answers, named = [["127.0.0.1"]], site.server.replace("127.0.0.1", "tea.test")
    guard = only(named, resolve=lambda host: answers.pop())
    assert (await read(web_address(f"http://{named}/sencha"), guard)).title == "Brewing sencha"
    assert site.headers[0]["Host"] == named


async def test_a_proxy_is_given_the_name(site):
    url = web_address("http://tea.test/sencha")
    await read(url, only(proxy=site.origin))
    with Socks(site) as socks:
        await read(url, only(proxy=socks.url))
    assert (site.requests, socks.asked) == ([str(url), "/sencha"], ["tea.test"])


async def test_searxng_is_asked_as_its_api_says_and_its_refusals_are_explained(site):
    address = f"me:pw@{site.server}/search?q=old"
    hits = await through_searxng(address, "!!g 茶 & milk", "month", only())
    assert [it.title for it in hits] == ["Brewing sencha", "Gyokuro, the shaded tea"]
    asked = {"q": ["g 茶 & milk"], "format": ["json"], "time_range": ["month"]}
    assert parse_qs(urlsplit(site.requests[0]).query) == asked
    assert site.headers[0]["Authorization"] == "Basic bWU6cHc="
    silent = json.dumps({"results": [], "unresponsive_engines": [["brave", "CAPTCHA"]]})
    refusals = {
        r"search\.formats": Served(status=403),
        "does not give JSON": Served("<html>"),
        "limiting requests": Served(status=429),
        "brave: CAPTCHA": Served(silent),
    }
    for cause, site.pages["/search"] in refusals.items():
        with pytest.raises(NagoriError, match=cause):
            await through_searxng(site.origin, "tea", "", only())


async def test_ddgs_parses_a_mock_of_duckduckgo(site, monkeypatch):
    from ddgs.engines.duckduckgo import Duckduckgo

    monkeypatch.setattr(Duckduckgo, "search_url", f"{site.origin}/html/")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.delenv("DDGS_PROXY", raising=False)
    link = "//duckduckgo.com/l/?uddg=https%3A%2F%2Ftea.test%2Fsencha&rut=1"
    site.pages["/html/"] = f'<div class="body"><h2>Sencha</h2><a href="{link}">A tea</a></div>'
    [hit] = await through_ddgs("duckduckgo", "tea", "day", only())
    assert (hit.url, hit.title, hit.content) == ("https://tea.test/sencha", "Sencha", "A tea")
    assert "df=d" in site.requests[0]
    site.pages["/html/"] = Served(status=202)
    with pytest.raises(NagoriError, match="limiting requests"):
        await through_ddgs("duckduckgo", "tea", "", only())
