"""Headless Chromium, running a userscript on pages that the test serves.

No real manager is installed. A small extension stands in for one: it runs the script in the
extension's isolated world, gives it only the GM functions that its header asks for, and makes its
requests from the extension's own origin.
"""

import json
import re
import shutil
from contextlib import asynccontextmanager

import pytest

from tests.support.scripted import LoopbackServer, QuietHandler

FLAGS = (
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)

CONTENT = """
chrome.storage.local.get().then((values) => {
  const menu = new Map();
  let lastId = 0;
  const all = {
    GM_getValue: (key, otherwise) => values[key] ?? otherwise,
    GM_setValue: (key, value) => void chrome.storage.local.set({ [key]: (values[key] = value) }),
    GM_deleteValue: (key) => void (delete values[key], chrome.storage.local.remove(key)),
    GM_registerMenuCommand: (title, run) => (menu.set(++lastId, { title, run }), lastId),
    GM_unregisterMenuCommand: (id) => void menu.delete(id),
    GM_xmlhttpRequest: ({ method, url, headers, data, onload, onerror }) =>
      void chrome.runtime.sendMessage({ method, url, headers, data })
        .then((it) => (it.status ? onload(it) : onerror(it))),
  };
  ((GRANTS) => { SCRIPT })(...[GRANTED].map((name) => all[name]));
  chrome.runtime.onMessage.addListener((title, _sender, answer) => {
    [...menu.values()].find((it) => it.title === title)?.run();
    answer([...menu.values()].map((it) => it.title));
  });
});
"""

WORKER = """
self.sent = [];
chrome.runtime.onMessage.addListener(({ method, url, headers, data }, _sender, answer) => {
  sent.push(data);
  fetch(url, { method, headers, body: data })
    .then(({ status }) => answer({ status }), () => answer({ status: 0 }));
  return true;
});
self.choose = async (title) => {
  const [tab] = await chrome.tabs.query({ active: true, url: "http://127.0.0.1/*" });
  for (;;) {
    try {
      return await chrome.tabs.sendMessage(tab.id, title);
    } catch {
      await new Promise((done) => setTimeout(done, 20));
    }
  }
};
"""


class Site(LoopbackServer):
    """Answers every path with one page."""

    def __init__(self, html):
        super().__init__(_Handler)
        self.html = html


class _Handler(QuietHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(self.server.owner.html.encode())


class Browser:
    def __init__(self, page, worker):
        self.page, self._worker = page, worker

    async def choose(self, title=""):
        """Click a command in the manager's menu, and return the menu as it then is."""
        return await self._worker.evaluate("(title) => choose(title)", title)

    async def sent(self):
        return list(map(json.loads, await self._worker.evaluate("sent")))


def _write_extension(folder, script):
    grants = re.findall(r"^// @grant\s+(\S+)", script, re.MULTILINE)
    manifest = {
        "manifest_version": 3,
        "name": "Manager",
        "version": "1",
        "permissions": ["storage"],
        "host_permissions": ["http://127.0.0.1/*"],
        "background": {"service_worker": "worker.js"},
        "content_scripts": [
            {
                "matches": re.findall(r"^// @match\s+(\S+)", script, re.MULTILINE),
                "js": ["content.js"],
            }
        ],
    }
    content = CONTENT.replace("GRANTS", ", ".join(grants)).replace("[GRANTED]", json.dumps(grants))
    folder.mkdir()
    (folder / "manifest.json").write_text(json.dumps(manifest))
    (folder / "worker.js").write_text(WORKER)
    (folder / "content.js").write_text(content.replace("SCRIPT", f"\n{script}\n"), "utf-8")


@asynccontextmanager
async def chromium(folder, script):
    from playwright.async_api import async_playwright

    program = shutil.which("chromium") or pytest.skip("needs Chromium")
    _write_extension(extension := folder / "extension", script)
    async with async_playwright() as playwright:
        context = await playwright.chromium.launch_persistent_context(
            folder / "profile",
            executable_path=program,
            args=[*FLAGS, f"--load-extension={extension}"],
            ignore_default_args=["--disable-extensions"],
        )
        try:
            workers = context.service_workers or [await context.wait_for_event("serviceworker")]
            yield Browser(context.pages[0], workers[0])
        finally:
            await context.close()
