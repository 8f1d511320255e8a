// Keeps what has been entered on a page until the tab shows another one. A page without `data-page` keeps nothing.
// A panel may be refused storage, and then keeps nothing either.
try {
  const { page } = document.currentScript.dataset;
  const form = document.querySelector("main form");
  const kept = () => JSON.parse(sessionStorage.getItem("unsent")) ?? {};
  const keep = () => sessionStorage.setItem("unsent", JSON.stringify({ page, entries: [...new FormData(form)] }));

  // Back may bring up a page from the browser's memory after it was sent, or after the next person has sat down.
  addEventListener("pageshow", (event) => {
    if (event.persisted && (!page || kept().page !== page)) location.replace(location.pathname + location.search);
  });

  if (!page) {
    sessionStorage.removeItem("unsent");
  } else {
    for (const [name, value] of kept().page === page ? kept().entries : []) {
      for (const input of document.getElementsByName(name)) {
        if (input.type === "radio" || input.type === "checkbox") input.checked ||= input.value === value;
        else if (input.type !== "hidden") input.value = value;
      }
    }
    keep();
    for (const type of ["input", "change"]) form.addEventListener(type, keep);
  }
} catch (error) {
  if (error.name !== "SecurityError") throw error;
}
