// Counts the ticked rows of a table, and ticks or clears them all.
const boxes = () => [...document.querySelectorAll("[data-select]")];

function count() {
  const all = document.querySelector("[data-select-all]");
  if (!all) return;
  const ticked = boxes().filter((box) => box.checked).length;
  all.checked = ticked > 0 && ticked === boxes().length;
  all.indeterminate = ticked > 0 && !all.checked;
  for (const label of document.querySelectorAll("[data-select-count]")) label.textContent = ticked;
}

document.addEventListener("click", ({ target }) => {
  const all = target.closest("[data-select-all], [data-select-none]");
  if (all) for (const box of boxes()) box.checked = Boolean(all.checked);
  if (all || target.matches("[data-select]")) count();
});
// Rows that have been dealt with are let go, so that the page may take them away.
document.getElementById("review").addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.xhr.status === 204) document.querySelector("[data-select-none]")?.click();
});
document.getElementById("review").addEventListener("htmx:afterSwap", ({ target }) => {
  if (target.querySelector("#outcomes")) document.querySelector("[data-select-none]")?.click();
});
for (const name of ["live:updated", "htmx:afterSettle"]) document.addEventListener(name, count);
