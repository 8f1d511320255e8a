// Shows a Clarimeter study in a panel. It sets no cookie, and contacts nobody until the panel opens.
(() => {
  const tag = document.currentScript, home = new URL(tag.src).origin;
  const { study, label = "Give feedback", colour = "#17608a", ...options } = tag.dataset;
  const context = {};
  for (const { name, value } of tag.attributes) if (name.startsWith("data-context-")) context[name.slice(13)] = value;

  const host = document.createElement("clarimeter-panel"), root = host.attachShadow({ mode: "open" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`
:host{all:initial}
button{min-height:44px;border:0;font:600 15px system-ui,sans-serif;cursor:pointer}
:focus-visible{outline:3px solid #1b2430;box-shadow:0 0 0 5px #fff}
#open,dialog{position:fixed;inset:auto 16px 16px auto;z-index:2147483000;margin:0;box-shadow:0 4px 24px #0005}
#open{padding:0 20px;border-radius:22px;color:#fff}
#open:has(+[open]){visibility:hidden}
dialog{width:420px;height:min(720px,100dvh - 32px);max-width:none;max-height:none;padding:0;border:1px solid #7b869480;border-radius:12px;overflow:hidden;color-scheme:light dark}
iframe{display:block;width:100%;height:100%;border:0}
#close{position:absolute;top:6px;right:14px;width:44px;border-radius:50%;background:light-dark(#f5f7f9,#12171d);color:CanvasText;font-size:24px;font-weight:400}
@media(max-width:480px){dialog{inset:0;width:100%;height:100%;border:0;border-radius:0}}
@media print{:host{display:none}}`);
  root.adoptedStyleSheets = [sheet];
  const add = (to, name, properties) => to.appendChild(Object.assign(document.createElement(name), properties));
  const opener = add(root, "button", { id: "open", textContent: label, hidden: options.button === "none", onclick: () => open() });
  const panel = add(root, "dialog");
  const closer = add(panel, "button", { id: "close", textContent: "\xd7", onclick: () => close() });
  opener.style.background = colour;
  opener.setAttribute("aria-haspopup", "dialog");
  panel.setAttribute("aria-label", label);
  closer.setAttribute("aria-label", "Close");

  // The person's own link is kept by this site, since browsers may refuse the panel any storage.
  let frame, asked, who, version, state, waiting, before;
  const kept = (name, value) => {
    const key = `clarimeter ${name} ${study} ${who}`;
    try {
      return value === undefined ? localStorage.getItem(key) : localStorage.setItem(key, value);
    } catch {}
  };
  const tell = (what) => dispatchEvent(new CustomEvent("clarimeter:" + what, { detail: { study } }));
  const answering = () => ["page", "trial"].includes(state);

  function load(given, unasked) {
    const all = { ...options, ...given }, query = new URLSearchParams({ ...context, ...given.context, panel: 1 });
    for (const name of ["id", "version", "group", "lang", "pilot"]) if (all[name]) query.set(name, all[name]);
    who = all.id || "";
    version = String(all.version || "");
    if (unasked && kept("closed") === version) return;
    waiting = unasked;
    // Closing the panel must not lose what has been entered.
    if (answering() && asked === `${query}`) return;
    asked = `${query}`;
    state = "";
    if (kept("link")) query.set("resume", kept("link"));
    frame?.remove();
    frame = add(panel, "iframe", { title: label, src: `${home}/s/${study}/?${query}` });
  }

  function show() {
    if (panel.open) return;
    before = root.activeElement || document.activeElement;
    if (innerWidth > 480) panel.open = true;
    else panel.showModal();
  }

  function open(given = {}) {
    if (!host.isConnected) return addEventListener("DOMContentLoaded", () => open(given));
    load(given, false);
    show();
    frame.focus();
  }

  function close() {
    if (!panel.open) return;
    panel.close();
    before?.focus();
    kept("closed", version);
    tell("closed");
  }

  panel.onkeydown = (event) => event.key === "Escape" && close();
  addEventListener("message", ({ origin, source, data }) => {
    if (origin !== home || source !== frame?.contentWindow) return;
    if (data.escape) return close();
    const finished = data.state === "complete" && (answering() || state === "retry");
    state = data.state;
    frame.title = data.title;
    if (root.activeElement === frame) source.focus();
    closer.setAttribute("aria-label", data.close);
    if (data.link) kept("link", data.link.split("/").at(-2));
    if (waiting && (answering() || state === "consent")) show();
    waiting = false;
    if (finished) tell("finished");
  });

  const begin = () => {
    document.body.append(host);
    if ("open" in options) load({}, true);
    tell("ready");
  };
  window.Clarimeter = { open, close };
  document.body ? begin() : addEventListener("DOMContentLoaded", begin);
})();
