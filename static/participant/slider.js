// The number box holds the answer, and serves the keyboard. The slider beside it has no handle until it is touched.
for (const slider of document.querySelectorAll(".slider")) {
  const [range, box] = slider.querySelectorAll("input");
  const decline = slider.parentElement.querySelector(".no-response input");
  const show = () => {
    range.toggleAttribute("data-unanswered", box.value === "");
    if (box.value !== "") range.value = box.value;
    if (box.value !== "" && decline) decline.checked = false;
  };
  const take = () => {
    box.value = range.value;
    box.dispatchEvent(new Event("input", { bubbles: true }));
  };
  // A tap where the unseen handle already stands changes nothing, and is an answer all the same.
  for (const type of ["input", "click"]) range.addEventListener(type, take);
  box.addEventListener("input", show);
  decline?.addEventListener("change", () => {
    if (decline.checked) box.value = "";
    show();
  });
  addEventListener("pageshow", show);
  show();
}
