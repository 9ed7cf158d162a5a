from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QLineEdit

from nagori.web import options
from tests.support.agent import native
from tests.support.driver import until
from tests.support.web import site

__all__ = ["site"]


async def test_the_web_is_set_up_agreed_to_and_cited_in_the_window(app, model, site, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toString()))
    await app.click("Menu")
    await app.menu("The web…")
    await app.sees("Searches would go to DuckDuckGo")
    await app.click("Use the web in chat mode too", app.dialog)
    app.companion.preferences.set(options.ENGINE, options.SEARXNG)
    await app.sees("SearXNG address")
    app.named("SearXNG address", QLineEdit).setText(site.origin)
    for typed in ("127.1", site.server):
        app.named("Host and port", QLineEdit).setText(typed)
        await app.click("Add")
        await app.sees(typed)
    assert app.companion.web.allowed == [site.server]
    await app.click("Close", app.dialog)

    model.script += [native("web_search", query="tea"), "At 70 degrees [1], or so [8]."]
    await app.send("How hot for sencha?")
    await app.sees(f"Searches go to SearXNG ({site.server})")
    assert not site.requests
    await until(app.named("Allow").isEnabled)
    await app.click("Allow")
    await app.sees("search result only")
    await app.click("[1] Brewing sencha")
    assert opened == [f"{site.origin}/sencha"] and "Gyokuro" not in app.seen()

    site.open_to(app.companion)
    model.script += [native("web_read", url=f"{site.origin}/gyokuro"), "It is shaded."]
    await app.send("And gyokuro?")
    await app.sees("Pages read")


async def test_the_dialog_tests_the_search_and_clears_the_browser(app, site):
    site.open_to(app.companion)
    (profile := app.companion.web.profile).mkdir()
    (profile / "Cookies").write_text("signed in")
    await app.click("Menu")
    await app.menu("The web…")
    await app.click("Test", app.dialog)
    await app.sees("The search gave 2 results.")
    await app.click("Clear its data…")
    await app.sees("out of every site")
    await app.click("Delete")
    await until(lambda: not profile.exists())
