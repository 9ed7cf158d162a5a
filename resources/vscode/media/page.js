// Draws the chat. Nothing is ever parsed as markup.
"use strict";

// @ts-expect-error VS Code gives this to every webview.
const host = acquireVsCodeApi();
const part = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
const [turns, question, withFile, send] = ["turns", "question", "with-file", "send"].map(part);
const MARKS = /** @type {Record<string, string>} */ ({ running: "…", done: "✓" });
const FENCED = /^ {0,3}(`{3,})[^`\n]*\n([^]*?)(?:\n {0,3}\1`*[ \t]*$|$(?![^]))/gm;

let isBusy = false;
/** @type {string[]} */
let drawn = [];

/** @param {string} tag @param {string} kind @param {...(Node | string)} children */
function element(tag, kind, ...children) {
  const made = document.createElement(tag);
  made.className = kind;
  made.append(...children);
  return made;
}

/** @param {string} text */
function prose(text) {
  const pieces = text.trim().split(/`([^`\n]+)`/);
  return element("p", "", ...pieces.map((it, at) => (at % 2 ? element("code", "", it) : it)));
}

/** @param {string} text */
function withCode(text) {
  return text.split(FENCED).flatMap((it, at) => {
    if (at % 3 === 2) return [element("pre", "", it)];
    return at % 3 === 0 && it.trim() ? [prose(it)] : [];
  });
}

/** @param {import("../talk").Turn} turn @param {Record<string, string>} labels */
function drawTurn(turn, labels) {
  const line = (/** @type {string} */ kind, /** @type {string} */ text) => (text ? [element("p", kind, text)] : []);
  const files = turn.attached.map((name) => element("div", "muted", name));
  const tools = turn.tools.flatMap(({ title, outcome }) =>
    line("muted", outcome in MARKS ? `${MARKS[outcome]} ${title}` : `✕ ${title} · ${labels[outcome]}`),
  );
  const reply = [...line("speaker", turn.speaker), ...withCode(turn.text), ...tools];
  const asked = element("div", "asked", element("p", "", turn.question), ...files);
  return element("section", "", asked, ...reply, ...line("muted", turn.note), ...line("fault", turn.fault));
}

/** @param {string} type @param {string} title @param {...Node} words */
function notice(type, title, ...words) {
  const button = element("button", "", title);
  button.onclick = () => host.postMessage({ type });
  return element("div", type, ...words, button);
}

/** @param {{turns: import("../talk").Turn[], labels: Record<string, string>, isBusy: boolean, closedFolder: string}} state */
function draw({ labels, ...state }) {
  const isAtEnd = turns.scrollHeight - turns.scrollTop - turns.clientHeight < 40;
  const marks = state.turns.map((turn) => JSON.stringify(turn));
  // Turns that have not changed are left alone, so that text selected in them stays selected.
  const kept = (/** @type {number} */ at) => (marks[at] === drawn[at] ? turns.children[at] : undefined);
  const sections = state.turns.map((turn, at) => kept(at) ?? drawTurn(turn, labels));
  if (!sections.length) sections.push(element("p", "muted", labels.empty));
  for (const old of [...turns.children]) if (!sections.includes(old)) old.remove();
  sections.forEach((it, at) => it.isConnected || turns.insertBefore(it, turns.children[at] ?? null));
  drawn = marks;

  const waiting = state.turns.at(-1)?.waiting;
  const notices = [];
  if (waiting) {
    const words = [element("p", "speaker", labels.waiting), element("p", "", waiting)];
    notices.push(notice("show", labels.show, ...words));
  } else if (state.closedFolder && !state.isBusy) {
    notices.push(notice("folder", labels.folder, element("p", "muted", labels.closed)));
  }
  part("notice").replaceChildren(...notices);

  // What could not be sent is handed back, so that it need not be typed again.
  const last = state.turns.at(-1);
  if (isBusy && last?.fault && !last.speaker) question.value ||= last.question;
  isBusy = state.isBusy;
  send.textContent = isBusy ? labels.stop : labels.send;
  question.placeholder = question.ariaLabel = labels.question;
  part("with-file-label").textContent = labels.withFile;
  if (isAtEnd) turns.scrollTop = turns.scrollHeight;
}

function keep() {
  host.setState({ draft: question.value, withFile: withFile.checked });
}

function ask() {
  if (isBusy || !question.value.trim()) return;
  host.postMessage({ type: "ask", question: question.value, withFile: withFile.checked });
  question.value = "";
  keep();
}

question.value = host.getState()?.draft ?? "";
withFile.checked = host.getState()?.withFile ?? true;
question.oninput = withFile.onchange = keep;
question.onkeydown = (/** @type {KeyboardEvent} */ event) => {
  // While an input method composes, Enter only chooses its word.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  ask();
};
send.onclick = () => (isBusy ? host.postMessage({ type: "stop" }) : ask());
window.addEventListener("message", (event) => draw(event.data));
host.postMessage({ type: "ready" });
