// Runs one translated template at a time, and talks to templates.py in JSON.
(() => {
  const { parse, stringify } = JSON;
  const AsyncFunction = (async () => {}).constructor;
  const MAX_INCLUDE_DEPTH = 20;
  const MAX_NESTING = 60;
  const story = globalThis.__story;
  let run;

  async function execute(code, locals, depth) {
    if (depth > MAX_INCLUDE_DEPTH) throw new RangeError("Templates include each other too deeply.");
    let output = "";
    const write = (...values) => { for (const value of values) output += value ?? ""; };
    const include = (queue, wanted, data) =>
      new Promise(resolve => queue.push({ wanted: String(wanted), resolve }))
        .then(inner => execute(inner, { ...locals, ...data }, depth + 1));
    const { entries, texts } = run;
    const getwi = (...given) => {
      const data = _.isPlainObject(given.at(-1)) ? given.pop() : {};
      // The book's name may come first; titles are looked up in every active book.
      const title = given.at(-1);
      return include(entries, title instanceof RegExp ? title.source.replace(/^\^|\$$/g, "") : title, data);
    };
    const evalTemplate = (text, data) => include(texts, text, data);
    const own = { print: write, getwi, getWorldInfo: getwi, evalTemplate };
    if (!depth) Object.assign(globalThis, own);
    const body = new AsyncFunction("__write", "__locals", `with (__locals) { {\n${code}\n} }`);
    await body.call(globalThis, write, { __proto__: null, ...locals, ...own });
    return output;
  }

  function send(message) {
    story.learn(message);
    if (message.replies) {
      const waiting = [...run.entries.splice(0), ...run.texts.splice(0)];
      waiting.forEach((request, index) => request.resolve(message.replies[index]));
      return;
    }
    const mine = run = { entries: [], texts: [] };
    story.changed.clear();
    story.skipped.clear();
    execute(message.code, {}, 0).then(
      text => { mine.text = text; },
      error => { mine.error = String(error).slice(0, 300); },
    );
  }

  function storable(value, depth = 0) {
    if (depth > MAX_NESTING) throw new RangeError("A variable is nested too deeply.");
    if (typeof value === "string") return value.toWellFormed();
    if (Array.isArray(value)) return value.map(item => storable(item, depth + 1));
    return _.isPlainObject(value) ? _.mapValues(value, item => storable(item, depth + 1)) : value;
  }

  function receive() {
    const { text, error, entries, texts } = run;
    const changed = text === undefined ? {} : _.pick(story.scopes, [...story.changed]);
    const answer = {
      text, error, changed,
      entries: _.map(entries, "wanted"),
      texts: _.map(texts, "wanted"),
      skipped: [...story.skipped],
    };
    try {
      return stringify(storable(answer));
    } catch (problem) {
      return stringify({ error: String(problem) });
    }
  }

  return text => (text ? send(parse(text)) : receive());
})();
