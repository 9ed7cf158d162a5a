// Runs the extension against a small stand-in for the `vscode` module.
// Orders come as JSON lines on standard input, and all that the extension shows goes to the output.
"use strict";

const Module = require("node:module");
const readline = require("node:readline");

const [root, port] = process.argv.slice(2);
const tell = (kind, value) => console.log(JSON.stringify({ kind, value }));
const commands = new Map();
const secrets = new Map();
const world = { typed: "", folder: "", file: null };
let documents, fromPage;

const editor = ({ name, text, selection, line }) => ({
  selection: { start: { line: line - 1 } },
  document: { uri: { scheme: "file", name }, isDirty: true, getText: (part) => (part ? selection : text) },
});
const page = {
  asWebviewUri: String,
  onDidReceiveMessage: (listener) => (fromPage = listener),
  postMessage: (state) => tell("page", state),
};
const vscode = {
  l10n: { t: (text, value) => text.replace("{0}", value) },
  Uri: { joinPath: (...parts) => parts.join("/"), from: (parts) => parts },
  ThemeColor: class {},
  commands: {
    registerCommand: (name, run) => commands.set(name, run),
    executeCommand: async (name, ...sides) => {
      if (name === "vscode.diff") tell("diff", sides.slice(0, 2).map((it) => documents.provideTextDocumentContent(it)));
    },
  },
  languages: {
    getDiagnostics: () => [{ severity: 0, message: world.file.problem, range: { start: { line: 1 } } }],
  },
  workspace: {
    getConfiguration: () => ({ get: (key) => (key === "port" ? Number(port) : "") }),
    getWorkspaceFolder: () => ({ uri: { scheme: "file", fsPath: world.folder } }),
    asRelativePath: (uri) => uri.name,
    registerTextDocumentContentProvider: (_scheme, provider) => (documents = provider),
  },
  window: {
    get activeTextEditor() {
      return world.file && editor(world.file);
    },
    visibleTextEditors: [],
    tabGroups: { all: [], close: async () => {} },
    createStatusBarItem: () => ({ show: () => tell("status", true), hide() {} }),
    showInputBox: async () => world.typed,
    showInformationMessage: (text) => tell("information", text),
    showErrorMessage: (text) => tell("error", text),
    registerWebviewViewProvider: (_id, view) => view.resolveWebviewView({ webview: page, onDidDispose() {} }),
  },
};

const load = Module._load;
Module._load = (name, ...rest) => (name === "vscode" ? vscode : load(name, ...rest));
require(root).activate({
  extensionUri: root,
  subscriptions: [],
  secrets: {
    get: async (key) => secrets.get(key),
    store: async (key, value) => secrets.set(key, value),
    delete: async (key) => secrets.delete(key),
  },
});
tell("commands", [...commands.keys()]);

readline.createInterface({ input: process.stdin }).on("line", async (line) => {
  const { command, message, ...changes } = JSON.parse(line);
  Object.assign(world, changes);
  await (command ? commands.get(command)() : fromPage(message));
  tell("ended", { order: command ?? message.type, secrets: [...secrets.values()] });
});
