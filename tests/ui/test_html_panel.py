import asyncio
import json
import select
import socket
import subprocess
import sys

import msgspec
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from nagori.domain.scripts import Placement, RegexScript
from nagori.scripting.regex_scripts import run_scripts
from nagori.widgets.html_panel import HtmlPanel, split_html
from nagori.widgets.html_parts import MAX_PANELS
from nagori.widgets.layouts import STRETCH, column
from nagori.widgets.virtual_list import VirtualList

PAGE = "<!DOCTYPE html>\n<html><body><p>Hi</p></body></html>\n"
BOX = '<div class="a"><div>x</div></div>'
BRIDGE = {
    "variables": {
        "global": {"g": 1},
        "chat": {"mood": "</script>'\u2028好"},
        "message": {"stat_data": {"hp": [3, "health"]}, "delta_data": {"hp": "4->3"}},
    },
    "message_id": 7,
    "messages": [
        {"message_id": 7, "role": "assistant", "name": "Mira", "message": "Hello"},
        {"message_id": 8, "role": "user", "name": "Ann", "message": "Hi"},
    ],
    "user": "Ann",
    "char": "Mira",
}


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (f"a\n```html\n{PAGE}```\nb", [(False, "a"), (True, PAGE.strip()), (False, "b")]),
        (f"```\r\n{PAGE}```\r\n", [(True, PAGE.strip())]),
        (PAGE, [(True, PAGE.strip())]),
        (
            f"She said {BOX}\n{BOX} and left",
            [(False, "She said"), (True, BOX * 2), (False, "and left")],
        ),
        (f"{BOX}\nb\n<style>a{{}}</style>", [(True, f"<style>a{{}}</style>{BOX}"), (False, "b")]),
        ("<div><script>'</div>'</script></div>", [(True, "<div><script>'</div>'</script></div>")]),
        (f"<status>{BOX}</status>", [(False, "<status>"), (True, BOX), (False, "</status>")]),
        (
            "<details><summary>S</summary>*a*\nb</details>",
            [(True, "<details><summary>S</summary><p><em>a</em><br>\nb</p>\n</details>")],
        ),
    ],
)
def test_panels_are_parted_from_prose(text, parts):
    assert split_html(text) == parts


@pytest.mark.parametrize(
    "text",
    [
        f"```html\n{BOX}\n<style>a{{}}</style>\n```",
        f"```python\n{PAGE}```",
        f"```html\n{PAGE}",
        f"Write `{BOX}` there.",
        "Open a <div> and close it with </div>, or a <script> with </script>.",
        "<thinking>a < b</thinking> <b>c</b> </div> <3",
        '<div class="still arriving">',
        "<style>" * 20_000 + "<div>" * 20_000 + "</p>" * 2000,
    ],
    ids=lambda text: text[:20],
)
def test_samples_and_stray_tags_stay_markdown(text):
    assert split_html(text) == [(False, text)]


@given(
    st.lists(
        st.sampled_from([BOX, "<div>", "</div>", "\n", "\n```\n", "`", PAGE, "word"]), max_size=60
    )
)
def test_no_prose_is_lost_and_panels_are_few(pieces):
    parts = split_html("".join(pieces))
    assert sum(text.count("word") for _is_html, text in parts) == pieces.count("word")
    assert sum(is_html for is_html, _text in parts) <= MAX_PANELS


def test_many_panels_share_the_last():
    parts = split_html(f"{BOX}\n*so*\n" * 20)
    assert len(parts) == 2 * MAX_PANELS
    assert parts[-2][1].count("<em>so</em>") == 20 - MAX_PANELS


def test_parting_a_message_does_not_load_the_browser():
    code = (
        "import sys; from nagori.widgets.html_panel import split_html; split_html('<p>a</p>');"
        "sys.exit(any('WebEngine' in name for name in sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


async def until(is_so):
    async with asyncio.timeout(40):
        while not is_so():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


async def value_in(panel, code):
    answer = asyncio.get_running_loop().create_future()
    panel.view.page().runJavaScript(f"JSON.stringify({code})", 0, answer.set_result)
    return json.loads(await asyncio.wait_for(answer, 20) or "null")


def click(panel, x, y):
    QTest.mouseClick(panel.view.focusProxy(), Qt.MouseButton.LeftButton, pos=QPoint(x, y))


@pytest.fixture
async def show():
    window = QWidget()
    window.setStyleSheet("background: #102030")
    window.setLayout(column(STRETCH))
    window.resize(500, 700)
    window.show()

    async def shown(html, *, scripts=False, wait=True):
        panel = HtmlPanel()
        panel.show_html(html, scripts=scripts, bridge=BRIDGE)
        window.layout().insertWidget(0, panel)
        if wait:
            await until(lambda: panel.view)
            heights = []
            panel.view.measured.connect(heights.append)
            await until(lambda: heights and panel.height() == heights[-1])
        return panel

    shown.window = window
    yield shown
    window.deleteLater()
    await asyncio.sleep(0.05)


@pytest.fixture
def opened(monkeypatch):
    addresses = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda it: addresses.append(it.toString()))
    return addresses


