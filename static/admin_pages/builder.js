// The outline rearranges without leaving the page, and the preview follows the chosen step or what is being typed.

const pane = document.getElementById("preview");
const stepForm = document.querySelector(".cm-builder form[enctype]");
const chosenRow = () => document.querySelector(".cm-step[aria-current]");
const choices = {};
let lastRequest, pause;

async function drawPreview() {
  lastRequest?.abort();
  lastRequest = new AbortController();
  const address = new URL(location);
  const options = { signal: lastRequest.signal, redirect: "error" };
  for (const [name, value] of Object.entries({ ...choices, pane: 1 })) address.searchParams.set(name, value);
  const entries = stepForm ? [...new FormData(stepForm)] : [];
  // Without its stamp, the form is not taken for one that saves.
  const typed = entries.filter(([name, value]) => !(value instanceof File) && name !== "_stamp");
  if (stepForm) Object.assign(options, { method: "POST", body: new URLSearchParams(typed) });
  const html = await fetch(address, options).then((answer) => (answer.ok ? answer.text() : "")).catch(() => "");
  if (options.signal.aborted) return;
  const focused = pane.contains(document.activeElement) && document.activeElement.id;
  const scrolled = stepForm ? (pane.querySelector("iframe")?.contentWindow.scrollY ?? 0) : 0;
  pane.innerHTML = html || '<p class="cm-no-page">The preview could not be loaded.</p>';
  pane.querySelector("[data-unsent]")?.toggleAttribute("hidden", !entries.some(([, value]) => value.size));
  if (focused) document.getElementById(focused)?.focus();
  prepareFrame(scrolled);
}

function prepareFrame(scrolled) {
  const frame = pane.querySelector("iframe");
  const prepare = () => {
    frame.contentDocument.body?.classList.add("in-builder");
    frame.contentWindow.scrollTo(0, scrolled);
    frame.contentDocument.addEventListener("click", (event) => event.target.closest("a, button") && event.preventDefault());
  };
  frame?.addEventListener("load", prepare);
  if (frame) prepare();
}

function drawSoon(milliseconds) {
  clearTimeout(pause);
  pause = setTimeout(drawPreview, milliseconds);
}

function choose(row) {
  if (!row || row === chosenRow()) return;
  chosenRow()?.removeAttribute("aria-current");
  row.ariaCurrent = "true";
  delete choices.page;
  history.replaceState(null, "", `?step=${row.dataset.step}`);
  drawSoon(120);
}

// After a move, the same button of the same step has the focus again.
function focusAfter(action) {
  const row = chosenRow();
  (row.querySelector(`form > button[value="${CSS.escape(action)}"]:enabled`) ?? row.querySelector("a")).focus();
}

async function arrange(form, button) {
  const outline = document.getElementById("outline");
  if (outline.ariaBusy) return;
  outline.ariaBusy = "true";
  try {
    const body = new URLSearchParams(new FormData(form, button));
    // The form names the steps that it saw, which guards it. With a stamp, up, down and up again would be a repeat.
    body.delete("_stamp");
    const answer = await fetch(location.href, { method: "POST", body });
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    const [fresh, status] = [page.getElementById("outline"), document.querySelector("[role=status]")];
    history.replaceState(null, "", `?step=${fresh.querySelector("[aria-current]").dataset.step}`);
    outline.replaceWith(fresh);
    status.replaceChildren(...page.querySelector("[role=status]").childNodes);
    focusAfter(button.value);
    if (status.textContent.trim()) status.scrollIntoView();
    drawPreview();
  } catch {
    // The page that comes says what is wrong, or shows the steps as they are.
    location.reload();
  }
}

function followOutline() {
  document.addEventListener("focusin", (event) => choose(event.target.closest(".cm-step")));
  document.addEventListener("click", (event) => {
    choose(event.target.closest(".cm-step"));
    const showing = event.target.closest("[data-show]");
    for (const menu of document.querySelectorAll(".cm-step-menu[open]")) menu.open = menu.contains(event.target) && !showing;
    if (!showing) return;
    event.preventDefault();
    pane.focus();
  });
  document.addEventListener("keydown", (event) => {
    const menu = document.querySelector(".cm-step-menu[open]");
    if (event.key !== "Escape" || !menu) return;
    menu.open = false;
    menu.querySelector("summary").focus();
  });
  pane.parentElement.addEventListener("submit", (event) => {
    event.preventDefault();
    // What all other forms share assumes that the page is about to be left.
    event.stopPropagation();
    arrange(event.target, event.submitter);
  });
  const done = new URLSearchParams(location.search).get("did");
  if (done) addEventListener("load", () => focusAfter(done));
  prepareFrame(0);
}

function followForm() {
  stepForm.addEventListener("input", () => drawSoon(400));
  stepForm.addEventListener("click", (event) => event.target.closest("[data-move]") && drawSoon(400));
  stepForm.addEventListener("submit", () => clearTimeout(pause));
  drawPreview();
}

pane.addEventListener("change", (event) => {
  choices[event.target.dataset.chooser] = event.target.value;
  drawPreview();
});
if (stepForm) followForm();
else followOutline();
