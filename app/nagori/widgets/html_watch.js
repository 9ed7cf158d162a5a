// Runs beside the page, out of its scripts' reach, and reports to html_view.py.
token => {
  const say = (what, value = "") => console.info(`${token} ${what} ${value}`);
  let reported;

  function measure() {
    const { documentElement: root, body } = document;
    if (!body) return;
    const content = Math.max(root.getBoundingClientRect().height, body.offsetTop + body.scrollHeight);
    const height = Math.min(Math.ceil(content + innerHeight - root.clientHeight), 1e6);
    if (height !== reported) say("height", reported = height);
  }

  globalThis.pulse = () => {
    say("pulse");
    if (document.readyState !== "loading") measure();
  };
  addEventListener("DOMContentLoaded", () => new ResizeObserver(measure).observe(document.documentElement));

  addEventListener("click", event => {
    const link = event.composedPath().find(node => node.matches?.("a[href]"));
    if (!link) return;
    event.preventDefault();
    if (event.isTrusted) say("link", link.getAttribute("href").trim());
  }, true);

  // A picture from the web never comes; its broken frame would spoil the panel.
  addEventListener("error", ({ target }) => {
    if (target.localName === "img") target.style.visibility = "hidden";
  }, true);
}
