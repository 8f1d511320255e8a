// Times a decision from when its page has loaded, and counts down any time limit. The server enforces the limit.
(() => {
  // This page may be the answer to a post. Reloading it, or coming back to it, should only ask for the current page.
  history.replaceState(null, "", location.href);
  const form = document.querySelector("form.trial");
  const [visit] = performance.getEntriesByType("navigation");
  const time = form.querySelector("[data-time]");
  // After a reload the case has been seen already, so only the server knows for how long.
  if (time && visit?.type === "navigate") {
    addEventListener("load", () => {
      const shownAt = performance.now();
      form.addEventListener("submit", () => (time.value = Math.round(performance.now() - shownAt)));
    });
  }

  if (!form.dataset.left) return;
  const limit = form.querySelector(".limit");
  const endsAt = (visit?.responseStart ?? 0) + Number(form.dataset.left);
  const tick = () => {
    const left = endsAt - performance.now();
    if (left > 0) {
      limit.textContent = limit.dataset.phrase.replace("{seconds}", Math.ceil(left / 1000));
      setTimeout(tick, left % 1000 || 1000);
      return;
    }
    // The page waits for the person, so that someone who has stepped away loses only this decision.
    form.querySelector(".decision").remove();
    const late = document.querySelector(".late");
    late.hidden = false;
    late.focus();
  };
  tick();
})();
