"""A web view that can reach nothing. Importing this loads QtWebEngine, which takes a second."""

import json
import os
import re
import secrets
import sys
import time
from functools import cache
from importlib.resources import files

from PySide6.QtCore import SIGNAL, QChildEvent, QEvent, QObject, Qt, QTimer, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QWheelEvent
from PySide6.QtQuick import QQuickWindow, QSGRendererInterface
from PySide6.QtWebEngineCore import (
    QWebEnginePage,
    QWebEngineProfile,
    QWebEngineScript,
    QWebEngineSettings,
    QWebEngineUrlRequestInfo,
    QWebEngineUrlRequestInterceptor,
)
from PySide6.QtWebEngineWidgets import QWebEngineView
from PySide6.QtWidgets import QApplication, QWidget

from nagori.scripting.sandbox import javascript
from nagori.widgets.labels import tip
from nagori.widgets.theme import BODY, px, theme

PULSE_MILLISECONDS = 500
PATIENCE_PULSES = 12
"""Counted rather than timed, so that a stall of our own is not blamed on the page."""
CLICK_SECONDS = 2.0
MAX_ENCODED_BYTES = 2_000_000
"""The page travels as an address, and Chromium takes none longer."""
SCREEN_HEIGHT = 600
"""What `100vh` means. The real view follows its content, so the two would chase each other."""

_FLAGS = (
    "--disable-gpu",
    # WebRTC and preconnections pass by both the interceptor and the content policy.
    '--host-resolver-rules="MAP * ~NOTFOUND"',
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--js-flags=--max-old-space-size=256",
)
_POLICY = (
    "default-src 'none'; img-src data: blob:; font-src data:; media-src data: blob:; "
    "style-src 'unsafe-inline'; form-action 'none'; base-uri 'none'; script-src "
)
_FILLS_SCREEN = re.compile(r"min-height\s*:\s*100[dsl]?vh\b")
_SCREEN_UNITS = re.compile(r"(?<=[\s:(,])([0-9]{1,4}(?:\.[0-9]+)?)[dsl]?vh\b")
_OWN_WORLD = QWebEngineScript.ScriptWorldId.ApplicationWorld
_Attribute = QWebEngineSettings.WebAttribute


class _Gate(QWebEngineUrlRequestInterceptor):
    def interceptRequest(self, info: QWebEngineUrlRequestInfo) -> None:
        if info.requestUrl().scheme() not in ("data", "blob"):
            info.block(True)


@cache
def _profile() -> QWebEngineProfile:
    # Chromium refuses to start its sandbox as root.
    is_root = sys.platform == "linux" and os.geteuid() == 0
    flags = [os.environ.get("QTWEBENGINE_CHROMIUM_FLAGS", ""), *_FLAGS, "--no-sandbox" * is_root]
    os.environ["QTWEBENGINE_CHROMIUM_FLAGS"] = " ".join(flags).strip()
    # Drawn in software, a view is an ordinary widget: clipped, transparent and under toasts.
    # With a graphics card, Qt would hide the window and make it anew.
    QQuickWindow.setGraphicsApi(QSGRendererInterface.GraphicsApi.Software)
    profile = QWebEngineProfile.defaultProfile()
    # The engine tears itself down at this signal, which qasync sends each time its loop stops,
    # and crashes if the loop then runs again to finish. It also does so as the application ends.
    quitting = SIGNAL("aboutToQuit()")
    QObject.disconnect(QApplication.instance(), quitting, None, None)  # type: ignore[call-overload]
    profile.setUrlRequestInterceptor(_Gate(profile))
    settings = profile.settings()
    settings.setUnknownUrlSchemePolicy(
        QWebEngineSettings.UnknownUrlSchemePolicy.DisallowUnknownUrlSchemes
    )
    for attribute in (
        _Attribute.ErrorPageEnabled,
        _Attribute.JavascriptCanOpenWindows,
        _Attribute.LocalContentCanAccessFileUrls,
        _Attribute.LocalStorageEnabled,
        _Attribute.NavigateOnDropEnabled,
        _Attribute.PdfViewerEnabled,
        _Attribute.WebGLEnabled,
    ):
        settings.setAttribute(attribute, False)
    return profile


@cache
def _source(name: str) -> str:
    return files("nagori.widgets").joinpath(name).read_text(encoding="utf-8")


