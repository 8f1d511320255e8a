// Keeps the page's [data-live] parts current. Nodes are changed in place, so that scrolling, focus and open tables stay.
(() => {
  const status = document.querySelector("[data-shown]");
  if (!status) return;
  const PAUSE = 1500;

  const identity = (node) => {
    if (node.nodeType !== Node.ELEMENT_NODE) return node.nodeName;
    const named = node.matches("details:not([id])") ? node.querySelector("[aria-label]") : node;
    const name = node.matches("h3") ? node.textContent : named?.getAttribute("aria-label");
    return [node.nodeName, node.id, node.getAttribute("class"), name].join();
  };

  function update(old, fresh) {
    if (old.isEqualNode(fresh)) return;
    if (old.nodeType !== Node.ELEMENT_NODE) return void (old.nodeValue = fresh.nodeValue);
    if (old.matches("svg")) return old.replaceWith(fresh);
    for (const { name } of [...old.attributes]) if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
    for (const { name, value } of fresh.attributes) old.setAttribute(name, value);

    const spare = new Map();
    for (const node of old.childNodes) spare.set(identity(node), [...(spare.get(identity(node)) ?? []), node]);
    const pairs = [...fresh.childNodes].map((node) => [spare.get(identity(node))?.shift(), node]);
    for (const node of [...spare.values()].flat()) node.remove();
    // Only elements keep their places: moving one would reset it, while text and new nodes can go anywhere.
    let next = null;
    for (const [kept, node] of pairs.reverse()) {
      const placed = kept ?? node;
      const inOrder = kept?.nodeType === Node.ELEMENT_NODE && (!next || kept.compareDocumentPosition(next) & Node.DOCUMENT_POSITION_FOLLOWING);
      if (!inOrder) old.insertBefore(placed, next);
      next = placed;
    }
    for (const [kept, node] of pairs) if (kept) update(kept, node);
  }

  // While the page cannot be checked, a warning takes the place of its "Up to date".
  const UNREACHABLE = "The server does not answer. The page keeps trying.";
  const warning = Object.assign(document.createElement("p"), { className: "cm-notice", role: "alert", hidden: true });
  status.before(warning);
  function warn(why) {
    const text = why && `These figures may be out of date. ${why}`;
    if (warning.textContent !== text) warning.textContent = text;
    warning.hidden = !why;
    status.style.display = why && "none";
  }

  async function look() {
    const query = new URLSearchParams(location.search);
    query.set("shown", status.dataset.shown);
    const reply = await fetch(`${location.pathname}?${query}`, { redirect: "manual" });
    if (reply.type === "opaqueredirect") return warn("Your session has ended, or this page has moved. Reload it.");
    if (reply.status === 404) return warn("Your role in the team no longer allows this page, or the study is deleted.");
    if (!reply.ok) return warn(UNREACHABLE);
    warn("");
    if (reply.status !== 200) return;
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    for (const element of page.querySelectorAll("noscript")) element.remove();
    for (const part of document.querySelectorAll("[data-live]")) update(part, page.getElementById(part.id) ?? part);
  }

  async function watch() {
    // A reader who is selecting text to copy it must not have it change.
    if (!document.hidden && getSelection().isCollapsed) await look().catch(() => warn(UNREACHABLE));
    setTimeout(watch, PAUSE);
  }
  setTimeout(watch, PAUSE);
})();
