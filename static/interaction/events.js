/* Reports what a participant does in your system to the study that sent them. For anyone else it does nothing.
 *
 *   <script src="https://YOUR-CLARIMETER/static/interaction/events.js"></script>
 *   clarimeter.query("words"); clarimeter.view("id"); clarimeter.click("what"); await clarimeter.done("answer");
 *
 * An object or array is stored as JSON. Each call returns a promise of whether the event was accepted. It never throws.
 */
(() => {
  const endpoint = new URL("/events/", document.currentScript.src);
  const WAITS = [1, 2, 4, 8, 15, 30, 60];

  let token = new URLSearchParams(location.search).get("clarimeter");
  try {
    // Kept for the tab, so that your system's other pages can report too.
    if (token) sessionStorage.setItem("clarimeter", token);
    else token = sessionStorage.getItem("clarimeter");
  } catch {
    // Some browsers deny a framed page its storage. This page can still report.
  }

  function written(detail) {
    try {
      return typeof detail === "object" ? JSON.stringify(detail) : String(detail);
    } catch {
      return null; // It refers to itself, or holds something else that JSON cannot say.
    }
  }

  async function report(type, detail) {
    const whole = written(detail ?? "");
    if (!token || whole == null) return false;
    // The id makes a second try harmless.
    const id = crypto.getRandomValues(new Uint32Array(3)).join("-");
    // Encoding mends a character that the cut has halved.
    const text = new TextDecoder().decode(new TextEncoder().encode(whole.slice(0, 5000)));
    const body = JSON.stringify({ token, events: [{ type, detail: text, id }] });
    const options = { method: "POST", body, keepalive: true, credentials: "omit", referrerPolicy: "no-referrer" };
    for (const seconds of WAITS) {
      const reply = await fetch(endpoint, options).catch(() => null);
      if (reply && reply.status !== 429 && reply.status < 500) return reply.ok;
      await new Promise((wake) => setTimeout(wake, seconds * 1000));
    }
    return false;
  }

  window.clarimeter = Object.fromEntries(
    ["query", "view", "click", "done"].map((type) => [type, (detail) => report(type, detail)]),
  );
})();
