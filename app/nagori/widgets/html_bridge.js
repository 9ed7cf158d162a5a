// The Tavern Helper calls with which a status panel reads variables and messages.
bridge => {
  const { variables = {}, messages = [], message_id: current = 0, user = "", char = "" } = bridge;
  const last = Math.max(current, ...messages.map(it => it.message_id));

  function getVariables({ type = "chat" } = {}) {
    return _.cloneDeep(__withDisplayData(variables[type] ?? {}));
  }

  // A range is a number or "from-to"; negative numbers count back from the last message.
  function getChatMessages(range = current, { role = "all" } = {}) {
    const ends = substitudeMacros(String(range)).match(/^\s*(-?\d+)(?:-(-?\d+))?\s*$/);
    if (!ends) return [];
    const [from, to] = _.sortBy([ends[1], ends[2] ?? ends[1]].map(it => (it < 0 ? last + 1 + +it : +it)));
    return messages
      .filter(it => it.message_id >= from && it.message_id <= to && (role === "all" || it.role === role))
      .map(it => ({
        is_hidden: false,
        extra: {},
        data: it.message_id === current ? getVariables({ type: "message" }) : {},
        ...it,
      }));
  }

  const macros = { user, char, lastmessageid: last };
  const substitudeMacros = text =>
    text.replace(/\{\{(user|char|lastMessageId)\}\}/gi, (whole, name) => macros[name.toLowerCase()]);

  // Nothing happens to a panel after it loads: when its variables change, it is loaded again.
  const listen = () => ({ stop() {} });
  const names = new Proxy({}, { get: (target, name) => name });
  const silent = new Proxy({}, { get: () => () => {} });

  const helper = {
    getVariables, getChatMessages, substitudeMacros,
    getAllVariables: () => _.merge(...["global", "chat", "message"].map(type => getVariables({ type }))),
    getCurrentMessageId: () => current,
    getLastMessageId: () => last,
    waitGlobalInitialized: async () => {},
    errorCatched: call => call,
    eventOn: listen,
    eventOnce: listen,
    eventRemoveListener() {},
    tavern_events: names,
    iframe_events: names,
  };
  const Mvu = {
    events: names,
    getMvuData: options => getVariables({ type: "message", ...options }),
    getMvuVariable(data, path, { category = "stat", default_value } = {}) {
      const value = _.get(data?.[`${category}_data`], path, default_value);
      return Array.isArray(value) && value.length === 2 && _.isString(value[1]) ? value[0] : value;
    },
  };
  Object.assign(globalThis, helper, {
    TavernHelper: helper,
    Mvu,
    SillyTavern: { name1: user, name2: char, getContext: () => SillyTavern },
    toastr: silent,
    // Every line logged would cross into the window's thread.
    console: silent,
  });

  // Panels keep their open tab in storage, which throws in a page that has no origin.
  for (const name of ["localStorage", "sessionStorage"]) {
    const items = new Map();
    const value = {
      getItem: key => items.get(key) ?? null,
      setItem: (key, item) => void items.set(key, String(item)),
      removeItem: key => void items.delete(key),
      clear: () => items.clear(),
    };
    Object.defineProperty(globalThis, name, { value });
  }
}
