// In a panel, tells static/panel.js what this page is. The page's policy lets only the study's own sites be its parent.
if (parent !== window) {
  const { field, origins, ...about } = document.currentScript.dataset;
  document.documentElement.classList.add("in-panel");
  addEventListener("keydown", (event) => event.key === "Escape" && parent.postMessage({ escape: true }, "*"));
  addEventListener("DOMContentLoaded", () => {
    parent.postMessage(about, "*");
    for (const form of document.forms) {
      form.append(Object.assign(document.createElement("input"), { type: "hidden", name: field, value: origins }));
    }
    // Browsers ignore autofocus in a frame, and screen readers do not announce its next page.
    const start = document.querySelector("[autofocus]") ?? document.querySelector("h1");
    start.tabIndex = -1;
    const focus = () => start.focus({ preventScroll: !start.autofocus });
    document.hasFocus() ? focus() : addEventListener("focus", focus, { once: true });
  });
}
