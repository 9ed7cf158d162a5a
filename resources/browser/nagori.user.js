// ==UserScript==
// @name         Nagori
// @namespace    nagori
// @version      1
// @description  Shows pages to Nagori on this computer: on your click, or on sites that you allow.
// @match        http://*/*
// @match        https://*/*
// @noframes
// @run-at       document-idle
// @inject-into  content
// @sandbox      DOM
// @connect      127.0.0.1
// @downloadURL  none
// @grant        GM_xmlhttpRequest
// @grant        GM_registerMenuCommand
// @grant        GM_unregisterMenuCommand
// @grant        GM_getValue
// @grant        GM_setValue
// @grant        GM_deleteValue
// ==/UserScript==

// `@inject-into` (Violentmonkey) and `@sandbox` (Tampermonkey) ask for a world apart from the
// page's scripts. The token goes only to GM_xmlhttpRequest, which the extension itself carries out.
(() => {
  "use strict";

  const { address, token, words } = /* settings */ {};
  const QUIET_MS = 1200;
  // A page that never rests is still reported this often.
  const LONGEST_WAIT_MS = 10000;
  const MOST = { title: 300, text: 20000, selection: 5000, url: 2000 };
  const UNREAD = `script, style, noscript, template, input, textarea, select, output,
    [role=textbox], [role=searchbox], [role=combobox], [role=spinbutton]`;
  const SITE = `site ${location.origin}`;

  let visit = null;
  let clickedAt = "";
  let commands = [];
  let timer = 0;
  let waitingSince = 0;

  const isAllowed = () => GM_getValue(SITE, false) === true;
  // A link within the page is the same page, but "#/inbox" is an app's way to name another.
  const place = () => location.href.replace(/#(?![/!]).*/, "");
  const isWanted = () => isAllowed() || clickedAt === place();

  function childrenOf(node) {
    const assigned = node.localName === "slot" ? node.assignedNodes() : [];
    return assigned.length ? assigned : (node.shadowRoot ?? node).childNodes;
  }

  function textOf(node, range) {
    if (range && !range.intersectsNode(node)) return "";
    const start = node === range?.startContainer ? range.startOffset : 0;
    return node.data.slice(start, node === range?.endContainer ? range.endOffset : undefined);
  }

  /** What a reader sees under `root`, or the part of that in `range`; never what was typed. */
  function read(root, most, range) {
    let text = "";
    const breakLine = () => {
      if (text && !text.endsWith("\n")) text += "\n";
    };
    function walk(element) {
      if (element.matches(UNREAD) || element.isContentEditable) return;
      if (range && !range.intersectsNode(element)) return;
      const style = getComputedStyle(element);
      if (style.display === "none" || style.opacity === "0") return;
      const isSeen = style.visibility === "visible" && style.fontSize !== "0px";
      const isCell = style.display === "table-cell";
      const isBlock = element.localName === "br" || !(isCell || /^(inline|contents|ruby)/.test(style.display));
      const isFolded = element.localName === "details" && !element.open;
      if (isBlock) breakLine();
      for (const child of range ? element.childNodes : childrenOf(element)) {
        if (text.length > most) break;
        if (isFolded && child.localName !== "summary") continue;
        if (child.nodeType === Node.ELEMENT_NODE) walk(child);
        if (child.nodeType !== Node.TEXT_NODE || !isSeen) continue;
        const said = textOf(child, range);
        if (/^(pre|break)/.test(style.whiteSpace)) text += said;
        else text += said.replace(/\s+/g, " ").replace(/^ /, /\S/.test(text.slice(-1)) ? " " : "");
      }
      if (isCell) text += "\t";
      if (isBlock) breakLine();
    }
    if (root) walk(root);
    return text.slice(0, most).replace(/[ \t]{1,200}\n/g, "\n").trim();
  }

  function readPage() {
    const main = document.querySelector("main, [role=main]");
    const selected = getSelection();
    const range = selected && !selected.isCollapsed && selected.getRangeAt(0);
    return {
      url: (location.origin + location.pathname).slice(0, MOST.url),
      title: document.title.slice(0, MOST.title),
      text: (!main?.closest(UNREAD) && read(main, MOST.text)) || read(document.body, MOST.text),
      selection: range ? read(document.body, MOST.selection, range) : "",
    };
  }

  function tell(text) {
    const host = document.createElement("div");
    const note = host.attachShadow({ mode: "closed" }).appendChild(document.createElement("div"));
    note.textContent = text;
    note.setAttribute("role", "status");
    note.style.cssText = `all: initial; position: fixed; right: 20px; bottom: 20px;
      z-index: 2147483647; max-width: 320px; padding: 12px 16px; border-radius: 10px;
      background: #26252b; color: #f2f0ec; font: 14px/1.4 system-ui, sans-serif;
      box-shadow: 0 4px 18px #0006; pointer-events: none`;
    document.documentElement.append(host);
    setTimeout(() => host.remove(), 4000);
  }

  function report(asked) {
    if (visit?.place !== place()) {
      visit = { place: place(), id: crypto.getRandomValues(new Uint32Array(3)).join("-"), sent: "" };
    }
    const current = visit;
    const page = readPage();
    const content = JSON.stringify(page);
    if (!asked && content === current.sent) return;
    current.sent = content;
    const fail = (text) => {
      current.sent = "";
      if (asked) tell(text);
    };
    GM_xmlhttpRequest({
      method: "POST",
      url: `${address}/v1/browser/pages`,
      headers: { "Content-Type": "application/json", Authorization: `Bearer ${token}` },
      data: JSON.stringify({ ...page, visit: current.id, asked }),
      anonymous: true,
      timeout: 10000,
      onload: ({ status }) => (status === 204 ? asked && tell(words.sent) : fail(words.refused)),
      onerror: () => fail(words.unreachable),
      ontimeout: () => fail(words.unreachable),
    });
  }

  function reportSoon() {
    waitingSince ||= Date.now();
    clearTimeout(timer);
    const wait = Math.min(QUIET_MS, waitingSince + LONGEST_WAIT_MS - Date.now());
    timer = setTimeout(() => {
      waitingSince = 0;
      if (!isWanted()) stopFollowing();
      else if (!document.hidden) report(false);
    }, wait);
  }

  // An app that changes its address changes its content too, so the observer sees both.
  const observer = new MutationObserver(reportSoon);

  function follow() {
    const changes = { childList: true, characterData: true, subtree: true };
    observer.observe(document.documentElement, { ...changes, attributeFilter: ["hidden", "open", "class"] });
    document.addEventListener("selectionchange", reportSoon);
  }

  function stopFollowing() {
    clickedAt = "";
    observer.disconnect();
    document.removeEventListener("selectionchange", reportSoon);
  }

  function send() {
    clickedAt = place();
    report(true);
    follow();
  }

  function offerCommands() {
    const allow = () => {
      GM_setValue(SITE, true);
      send();
      offerCommands();
    };
    const disallow = () => {
      GM_deleteValue(SITE);
      stopFollowing();
      tell(words.stopped);
      offerCommands();
    };
    commands.forEach((id) => GM_unregisterMenuCommand(id));
    commands = [
      GM_registerMenuCommand(words.send, send),
      isAllowed()
        ? GM_registerMenuCommand(words.disallow, disallow)
        : GM_registerMenuCommand(words.allow, allow),
    ];
  }

  /** Also on coming back to the tab, since the site may have been allowed in another. */
  function wake() {
    offerCommands();
    if (!isWanted()) return;
    if (visit) visit.sent = "";
    follow();
    reportSoon();
  }

  document.addEventListener("visibilitychange", () => document.hidden || wake());
  wake();
})();
