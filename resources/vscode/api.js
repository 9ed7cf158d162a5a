// Nagori's local API, which is only ever on this computer.
"use strict";

const http = require("node:http");
const vscode = require("vscode");

class Refusal extends Error {
  /** @param {string} message @param {number} [status] */
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }
}

/**
 * Not `fetch`, which gives up on a reply that waits five minutes for its approval.
 * @param {string} token @param {string} route @param {object} [body] @param {AbortSignal} [signal]
 * @returns {Promise<http.IncomingMessage>}
 */
async function send(token, route, body, signal) {
  const port = vscode.workspace.getConfiguration("nagori").get("port", 7531);
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const to = { host: "127.0.0.1", port, path: `/v1/editor${route}`, method: body ? "POST" : "GET" };
  /** @type {http.IncomingMessage} */
  const response = await new Promise((resolve, reject) => {
    const unreachable = vscode.l10n.t(
      "Nagori does not answer on port {0}. Open it, and check that its local API is on.",
      port,
    );
    http
      .request({ ...to, headers, signal, agent: false }, resolve)
      .on("error", () => reject(new Refusal(unreachable)))
      .end(body && JSON.stringify(body, wellFormed));
  });
  response.setEncoding("utf8");
  const status = response.statusCode ?? 0;
  if (status >= 300) throw new Refusal(await causeIn(response), status);
  return response;
}

/** A cut can fall inside an emoji. @param {string} _key @param {unknown} value */
function wellFormed(_key, value) {
  return typeof value === "string" ? Buffer.from(value).toString() : value;
}

/** @param {http.IncomingMessage} response */
async function causeIn(response) {
  let text = "";
  for await (const piece of response) text += piece;
  try {
    return String(JSON.parse(text).error.message);
  } catch {
    return `HTTP ${response.statusCode}`;
  }
}

/** @param {string} token @param {string} route @param {object} [body] */
async function call(token, route, body) {
  (await send(token, route, body)).resume();
}

/**
 * The events of one reply, up to its last.
 * @param {string} token @param {object} question @param {AbortSignal} signal
 * @returns {AsyncGenerator<any>}
 */
async function* ask(token, question, signal) {
  let rest = "";
  try {
    for await (const piece of await send(token, "/ask", question, signal)) {
      const events = (rest + piece).split("\n\n");
      rest = events.pop() ?? "";
      for (const news of events.map((event) => JSON.parse(event.slice("data:".length)))) {
        if (news.error) throw new Refusal(news.error.message);
        yield news;
        if (news.type === "done") return;
      }
    }
  } catch (error) {
    if (error instanceof Refusal) throw error;
  }
  throw new Refusal(vscode.l10n.t("Nagori was closed before the reply ended."));
}

module.exports = { Refusal, ask, call };
