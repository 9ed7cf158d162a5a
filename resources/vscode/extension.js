"use strict";

const vscode = require("vscode");
const api = require("./api");
const context = require("./context");
const { Diffs, SCHEME } = require("./diffs");
const { Talk } = require("./talk");
const { View } = require("./view");

const TOKEN = "token";

/** @param {vscode.ExtensionContext} extension */
function activate({ secrets, subscriptions, extensionUri }) {
  const diffs = new Diffs();
  const view = new View(extensionUri, (message) => told(() => hear(message)));
  const talk = new Talk(diffs, redraw);
  const status = vscode.window.createStatusBarItem();
  status.text = `$(bell-dot) ${vscode.l10n.t("Nagori is waiting for you")}`;
  status.backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
  status.command = "nagori.showChat";

  function redraw() {
    view.show(talk);
    if (talk.turns.at(-1)?.waiting) status.show();
    else status.hide();
  }

  /** A token is kept only once Nagori has accepted it. */
  async function connect() {
    const pasted = await vscode.window.showInputBox({
      prompt: vscode.l10n.t("Paste the token that Nagori makes under “Other AI tools…”."),
      password: true,
      ignoreFocusOut: true,
    });
    const token = pasted?.trim();
    if (!token) return undefined;
    if (!/^[!-~]+$/.test(token)) throw new api.Refusal(vscode.l10n.t("That is not a token."));
    await api.call(token, "");
    await secrets.store(TOKEN, token);
    vscode.window.showInformationMessage(vscode.l10n.t("Connected to Nagori."));
    return token;
  }

  /** @param {(token: string) => Promise<unknown>} work */
  async function withToken(work) {
    const token = (await secrets.get(TOKEN)) ?? (await connect());
    if (token) await work(token);
  }

  /** @param {string} question @param {object} [file] */
  function send(question, file) {
    return withToken(async (token) => {
      if (talk.isBusy) throw new api.Refusal(vscode.l10n.t("Nagori is still replying."));
      await talk.ask(token, question, file);
    });
  }

  async function ask() {
    const file = context.openFile();
    const question = await vscode.window.showInputBox({ prompt: vscode.l10n.t("Ask Nagori…") });
    if (!question?.trim()) return;
    await vscode.commands.executeCommand("nagori.chat.focus");
    await send(question, file);
  }

  function showChat() {
    return withToken((token) => api.call(token, `/chats/${encodeURIComponent(talk.chat)}/show`, {}));
  }

  async function requestFolder() {
    await withToken((token) => api.call(token, "/folders", { folder: talk.closedFolder }));
    talk.closedFolder = "";
    redraw();
    vscode.window.showInformationMessage(vscode.l10n.t("Agree in Nagori's window, then ask again."));
  }

  /** @param {{type: string, question: string, withFile: boolean}} message */
  function hear({ type, question, withFile }) {
    if (type === "ask") return send(question, withFile ? context.openFile() : undefined);
    if (type === "show") return showChat();
    if (type === "folder") return requestFolder();
    if (type === "stop") return talk.stop();
    return redraw();
  }

  const commands = {
    ask,
    connect,
    showChat,
    disconnect: () => secrets.delete(TOKEN),
    newChat: () => talk.clear(),
    stop: () => talk.stop(),
  };
  subscriptions.push(
    status,
    { dispose: () => talk.stop() },
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, diffs),
    vscode.window.registerWebviewViewProvider("nagori.chat", view),
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`nagori.${name}`, () => told(run)),
    ),
  );
}

/** It returns nothing, since any other extension can run a command and read its result.
 * @param {() => unknown} work */
async function told(work) {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof api.Refusal)) throw error;
    vscode.window.showErrorMessage(error.message);
  }
}

module.exports = { activate };
