// The filter bar works without this. It closes a menu on Escape or a click elsewhere, and keeps empty boxes out of the address.
(() => {
  const open = () => document.querySelector(".filter-menu[open]");
  document.addEventListener("click", (event) => {
    if (open() && !open().contains(event.target)) open().open = false;
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !open()) return;
    open().querySelector("summary").focus();
    open().open = false;
  });
  document.querySelector("form.filter-bar")?.addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
  });
})();