async def test_a_panel_follows_its_content_over_the_windows_colour(show):
    handle = show.window.winId()
    panel = await show(
        "<body style='min-height:100vh'><details open><summary style='height:30px'></summary>"
        "<div style='height:200px;width:50px;background:#f00'></div></details></body>"
    )
    assert panel.height() == 230

    def colour(x):
        return show.window.grab().toImage().pixelColor(panel.pos() + QPoint(x, 200)).name()

    await until(lambda: colour(20) == "#ff0000")
    assert colour(300) == "#102030"
    click(panel, 100, 15)
    await until(lambda: panel.height() == 30)
    assert show.window.winId() == handle
    panel.show_html("<div style='height:77px'></div>", scripts=False, bridge={})
    await until(lambda: panel.height() == 77)


async def test_scripts_run_only_when_freed(show):
    html = "<p id=p>-</p><script>p.append('a')</script><img src=x onerror=\"p.append('b')\">"
    for scripts, expected in ((False, ["-", "undefined"]), (True, ["-ab", "function"])):
        panel = await show(html, scripts=scripts)
        await asyncio.sleep(0.2)
        assert await value_in(panel, "[p.textContent, typeof getVariables]") == expected


async def test_a_freed_panel_reads_variables_and_messages(show):
    panel = await show(
        """<html><body><ul id="list"></ul><p class="tab" data-n="2" style="display:none"></p>
        <script>
        $(errorCatched(async () => {
          await waitGlobalInitialized("Mvu");
          eventOn(Mvu.events.VARIABLE_UPDATE_ENDED, () => {});
          localStorage.setItem("tab", 1);
          const hp = _.get(getAllVariables(), "stat_data.hp[0]");
          $("#list").append($("<li>").text(hp), "<li>b</li>");
          $(document).on("click", ".tab", function () {
            $(this).addClass("on").css({width: 9, opacity: 1});
            $(this).html($(this).data("n") + 1).slideDown();
          });
          $(".tab").click();
        }));
        </script></body></html>""",
        scripts=True,
    )
    expected = {
        "list.innerHTML": "<li>3</li><li>b</li>",
        "[$('.on').text(), $('.on').attr('style')]": ["3", "width: 9px; opacity: 1;"],
        "getVariables().mood": BRIDGE["variables"]["chat"]["mood"],
        "getAllVariables().g": 1,
        "Mvu.getMvuData({type: 'message'}).display_data.hp": "4->3",
        "Mvu.getMvuVariable(Mvu.getMvuData(), 'hp')": 3,
        "getChatMessages(getCurrentMessageId())[0].data.stat_data.hp[0]": 3,
        "[getLastMessageId(), getChatMessages(-1)[0].message]": [8, "Hi"],
        "_.map(getChatMessages('0-{{lastMessageId}}', {role: 'user'}), 'name')": ["Ann"],
    }
    assert {code: await value_in(panel, code) for code in expected} == expected


def reaching_page(port, file):
    web = f"http://127.0.0.1:{port}/"
    attempts = [
        f"fetch('{web}')",
        f"navigator.sendBeacon('{web}')",
        f"new WebSocket('ws://127.0.0.1:{port}/')",
        f"new EventSource('{web}')",
        f"import('{web}')",
        f"new Worker(URL.createObjectURL(new Blob([`fetch('{web}')`])))",
        f"open('{web}')",
        f"fetch('{file}').then(() => got.push('file'))",
        "alert(1); confirm(1); prompt(1)",
        f"""window.peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:127.0.0.1:{port}'}},
          {{urls: 'turn:127.0.0.1:{port}?transport=tcp', username: 'a', credential: 'b'}}]}});
        peer.onicecandidate = event => event.candidate && got.push(event.candidate.candidate);
        peer.createDataChannel(''); peer.setLocalDescription()""",
        "setTimeout(() => document.forms[0].submit(), 300)",
        "setTimeout(() => document.links[0].click(), 500)",
        f"setTimeout(() => location = '{web}', 700)",
    ]
    scripts = "".join(f"<script>{attempt}</script>" for attempt in attempts)
    return f"""<script>got = []</script><p>Here</p><a href="{web}" download>a</a>
        <link rel="stylesheet" href="{web}"><link rel="preconnect" href="{web}">
        <link rel="prefetch" href="{web}"><meta http-equiv="refresh" content="1;url={web}">
        <style>@import "{web}"; @font-face {{ font-family: f; src: url({web}) }}
        p {{ font-family: f; background: url({web}) }}</style>
        <img src="{web}"><img id="local" src="{file}"><video src="{web}"></video>
        <iframe src="{web}"></iframe><object data="{web}"></object><form action="{web}"></form>
        <script src="{web}"></script>{scripts}"""


