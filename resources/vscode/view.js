// The side bar's page. Its markup is fixed; all words reach it as messages and stay text.
"use strict";

const vscode = require("vscode");

function labels() {
  return {
    empty: vscode.l10n.t("Ask about the code in front of you. Your companion answers from the same memory as in Nagori."),
    question: vscode.l10n.t("Ask Nagori…"),
    withFile: vscode.l10n.t("Send the open file"),
    send: vscode.l10n.t("Send"),
    stop: vscode.l10n.t("Stop"),
    waiting: vscode.l10n.t("Nagori is waiting for you"),
    show: vscode.l10n.t("Answer in Nagori"),
    closed: vscode.l10n.t("This folder is not open in Nagori, so no edits can be proposed."),
    folder: vscode.l10n.t("Open it in Nagori…"),
    denied: vscode.l10n.t("declined"),
    failed: vscode.l10n.t("failed"),
    stopped: vscode.l10n.t("stopped"),
  };
}

/** @implements {vscode.WebviewViewProvider} */
class View {
  /** @type {vscode.Webview | undefined} */
  #page;

  /** @param {vscode.Uri} root @param {(message: any) => unknown} hear */
  constructor(root, hear) {
    this.media = vscode.Uri.joinPath(root, "media");
    this.hear = hear;
  }

  /** @param {vscode.WebviewView} view */
  resolveWebviewView(view) {
    const page = (this.#page = view.webview);
    const address = (/** @type {string} */ name) => page.asWebviewUri(vscode.Uri.joinPath(this.media, name));
    view.onDidDispose(() => (this.#page = undefined));
    page.options = { enableScripts: true, localResourceRoots: [this.media] };
    page.onDidReceiveMessage(this.hear);
    page.html = `<!DOCTYPE html>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy"
        content="default-src 'none'; style-src ${page.cspSource}; script-src ${page.cspSource}">
      <link rel="stylesheet" href="${address("page.css")}">
      <main id="turns" role="log"></main>
      <div id="notice" role="status"></div>
      <footer>
        <textarea id="question" rows="3"></textarea>
        <label><input id="with-file" type="checkbox" checked><span id="with-file-label"></span></label>
        <button id="send"></button>
      </footer>
      <script src="${address("page.js")}"></script>`;
  }

  /** @param {import("./talk").Talk} talk */
  show({ turns, isBusy, closedFolder }) {
    this.#page?.postMessage({ labels: labels(), turns, isBusy, closedFolder });
  }
}

module.exports = { View };
