// What a template can call. The names and options are those that published cards use.
(() => {
  const story = globalThis.__story = { scopes: {}, changed: new Set(), skipped: new Set() };
  const temporary = {};
  const injected = new Map();
  let chat = { length: 0 };
  let messages = [];

  story.learn = news => {
    if (news.chat) chat = JSON.parse(news.chat);
    if (news.messages) messages = JSON.parse(news.messages);
    if (news.scopes) {
      const scopes = story.scopes = JSON.parse(news.scopes);
      const all = _.merge({}, scopes.global, scopes.initial, scopes.local, scopes.message, temporary);
      globalThis.variables = scopes.cache = __withDisplayData(all);
    }
    const last = role => messages.findLast(it => !role || it[0] === role)?.[2] ?? "";
    Object.assign(globalThis, {
      userName: chat.user,
      charName: chat.char,
      assistantName: chat.char,
      lastMessageId: chat.length - 1,
      lastMessage: last(),
      lastUserMessage: last("user"),
      lastCharMessage: last("assistant"),
      runType: "generate",
    });
  };

  // Options may be given as one word: a scope, a flag or a kind of result.
  function settings(options) {
    if (typeof options !== "string") return { ...options };
    if (/^(n|nxs?|xxs?)$/.test(options)) return { flags: options };
    return /^(old|new|fullcache)$/.test(options) ? { results: options } : { scope: options };
  }

  const scopeOf = name => story.scopes[name] ?? story.scopes.cache;
  const structured = value => (typeof value === "string" && /^[[{]/.test(value) ? JSON.parse(value) : value);

  function getvar(key, options) {
    const { scope, defaults, index } = settings(options);
    let value = key == null || key === "" ? scopeOf(scope) : _.get(scopeOf(scope), key);
    if (index != null) value = structured(value)?.[index];
    return value === undefined ? defaults : value;
  }

  function change(scope, edit) {
    edit(story.scopes.cache);
    edit(scope === "cache" ? temporary : scopeOf(scope));
    if (scope !== "cache") story.changed.add(scope);
  }

  function setvar(key, value, options) {
    const { scope = "message", flags = "n", results, merge, index } = settings(options);
    const exists = _.has(scopeOf(flags.endsWith("s") ? scope : "cache"), key);
    if (flags !== "n" && exists !== flags.startsWith("xx")) return undefined;
    const old = getvar(key);
    if (index != null) value = _.set(_.cloneDeep(structured(old)) ?? {}, [index], value);
    if (merge && Array.isArray(old) && Array.isArray(value)) value = [...old, ...value];
    else if (merge && _.isPlainObject(value)) value = _.merge({}, old, value);
    change(scope, root => {
      const copy = _.cloneDeep(value);
      return key == null ? Object.assign(root, copy) : _.set(root, key, copy);
    });
    return results === "old" ? old : results === "fullcache" ? story.scopes.cache : value;
  }

  function incvar(key, amount = 1, options) {
    const given = settings(options);
    const { scope, inscope = scope, outscope = scope, defaults = 0, min, max } = given;
    const sum = Number(getvar(key, { scope: inscope, defaults, index: given.index })) + Number(amount);
    return setvar(key, _.clamp(sum, min ?? -Infinity, max ?? Infinity), { ...given, scope: outscope });
  }

  const decvar = (key, amount = 1, options) => incvar(key, -amount, options);

  function delvar(key, index, options) {
    if (index == null) return change(settings(options).scope ?? "message", root => _.unset(root, key));
    const old = getvar(key);
    if (Array.isArray(old)) return setvar(key, old.toSpliced(index, 1), options);
    return _.isPlainObject(old) ? setvar(key, _.omit(old, [[index]]), options) : undefined;
  }

  function insvar(key, value, index, options) {
    const old = getvar(key);
    if (_.isPlainObject(old)) return setvar(key, { ...old, [index]: value }, options);
    const at = index ?? old?.length;
    if (Array.isArray(old)) return setvar(key, old.toSpliced(at, 0, value), options);
    return _.isString(old) ? setvar(key, old.slice(0, at) + value + old.slice(at), options) : undefined;
  }

  for (const [word, scope] of [["Local", "local"], ["Global", "global"], ["Message", "message"]]) {
    const calls = { get: [getvar, 1], set: [setvar, 2], inc: [incvar, 2], dec: [decvar, 2], del: [delvar, 2], insert: [insvar, 3] };
    for (const [verb, [call, place]] of Object.entries(calls)) {
      globalThis[`${verb}${word}Var`] = (...given) => {
        given[place] = { ...settings(given[place]), scope };
        return call(...given);
      };
    }
  }

  // Only the latest messages are here; places count from the chat's start, or back from its end.
  function between(start, end, role) {
    const missing = Math.max(chat.length - messages.length, 0);
    const place = index => (index < 0 ? index : Math.max(index - missing, 0));
    const range = messages.slice(place(start), end == null ? undefined : place(end));
    return range.filter(it => !role || it[0] === role).map(it => it[2]);
  }

  function getChatMessages(start, end, role) {
    if (typeof end === "number") return between(start, end, role);
    return _.takeRight(between(0, null, end ?? role), Math.abs(start ?? Infinity));
  }

  const getChatMessage = (index, role) =>
    (index < 0 ? between(0, null, role).at(index) : between(index, index + 1, role)[0]) ?? "";

  function matchChatMessages(patterns, options) {
    const { start = -2, end, role, and } = options ?? {};
    const holds = text => pattern => {
      try {
        return Boolean(text.match(pattern));
      } catch {
        return text.includes(pattern);
      }
    };
    return between(start, end, role).some(text => [patterns].flat()[and ? "every" : "some"](holds(text)));
  }

  function define(name, value, merge) {
    const old = _.get(globalThis, name);
    if (merge && Array.isArray(old) && Array.isArray(value)) value = [...old, ...value];
    else if (merge && _.isPlainObject(value)) value = _.merge({}, old, value);
    _.set(globalThis, name, value);
  }

  function injectPrompt(key, prompt, order = 100, sticky = 0, uid = "") {
    if (!injected.has(key)) injected.set(key, new Map());
    injected.get(key).set(uid || prompt, { prompt, order });
  }

  const getPromptsInjected = key =>
    _.map(_.sortBy([...(injected.get(key)?.values() ?? [])], "order"), "prompt").join("\n");

  function yaml(value, indent = "") {
    if (!_.isObject(value) || _.isEmpty(value)) {
      const isPlain = _.isString(value) && !/^$|^[\s!-@[\]`{-~]|[\s:]$|: | #|\n|^(true|false|null)$/i.test(value);
      return `${isPlain ? value : JSON.stringify(value ?? null)}\n`;
    }
    const inner = `${indent}  `;
    return _.map(value, (item, key) => {
      if (Array.isArray(value)) return `- ${yaml(item, inner)}`;
      const gap = _.isObject(item) && !_.isEmpty(item) ? `\n${inner}` : " ";
      return `${yaml(key).trimEnd()}:${gap}${yaml(item, inner)}`;
    }).join(indent);
  }

  const silent = new Proxy({}, { get: () => () => {} });
  Object.assign(globalThis, {
    getvar, setvar, incvar, decvar, delvar, insvar, define,
    getChatMessage, getChatMessages, matchChatMessages,
    injectPrompt, getPromptsInjected,
    hasPromptsInjected: key => injected.has(key),
    parseJSON: text => (0, eval)(`(${text})`),
    YAML: { stringify: value => yaml(value) },
    console: silent,
    toastr: silent,
  });

  // A card that calls one of these loses that call, not the whole entry.
  const absent = "activewi activateWorldInfo activateWorldInfoByKeywords activateRegex execute " +
    "getchar getchr getChara getpreset getprp getPresetPrompt getqr getQuickReply";
  for (const name of absent.split(" ")) {
    globalThis[name] = () => { story.skipped.add(name); return ""; };
  }
})();
