// Proposed edits, as diffs that can be read but not saved.
"use strict";

const vscode = require("vscode");

const SCHEME = "nagori-proposal";

/** @implements {vscode.TextDocumentContentProvider} */
class Diffs {
  /** @type {Map<string, string>} */
  #texts = new Map();
  #count = 0;

  /** @param {vscode.Uri} uri */
  provideTextDocumentContent(uri) {
    return this.#texts.get(uri.query) ?? "";
  }

  /** @param {{name: string, before: string, after: string}} edit */
  async open(edit) {
    const sides = [edit.before, edit.after].map((text) => {
      const query = String(++this.#count);
      this.#texts.set(query, text);
      return vscode.Uri.from({ scheme: SCHEME, path: `/${edit.name}`, query });
    });
    const title = vscode.l10n.t("{0} (proposed)", edit.name);
    await vscode.commands.executeCommand("vscode.diff", ...sides, title, { preview: false });
  }

  async close() {
    const { tabGroups } = vscode.window;
    const tabs = tabGroups.all
      .flatMap((group) => group.tabs)
      .filter(({ input }) => input instanceof vscode.TabInputTextDiff && input.modified.scheme === SCHEME);
    await tabGroups.close(tabs);
    this.#texts.clear();
  }
}

module.exports = { Diffs, SCHEME };
