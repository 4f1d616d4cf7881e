// Opens the dialog in which a change is looked over, when the server has filled it.
const dialog = document.getElementById("review");

dialog.addEventListener("htmx:afterSwap", ({ target }) => {
  // A part that fetches itself again, or a choice that is asked about anew, leaves the reader where they are.
  if (target !== dialog || (dialog.open && document.activeElement.matches("#review select"))) return;
  if (!dialog.open) dialog.showModal();
  dialog.querySelector("[data-close]").focus({ preventScroll: true });
  dialog.scrollTop = 0;
});
dialog.addEventListener("click", ({ target }) => target.closest("[data-close]") && dialog.close());
// A refusal closes it too: its notice would be behind the dialog.
dialog.addEventListener("htmx:afterRequest", ({ detail }) => detail.xhr.status !== 200 && dialog.close());
// What it was following is of no interest once it is closed.
dialog.addEventListener("htmx:beforeRequest", (event) => dialog.open || event.preventDefault());
