// The admin's small behaviours, by data attribute: its content security policy allows no inline script.

// Unfold writes a chosen file's name into the nearest text input, which here is one that participants may be shown.
window.fileInputUpdatePath = () => {};

async function copy(button) {
  const input = button.previousElementSibling;
  input.select();
  // Browsers offer the clipboard only over https or on this computer. Elsewhere the text is left selected.
  await navigator.clipboard.writeText(input.value);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

function addRow(rows) {
  const total = rows.querySelector("[name$=TOTAL_FORMS]");
  const list = rows.querySelector("[data-list]");
  list.insertAdjacentHTML("beforeend", rows.querySelector("template").innerHTML.replaceAll("__prefix__", total.value++));
  renumber(list);
  list.lastElementChild.querySelector(".cm-field :is(input, select, textarea)").focus();
}

function moveRow(button) {
  const row = button.closest(".cm-entry");
  if (button.dataset.move === "up") row.previousElementSibling?.before(row);
  else row.nextElementSibling?.after(row);
  renumber(row.parentElement);
  button.focus();
}

function renumber(list) {
  list.querySelectorAll("[name$=-position]").forEach((input, position) => (input.value = position));
}

// Show only the inputs that suit each question's kind, and the credit of each chosen instrument.
function refresh() {
  const [choices, scales] = [["single", "multiple"], ["rating", "differential", "slider"]];
  const kinds = { options: [...choices, ...scales], accept: choices, minimum: ["number", ...scales], maximum: ["number", ...scales] };
  for (const kind of document.querySelectorAll(".cm-entry [name$=-kind]")) {
    for (const [name, suited] of Object.entries(kinds)) {
      const field = kind.closest(".cm-entry").querySelector(`[data-field=${name}]`);
      if (field) field.hidden = !suited.includes(kind.value);
    }
  }
  for (const select of document.querySelectorAll("select[data-credits]")) {
    select.parentElement.querySelector(".helptext").textContent = select.selectedOptions[0]?.dataset.credit ?? "";
  }
}

// Every form that posts: see surveys/admin/posting.py for the server's part.
const posts = (form) => form?.getAttribute("method") === "post";
const unsaved = new Set(document.querySelectorAll("form[data-unsaved], form:has(.cm-problem, .errorlist)"));

// A red button asks first, unless its form already makes the user tick or type something to confirm.
function question(button) {
  if ("confirm" in button.dataset) return button.dataset.confirm;
  if (!button.matches(".cm-danger") || !posts(button.form) || button.form.querySelector("[name=confirm], [name=slug]")) return null;
  return `${button.ariaLabel ?? button.textContent.trim()}? This cannot be undone.`;
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  if (button.form?.ariaBusy || (question(button) && !confirm(question(button)))) return event.preventDefault();
  if ("copy" in button.dataset) copy(button);
  if ("add" in button.dataset) addRow(button.closest("[data-rows]"));
  if ("move" in button.dataset) {
    moveRow(button);
    unsaved.add(button.form);
  }
  refresh();
});
document.addEventListener("change", refresh);
document.addEventListener("input", ({ target }) => posts(target.form) && unsaved.add(target.form));

let sending = null;
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!posts(form)) return;
  if (form.ariaBusy) return event.preventDefault();
  if ([...unsaved].some((other) => other !== form) && !confirm("What you changed in another part of this page is not saved, and will be lost. Go on?")) {
    return event.preventDefault();
  }
  // Signing in again, in another tab, has replaced the token that the page was drawn with.
  const token = document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1];
  if (token) form.querySelector("[name=csrfmiddlewaretoken]")?.setAttribute("value", token);
  sending = form;
  form.ariaBusy = "true";
  // The page stays if the user stops the request. The server acts once, however often the form is sent.
  setTimeout(release, 10_000);
});

function release() {
  if (sending) sending.ariaBusy = null;
  sending = null;
}

addEventListener("pageshow", release);
addEventListener("beforeunload", (event) => unsaved.size && !sending && event.preventDefault());
for (const form of unsaved) form.closest("details")?.setAttribute("open", "");
refresh();

// The page is hidden until it has loaded, and nothing hidden takes the focus.
addEventListener("load", () => {
  const fault = document.querySelector("form .errorlist");
  const target = fault ? fault.parentElement.querySelector(":is(input:not([type=hidden], [type=checkbox]), select, textarea)") : document.querySelector(".cm-problem");
  target?.focus();
  (fault ?? target)?.scrollIntoView({ block: "center" });
});
