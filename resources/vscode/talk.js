// One chat with the companion: its turns, and what is being waited for.
"use strict";

const vscode = require("vscode");
const api = require("./api");
const context = require("./context");

/**
 * @typedef {object} Turn
 * @property {string} question
 * @property {string[]} attached
 * @property {string} speaker
 * @property {string} text
 * @property {{title: string, outcome: string}[]} tools
 * @property {string} note
 * @property {string} fault
 * @property {string} waiting What Nagori asks the user, in its own window.
 */

class Talk {
  /** @type {Turn[]} */
  turns = [];
  chat = "";
  /** The editor's folder, if Nagori has not got it open. */
  closedFolder = "";
  /** @type {AbortController | undefined} */
  #running;

  /** @param {import("./diffs").Diffs} diffs @param {() => void} changed */
  constructor(diffs, changed) {
    this.diffs = diffs;
    this.changed = changed;
  }

  get isBusy() {
    return Boolean(this.#running);
  }

  /** @param {string} token @param {string} question @param {object} [file] */
  async ask(token, question, file) {
    const settings = vscode.workspace.getConfiguration("nagori");
    const folder = context.folder();
    const whose = { character: settings.get("character"), universe: settings.get("universe") };
    const asked = { question, file, folder, chat: this.chat, ...whose };
    /** @type {Turn} */
    const turn = { question, attached: [], speaker: "", text: "", tools: [], note: "", fault: "", waiting: "" };
    const { signal } = (this.#running = new AbortController());
    this.turns.push(turn);
    this.changed();
    try {
      for await (const news of api.ask(token, asked, signal)) {
        if (signal.aborted) break;
        await this.#hear(turn, news, folder);
        this.changed();
      }
    } catch (error) {
      if (!signal.aborted) turn.fault = error instanceof Error ? error.message : String(error);
    } finally {
      if (signal.aborted) turn.note = vscode.l10n.t("Stopped.");
      for (const tool of turn.tools) if (tool.outcome === "running") tool.outcome = "stopped";
      turn.waiting = "";
      this.#running = undefined;
      this.changed();
      await this.diffs.close();
    }
  }

  /** @param {Turn} turn @param {any} news @param {string} folder */
  async #hear(turn, news, folder) {
    switch (news.type) {
      case "chat":
        if (this.chat && this.chat !== news.chat) turn.note = vscode.l10n.t("This began a new chat.");
        if (news.withheld) {
          turn.note = vscode.l10n.t("The open file was left out: it may hold keys, or a boundary covers it.");
        }
        this.chat = news.chat;
        this.closedFolder = news.project ? "" : folder;
        turn.speaker = news.character;
        turn.attached = news.attached;
        break;
      case "text":
        turn.text = news.replaces ? news.text : turn.text + news.text;
        break;
      case "tool":
        turn.tools[news.index] = { title: news.title, outcome: news.outcome };
        break;
      case "waiting":
        turn.waiting = news.title;
        if (news.edit) await this.diffs.open(news.edit);
        break;
      case "settled":
        turn.waiting = "";
        await this.diffs.close();
        break;
      case "done":
        if (news.stopped) turn.note = vscode.l10n.t("Stopped.");
    }
  }

  stop() {
    this.#running?.abort();
  }

  clear() {
    this.stop();
    this.turns = [];
    this.chat = this.closedFolder = "";
    this.changed();
  }
}

module.exports = { Talk };
