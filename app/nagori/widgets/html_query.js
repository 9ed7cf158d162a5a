// The part of jQuery's interface that status panels use. Animations end at once.
(() => {
  const stores = new WeakMap();
  const store = node => stores.get(node) ?? stores.set(node, { data: {}, listeners: [] }).get(node);
  const words = text => String(text ?? "").split(/\s+/).filter(Boolean);
  const isHidden = node => getComputedStyle(node).display === "none";
  const dashed = name => (name.startsWith("--") ? name : name.replace(/[A-Z]/g, it => `-${it.toLowerCase()}`));

  function parsed(html) {
    const template = document.createElement("template");
    template.innerHTML = html;
    return [...document.adoptNode(template.content).childNodes];
  }

  function matches(node, test, index) {
    if (test == null) return true;
    if (typeof test === "function") return test.call(node, index, node);
    if (test === ":visible" || test === ":hidden") return (node.getClientRects().length > 0) === (test === ":visible");
    return typeof test === "string" ? Boolean(node.matches?.(test)) : [...$(test)].includes(node);
  }

  function ready(call) {
    if (document.readyState === "loading") addEventListener("DOMContentLoaded", () => call($));
    else setTimeout(() => call($));
  }

  function $(what, within) {
    if (typeof what === "function") return $(document).ready(what);
    if (typeof what !== "string") return new Query(what?.nodeType || what === window ? [what] : what ?? []);
    if (!what.trim().startsWith("<")) return $(within ?? document).find(what);
    const made = new Query(parsed(what.trim()));
    _.forEach(within, (value, name) => void (made[name] ? made[name](value) : made.attr(name, value)));
    return made;
  }

  class Query {
    constructor(nodes) {
      this.length = 0;
      Array.prototype.push.apply(this, _.uniq(_.compact(Array.from(nodes))));
    }
    [Symbol.iterator]() { return Array.prototype.values.call(this); }
    each(call) { _.forEach([...this], (node, index) => call.call(node, index, node)); return this; }
    map(call) { return $([...this].flatMap((node, index) => call.call(node, index, node) ?? [])); }
    ready(call) { ready(call); return this; }
    get(index) { return index === undefined ? [...this] : [...this].at(index); }
    toArray() { return [...this]; }
    eq(index) { return $(this.get(index)); }
    first() { return this.eq(0); }
    last() { return this.eq(-1); }
    index() { return this.parent().children().get().indexOf(this[0]); }
    is(test) { return this.filter(test).length > 0; }
    filter(test) { return $([...this].filter((node, index) => matches(node, test, index))); }
    not(test) { return $([...this].filter((node, index) => !matches(node, test, index))); }
    find(selector) { return this.map((index, node) => [...node.querySelectorAll(selector.replace(/^\s*>/, ":scope >"))]); }
    closest(selector) { return this.map((index, node) => node.closest(selector)); }
    parent(test) { return this.map((index, node) => node.parentElement).filter(test); }
    children(test) { return this.map((index, node) => [...node.children]).filter(test); }
    siblings(test) { return this.parent().children(test).not(this); }
    next(test) { return this.map((index, node) => node.nextElementSibling).filter(test); }
    prev(test) { return this.map((index, node) => node.previousElementSibling).filter(test); }
    clone() { return this.map((index, node) => node.cloneNode(true)); }
    empty() { return this.each((index, node) => node.replaceChildren()); }
    remove() { return this.each((index, node) => node.remove()); }
    appendTo(target) { $(target).append(this); return this; }
    hasClass(name) { return this.is((index, node) => node.classList.contains(name)); }
    addClass(names) { return this.toggleClass(names, true); }
    removeClass(names) { return names === undefined ? this.attr("class", "") : this.toggleClass(names, false); }
    toggleClass(names, on) { return this.each((index, node) => words(names).forEach(name => node.classList.toggle(name, on))); }
    removeAttr(name) { return this.attr(name, null); }
    width(value) { return value === undefined ? this[0]?.clientWidth : this.css("width", value); }
    height(value) { return value === undefined ? this[0]?.clientHeight : this.css("height", value); }
    stop() { return this; }
    animate(styles, ...rest) { return this.css(styles).finish(rest); }
    finish(given = []) { return this.each((index, node) => given.find(_.isFunction)?.call(node)); }
    show(...rest) { return this.toggle(true, ...rest); }
    hide(...rest) { return this.toggle(false, ...rest); }
    toggle(...given) {
      return this.each((index, node) => {
        const on = typeof given[0] === "boolean" ? given[0] : isHidden(node);
        node.style.display = on ? "" : "none";
        if (on && isHidden(node)) node.style.display = "revert";
      }).finish(given);
    }
    on(types, ...given) {
      const call = given.at(-1);
      const selector = _.isString(given[0]) ? given[0] : null;
      const listener = event => {
        const target = selector ? event.target.closest?.(selector) : event.currentTarget;
        Object.defineProperty(event, "currentTarget", { value: target, configurable: true });
        if (target && call.call(target, event) === false) event.preventDefault();
        delete event.currentTarget;
      };
      return this.each((index, node) => words(types).forEach(type => {
        store(node).listeners.push({ type, selector, listener });
        node.addEventListener(type.split(".")[0], listener);
      }));
    }
    off(types, selector) {
      return this.each((index, node) => store(node).listeners.forEach(it => {
        const isNamed = (!types || words(types).includes(it.type)) && (!_.isString(selector) || it.selector === selector);
        if (isNamed) node.removeEventListener(it.type.split(".")[0], it.listener);
      }));
    }
    trigger(type) { return this.each((index, node) => void node.dispatchEvent(new Event(type, { bubbles: true }))); }
  }
  const methods = Query.prototype;

  for (const [name, property] of [["text", "textContent"], ["html", "innerHTML"], ["val", "value"]]) {
    methods[name] = function (value) {
      if (value === undefined) return this[0]?.[property];
      return _.isObject(value) && name === "html" ? this.empty().append(value) : this.each((index, node) => { node[property] = value; });
    };
  }

  function dataOf(node, name) {
    const text = node.getAttribute(`data-${dashed(name)}`) ?? undefined;
    try {
      return store(node).data[name] ?? JSON.parse(text);
    } catch {
      return text;
    }
  }

  const named = {
    attr: [
      (node, name) => node.getAttribute(name) ?? undefined,
      (node, name, value) => (value === null ? node.removeAttribute(name) : node.setAttribute(name, value)),
    ],
    prop: [(node, name) => node[name], (node, name, value) => { node[name] = value; }],
    data: [dataOf, (node, name, value) => { store(node).data[name] = value; }],
    css: [
      (node, name) => getComputedStyle(node).getPropertyValue(dashed(name)),
      (node, name, value) => {
        const needsUnit = _.isNumber(value) && !CSS.supports(dashed(name), value);
        node.style.setProperty(dashed(name), needsUnit ? `${value}px` : value);
      },
    ],
  };
  for (const [method, [read, write]] of Object.entries(named)) {
    methods[method] = function (name, value) {
      if (_.isString(name) && arguments.length < 2) return this[0] && read(this[0], name);
      const changes = _.omitBy(_.isString(name) ? { [name]: value } : name, _.isUndefined);
      return this.each((index, node) => _.forEach(changes, (item, key) => void write(node, key, item)));
    };
  }

  for (const name of ["append", "prepend", "before", "after", "replaceWith"]) {
    methods[name] = function (...parts) {
      const nodes = () => parts.flat().flatMap(part => (_.isObject(part) ? [...$(part)] : parsed(part ?? "")));
      return this.each((index, node) => node[name](...nodes()));
    };
  }
  for (const type of ["click", "change", "mouseenter", "mouseleave"]) {
    methods[type] = function (call) { return call ? this.on(type, call) : this.trigger(type); };
  }
  const { show, hide, toggle } = methods;
  Object.assign(methods, { fadeIn: show, slideDown: show, fadeOut: hide, slideUp: hide, fadeToggle: toggle, slideToggle: toggle });

  globalThis.$ = globalThis.jQuery = Object.assign($, {
    fn: methods,
    each: (items, call) => _.forEach(items, (item, key) => call.call(item, key, item)),
    extend: (first, ...rest) => (first === true ? _.merge(...rest) : Object.assign(first, ...rest)),
    isEmptyObject: _.isEmpty,
    trim: _.trim,
  });
})();