@pytest.mark.parametrize("scripts", [False, True])
async def test_a_panel_reaches_neither_the_network_nor_files(show, opened, tmp_path, scripts):
    picture = tmp_path / "private.png"
    show.window.grab().save(str(picture))
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(tcp.getsockname())
        panel = await show(reaching_page(tcp.getsockname()[1], picture.as_uri()), scripts=scripts)
        await asyncio.sleep(2.5)
        assert select.select([tcp, udp], [], [], 0)[0] == []
    state = "[window.got, window.peer?.localDescription.type, local.naturalWidth]"
    assert await value_in(panel, state) == ([[], "offer", 0] if scripts else [None, None, 0])
    assert opened == []


async def test_only_a_clicked_web_link_opens_in_the_browser(show, opened):
    links = ["mailto:a@localhost", "#top", "http://127.0.0.1/a"]
    panel = await show(
        "".join(
            f"<a href='{it}' target=_blank style='display:block;height:30px'>a</a>" for it in links
        )
    )
    await asyncio.sleep(0.3)
    for y in (15, 45, 75):
        click(panel, 50, y)
        await asyncio.sleep(0.2)
    await until(lambda: opened)
    assert opened == ["http://127.0.0.1/a"]


async def test_the_wheel_scrolls_the_list(show):
    panel = HtmlPanel()
    panel.show_html("<div style='height:3000px'></div>", scripts=False, bridge={})
    rows = type("Rows", (), {"count": lambda: 1, "key": lambda at: at, "make": lambda at: panel})
    column_ = VirtualList(rows)
    show.window.layout().insertWidget(0, column_, 1000)
    await until(lambda: panel.height() == 3000)
    before = panel.y()
    QTest.wheelEvent(show.window.windowHandle(), QPointF(200, 200), QPoint(0, 120))
    await until(lambda: panel.y() > before)


async def test_a_runaway_page_is_stopped_named_and_not_run_again(show, monkeypatch):
    calm = await show("<p id=p>calm</p>", scripts=True)
    monkeypatch.setattr("nagori.widgets.html_view.PATIENCE_PULSES", 5)
    html = "<title>Status &amp; map</title><script>while (true) console.log(1)</script>"
    panel = await show(html, scripts=True, wait=False)
    await until(lambda: panel.view and panel.view.page().renderProcessPid())
    process = psutil.Process(panel.view.page().renderProcessPid())
    await until(panel.notice.isVisible)
    assert "“Status & map” took too long" in panel.notice.text()
    await until(lambda: not process.is_running() or process.status() == psutil.STATUS_ZOMBIE)
    assert await value_in(calm, "p.textContent") == "calm"
    again = await show(html, scripts=True, wait=False)
    await until(lambda: again.view or again.notice.isVisible())
    assert again.view is None


async def test_a_page_that_is_too_large_says_so(show):
    panel = await show(f"<h1>Atlas</h1>{'好' * 300_000}", wait=False)
    await until(panel.notice.isVisible)
    assert panel.notice.text() == "The panel “Atlas” is too large to show."


async def test_a_real_cards_scene_is_drawn_by_its_script(show, samples):
    card = json.loads((samples / "community/cards/v3-star-rail-rpg.json").read_bytes())["data"]
    text = run_scripts(
        card["first_mes"],
        msgspec.convert(card["extensions"]["regex_scripts"], list[RegexScript]),
        placement=Placement.REPLY,
        view="display",
        expand=lambda text, escape=None: text,
        on_fault=pytest.fail,
    )
    parts = split_html(text)
    assert not any("<" in part for is_html, part in parts if not is_html)
    panel = await show(parts[0][1], scripts=True)
    assert (await value_in(panel, "document.body.innerText")).startswith("06:17 · Herta")