def _document(html: str, scripts: bool) -> str:
    """Our policy comes first. A parser folds a whole document's own tags into these."""
    allowed = "'unsafe-inline' 'unsafe-eval'" if scripts else "'none'"
    families = ", ".join(f'"{name}"' for name in QApplication.font().families())
    html = _FILLS_SCREEN.sub("min-height:0", html)
    html = _SCREEN_UNITS.sub(lambda found: f"{float(found[1]) * SCREEN_HEIGHT / 100:g}px", html)
    return f"""<!doctype html><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}{allowed}">
<style>
html, body {{ height: auto !important; min-height: 0 !important }}
html {{ overflow-y: hidden !important; scrollbar-color: {theme().muted} transparent }}
body {{ margin: 0; display: flow-root; color: {theme().text}; overflow-wrap: break-word;
  font: {px(BODY)}px/1.55 {families}, sans-serif }}
* {{ scrollbar-width: thin }}
a {{ color: {theme().accent} }}
img {{ max-width: 100% }}
summary {{ cursor: pointer }}
</style><body>{html}"""


class _Page(QWebEnginePage):
    """Loads once, goes nowhere and opens no dialog."""

    said = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(_profile(), parent)
        self._has_loaded = False

    def acceptNavigationRequest(self, *request: object) -> bool:
        is_first, self._has_loaded = not self._has_loaded, True
        return is_first

    def javaScriptConsoleMessage(self, level: object, message: str, *place: object) -> None:
        self.said.emit(message)

    def javaScriptAlert(self, *request: object) -> None:
        pass

    def javaScriptConfirm(self, *request: object) -> bool:
        return False

    def javaScriptPrompt(self, *request: object) -> tuple[bool, str]:
        return False, ""

    def chooseFiles(self, *request: object) -> list[str]:
        return []

    def inject(self, code: str, world: QWebEngineScript.ScriptWorldId) -> None:
        script = QWebEngineScript()
        script.setSourceCode(code)
        script.setWorldId(world)
        script.setInjectionPoint(QWebEngineScript.InjectionPoint.DocumentCreation)
        self.scripts().insert(script)


class ConfinedView(QWebEngineView):
    """Shows one page."""

    measured = Signal(int)
    hung = Signal()

    def __init__(self, parent: QWidget) -> None:
        _profile()
        super().__init__(parent)
        # The page shares a console with our own script, but cannot know this.
        self._token = secrets.token_hex(16)
        self._clicked_at = -CLICK_SECONDS
        self._silence = 0
        self._page = _Page(self)
        self._page.setBackgroundColor(Qt.GlobalColor.transparent)
        self._page.said.connect(self._heard)
        self._page.linkHovered.connect(self._hovered)
        self._page.renderProcessTerminated.connect(self.hung)
        self.setPage(self._page)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setAcceptDrops(False)
        self._pulse = QTimer(self, interval=PULSE_MILLISECONDS)
        self._pulse.timeout.connect(self._take_pulse)

    def show_page(self, html: str, bridge: str | None) -> bool:
        """False if it is too large. Its scripts run only with a `bridge`, which is JSON."""
        content = _document(html, scripts=bridge is not None).encode(errors="replace")
        if QUrl.toPercentEncoding(content.decode()).size() > MAX_ENCODED_BYTES:
            return False
        self._page.inject(f"({_source('html_watch.js')})('{self._token}')", _OWN_WORLD)
        if bridge is not None:
            helpers = javascript("lodash.js"), _source("html_query.js")
            code = (
                f"{''.join(helpers)}({_source('html_bridge.js')})(JSON.parse({json.dumps(bridge)}))"
            )
            self._page.inject(code, QWebEngineScript.ScriptWorldId.MainWorld)
        self._page.setContent(content, "text/html;charset=UTF-8")
        self._pulse.start()
        return True

    def _take_pulse(self) -> None:
        if self._page.renderProcessPid():
            self._silence += 1
            self._page.runJavaScript("globalThis.pulse?.()", _OWN_WORLD)
        if self._silence > PATIENCE_PULSES:
            self._pulse.stop()
            self.hung.emit()

    def _heard(self, message: str) -> None:
        match message.split(" ", 2):
            case [self._token, "pulse", _]:
                self._silence = 0
            case [self._token, "height", pixels]:
                self.measured.emit(int(pixels))
            case [self._token, "link", address]:
                self._open(QUrl(address))

    def _open(self, address: QUrl) -> None:
        was_clicked = time.monotonic() - self._clicked_at < CLICK_SECONDS
        self._clicked_at = -CLICK_SECONDS
        if was_clicked and address.scheme() in ("http", "https"):
            QDesktopServices.openUrl(address)

    def _hovered(self, address: str) -> None:
        self.setToolTip(tip(address[:300]) if address.startswith("http") else "")

    def childEvent(self, event: QChildEvent) -> None:
        # Input goes to a child that Chromium makes later.
        if event.added() and event.child().isWidgetType():
            event.child().installEventFilter(self)
        super().childEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.MouseButtonRelease, QEvent.Type.KeyPress):
            self._clicked_at = time.monotonic()
        if isinstance(event, QWheelEvent):
            # Qt passes an event that is filtered and ignored on to the parents.
            event.ignore()
            return True
        return False
