// The part of lodash's interface that cards use, for templates and for HTML panels.
(() => {
  const isObject = value => value !== null && (typeof value === "object" || typeof value === "function");
  const isPlainObject = value => isObject(value) && Object.prototype.toString.call(value) === "[object Object]";
  const isList = value => Array.isArray(value) || typeof value === "string";
  const keys = value => Object.keys(value ?? {});
  const values = value => Object.values(value ?? {});
  const pairs = value => (isList(value) ? [...value].map((item, index) => [index, item]) : Object.entries(value ?? {}));

  function toPath(path, root) {
    if (Array.isArray(path)) return path;
    if (typeof path !== "string" || (isObject(root) && path in root)) return [path];
    return [...path.matchAll(/\[(["'])(.*?)\1\]|[^.[\]]+/g)].map(step => step[2] ?? step[0]);
  }

  function get(root, path, fallback) {
    const steps = toPath(path, root);
    const value = steps.length ? steps.reduce((holder, key) => holder?.[key], root) : undefined;
    return value === undefined ? fallback : value;
  }

  function has(root, path) {
    const steps = toPath(path, root);
    for (const key of steps) {
      if (root == null || !Object.hasOwn(root, key)) return false;
      root = root[key];
    }
    return steps.length > 0;
  }

  function set(root, path, value) {
    const steps = toPath(path, root);
    if (!isObject(root) || steps.includes("__proto__")) return root;
    steps.reduce((holder, key, at) => {
      if (at === steps.length - 1) holder[key] = value;
      else if (!isObject(holder[key])) holder[key] = /^\d+$/.test(steps[at + 1]) ? [] : {};
      return holder[key];
    }, root);
    return root;
  }

  function unset(root, path) {
    const steps = toPath(path, root);
    const holder = steps.length > 1 ? get(root, steps.slice(0, -1)) : root;
    return holder == null || delete holder[steps.at(-1)];
  }

  function cloneDeep(value) {
    if (Array.isArray(value)) return value.map(cloneDeep);
    return isPlainObject(value) ? mapValues(value, cloneDeep) : value;
  }

  function merge(target, ...sources) {
    for (const [key, value] of sources.flatMap(source => Object.entries(source ?? {}))) {
      if (key === "__proto__" || (value === undefined && key in target)) continue;
      const old = target[key];
      const fits = Array.isArray(value) ? Array.isArray(old) : isPlainObject(value) && isObject(old);
      target[key] = fits ? merge(old, value) : cloneDeep(value);
    }
    return target;
  }

  function defaults(target, ...sources) {
    for (const [key, value] of sources.flatMap(source => Object.entries(source ?? {}))) {
      if (target[key] === undefined) target[key] = value;
    }
    return target;
  }

  function isEqual(a, b) {
    if (!isObject(a) || !isObject(b)) return a === b || Object.is(a, b);
    if (a instanceof Date) return +a === +b;
    return Array.isArray(a) === Array.isArray(b) && keys(a).length === keys(b).length &&
      keys(a).every(key => Object.hasOwn(b, key) && isEqual(a[key], b[key]));
  }

  const isMatch = (value, wanted) => pairs(wanted).every(([key, part]) =>
    (isPlainObject(part) ? isMatch(value?.[key], part) : isEqual(value?.[key], part)));

  function iteratee(how) {
    if (typeof how === "function") return how;
    if (how == null) return value => value;
    if (Array.isArray(how)) return value => isEqual(get(value, how[0]), how[1]);
    return isObject(how) ? value => isMatch(value, how) : value => get(value, how);
  }

  const onPair = (collection, how) => {
    const call = iteratee(how);
    return ([key, value]) => call(value, key, collection);
  };
  const map = (collection, how) => pairs(collection).map(onPair(collection, how));
  const kept = (collection, how) => pairs(collection).filter(onPair(collection, how));
  const filter = (collection, how) => kept(collection, how).map(pair => pair[1]);
  const found = (collection, how) => pairs(collection).find(onPair(collection, how));
  const negate = how => (...given) => !iteratee(how)(...given);
  const mapValues = (object, how) =>
    Object.fromEntries(pairs(object).map(pair => [pair[0], onPair(object, how)(pair)]));
  const size = value => (value instanceof Map || value instanceof Set ? value.size : keys(value).length);
  const sum = list => values(list).reduce((total, item) => total + (item ?? 0), 0);
  const list = value => (value == null ? [] : Array.from(value));

  function forEach(collection, call) {
    pairs(collection).some(([key, value]) => call(value, key, collection) === false);
    return collection;
  }

  function groupBy(collection, how) {
    const groups = Object.groupBy(values(collection), item => iteratee(how)(item));
    return { ...groups };
  }

  function orderBy(collection, hows, orders) {
    const calls = (hows?.length === 0 ? [null] : [hows].flat()).map(iteratee);
    return values(collection).sort((a, b) => {
      for (const [index, call] of calls.entries()) {
        const [x, y] = [call(a), call(b)];
        const order = x === y ? 0 : x === undefined ? 1 : y === undefined ? -1 : (x > y) - (x < y);
        if (order) return [orders].flat()[index] === "desc" ? -order : order;
      }
      return 0;
    });
  }

  function uniqBy(items, how) {
    const seen = new Set();
    return list(items).filter(item => seen.size < seen.add(iteratee(how)(item)).size);
  }

  function range(start, end, step) {
    if (end === undefined) [start, end] = [0, start];
    step ??= start < end ? 1 : -1;
    return Array.from({ length: Math.ceil((end - start) / (step || 1)) }, (item, index) => start + index * step);
  }

  function random(low, high, floating) {
    if (typeof high !== "number") [low, high, floating] = [0, low ?? 1, high];
    if (low > high) [low, high] = [high, low];
    const span = high - low;
    return low + (floating || low % 1 || high % 1 ? Math.random() * span : Math.floor(Math.random() * (span + 1)));
  }

  function inRange(number, start, end = 0) {
    return number >= Math.min(start, end) && number < Math.max(start, end);
  }

  // Shifting by the exponent avoids the error of multiplying by a power of ten.
  const shifted = (number, places) => {
    const [digits, exponent = 0] = String(number).split("e");
    return Number(`${digits}e${Number(exponent) + places}`);
  };
  const toPlaces = how => (number, places = 0) => shifted(how(shifted(Number(number), places)), -places);
  const best = beats => (items, how) => filter(items, item => iteratee(how)(item) != null)
    .reduce((top, item) => (top === undefined || beats(iteratee(how)(item), iteratee(how)(top)) ? item : top), undefined);
  const shuffle = items => orderBy(values(items).map(item => [Math.random(), item]), "0").map(pair => pair[1]);
  const text = value => String(value ?? "");
  const upperFirst = value => text(value).replace(/^./u, first => first.toUpperCase());
  const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };

  const functions = {
    get, has, set, unset, toPath, cloneDeep, merge, defaults, isEqual, isMatch, keys, values, map, filter,
    mapValues, forEach, groupBy, orderBy, uniqBy, range, random, inRange, size, sum, shuffle, upperFirst,
    isObject, isPlainObject,
    each: forEach,
    forOwn: forEach,
    assign: Object.assign,
    clone: value => (Array.isArray(value) ? [...value] : isPlainObject(value) ? { ...value } : value),
    defaultsDeep: (target, ...sources) => merge(target, ...sources.toReversed(), cloneDeep(target)),
    defaultTo: (value, fallback) => (value == null || Number.isNaN(value) ? fallback : value),
    update: (root, path, call) => set(root, path, call(get(root, path))),
    entries: object => Object.entries(object ?? {}),
    toPairs: object => Object.entries(object ?? {}),
    fromPairs: items => Object.fromEntries(items ?? []),
    mapKeys: (object, how) => Object.fromEntries(pairs(object).map(pair => [onPair(object, how)(pair), pair[1]])),
    keyBy: (items, how) => mapValues(groupBy(items, how), group => group.at(-1)),
    countBy: (items, how) => mapValues(groupBy(items, how), "length"),
    invert: object => Object.fromEntries(pairs(object).map(pair => pair.reverse())),
    pick: (object, ...paths) => paths.flat().filter(path => has(object, path))
      .reduce((picked, path) => set(picked, toPath(path, object), get(object, path)), {}),
    omit: (object, ...paths) => paths.flat().reduce((rest, path) => (unset(rest, path), rest), cloneDeep({ ...object })),
    pickBy: (object, how) => Object.fromEntries(kept(object, how)),
    omitBy: (object, how) => Object.fromEntries(kept(object, negate(how))),
    reject: (collection, how) => filter(collection, negate(how)),
    partition: (collection, how) => [filter(collection, how), filter(collection, negate(how))],
    find: (collection, how) => found(collection, how)?.[1],
    findLast: (collection, how) => filter(collection, how).at(-1),
    findKey: (collection, how) => found(collection, how)?.[0],
    findIndex: (collection, how) => found(collection, how)?.[0] ?? -1,
    some: (collection, how) => Boolean(found(collection, how)),
    every: (collection, how) => !found(collection, negate(how)),
    includes: (collection, item) => (isList(collection) ? collection : values(collection)).includes(item),
    flatMap: (collection, how) => map(collection, how).flat(),
    reduce(collection, call, ...start) {
      const rest = pairs(collection);
      const first = start.length ? start[0] : rest.shift()?.[1];
      return rest.reduce((total, [key, value]) => call(total, value, key, collection), first);
    },
    sortBy: (collection, ...hows) => orderBy(collection, hows.flat()),
    sumBy: (items, how) => sum(map(items, how)),
    mean: items => sum(items) / size(items),
    max: best((a, b) => a > b),
    maxBy: best((a, b) => a > b),
    min: best((a, b) => a < b),
    minBy: best((a, b) => a < b),
    sample: items => values(items)[random(0, Math.max(size(items) - 1, 0))],
    sampleSize: (items, count = 1) => shuffle(items).slice(0, count),
    times: (count, how) => range(0, count, 1).map(index => iteratee(how)(index)),
    castArray: value => (Array.isArray(value) ? value : [value]),
    toArray: values,
    chunk: (items, length = 1) => range(0, size(items), length).map(at => items.slice(at, at + length)),
    compact: items => list(items).filter(Boolean),
    concat: (...parts) => [].concat(...parts),
    difference: (items, ...others) => list(items).filter(item => !others.flat().includes(item)),
    without: (items, ...others) => list(items).filter(item => !others.includes(item)),
    intersection: (items, ...others) => uniqBy(items).filter(item => others.every(other => list(other).includes(item))),
    union: (...lists) => uniqBy(lists.flat()),
    uniq: items => uniqBy(items),
    flatten: items => list(items).flat(),
    flattenDeep: items => list(items).flat(Infinity),
    first: items => items?.[0],
    head: items => items?.[0],
    last: items => items?.[items.length - 1],
    nth: (items, index = 0) => list(items).at(index),
    take: (items, count = 1) => list(items).slice(0, Math.max(count, 0)),
    takeRight: (items, count = 1) => (count > 0 ? list(items).slice(-count) : []),
    drop: (items, count = 1) => list(items).slice(Math.max(count, 0)),
    slice: (items, start, end) => list(items).slice(start, end),
    reverse: items => items?.reverse(),
    indexOf: (items, item) => list(items).indexOf(item),
    join: (items, separator) => list(items).join(separator),
    zip: (...lists) => range(Math.max(0, ...lists.map(size))).map(at => lists.map(items => items[at])),
    zipObject: (names, items) => Object.fromEntries(names.map((name, at) => [name, items[at]])),
    clamp: (number, low, high) => (high === undefined ? Math.min(number, low) : Math.max(Math.min(number, high), low)),
    round: toPlaces(Math.round),
    floor: toPlaces(Math.floor),
    ceil: toPlaces(Math.ceil),
    toNumber: value => Number(value),
    toInteger: value => Math.trunc(value) || 0,
    toString: text,
    isArray: Array.isArray,
    isBoolean: value => typeof value === "boolean",
    isEmpty: value => size(value) === 0,
    isFinite: Number.isFinite,
    isFunction: value => typeof value === "function",
    isInteger: Number.isInteger,
    isNaN: Number.isNaN,
    isNil: value => value == null,
    isNull: value => value === null,
    isNumber: value => typeof value === "number",
    isString: value => typeof value === "string",
    isUndefined: value => value === undefined,
    capitalize: value => upperFirst(text(value).toLowerCase()),
    escape: value => text(value).replace(/[&<>"']/g, sign => ENTITIES[sign]),
    escapeRegExp: value => text(value).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"),
    identity: value => value,
    noop() {},
    now: Date.now,
  };
  const stringMethods = {
    trim: "trim", split: "split", replace: "replace", repeat: "repeat", padStart: "padStart", padEnd: "padEnd",
    startsWith: "startsWith", endsWith: "endsWith", toLower: "toLowerCase", toUpper: "toUpperCase",
  };
  for (const [name, method] of pairs(stringMethods)) {
    functions[name] = (value, ...given) => text(value)[method](...given);
  }

  // `_(x)` ends its chain at a call that gives a single value; `_.chain(x)` only at `value()`.
  const ENDS = /^(get|has|is|find|some|every|includes|reduce|sum|mean|max|min|size|sample$|first|head|last|nth|join|indexOf|forEach|each|clamp|round)/;
  const wrap = (value, explicit) => new Proxy({}, {
    get(target, name) {
      if (name === "value" || name === "toJSON") return () => value;
      if (!Object.hasOwn(functions, name)) return undefined;
      return (...given) => {
        const result = functions[name](value, ...given);
        return !explicit && ENDS.test(name) ? result : wrap(result, explicit);
      };
    },
  });
  globalThis._ = Object.assign(value => wrap(value, false), functions, { chain: value => wrap(value, true) });

  // MVU's `display_data` is `stat_data` with the last reply's changes written over it.
  globalThis.__withDisplayData = data => (isPlainObject(data.stat_data) && !data.display_data
    ? { delta_data: {}, ...data, display_data: merge({}, data.stat_data, data.delta_data) }
    : data);
})();
