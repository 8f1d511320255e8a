// The filter bar works without this. It closes a menu on Escape or a click elsewhere, and keeps empty boxes out of the address.
(() => {
  const bar = document.querySelector(".filter-bar");
  if (!bar) return;
  const open = () => bar.querySelector("details[open]");
  document.addEventListener("click", (event) => {
    if (open() && !open().contains(event.target)) open().open = false;
  });
  bar.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !open()) return;
    open().querySelector("summary").focus();
    open().open = false;
  });
  bar.addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
  });
})();
