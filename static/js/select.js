// Counts the ticked rows of a table, and ticks or clears them all: those of the page, or all that match its filter.
const boxes = () => [...document.querySelectorAll("[data-select]")];
const matching = () => document.querySelector("[data-select-matching]");

function count() {
  const all = document.querySelector("[data-select-all]");
  if (!all) return;
  // Rows that arrive meanwhile match too.
  if (matching()?.checked) for (const box of boxes()) box.checked = true;
  const ticked = boxes().filter((box) => box.checked);
  all.checked = ticked.length > 0 && ticked.length === boxes().length;
  all.indeterminate = ticked.length > 0 && !all.checked;
  const total = matching()?.checked ? `All ${matching().dataset.selectMatching}` : new Set(ticked.map((box) => box.value)).size;
  for (const label of document.querySelectorAll("[data-select-count]")) label.textContent = total;
}

document.addEventListener("click", ({ target }) => {
  const all = target.closest("[data-select-all], [data-select-none], [data-select-matching]");
  if (!all && !target.matches("[data-select]")) return;
  if (matching() && all !== matching()) matching().checked = false;
  for (const box of boxes()) if (all || box.value === target.value) box.checked = Boolean((all ?? target).checked);
  count();
});
// Rows that have been dealt with are let go, so that the page may take them away.
document.getElementById("review").addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.xhr.status === 204) document.querySelector("[data-select-none]")?.click();
});
document.getElementById("review").addEventListener("htmx:afterSwap", ({ target }) => {
  if (target.querySelector("#outcomes")) document.querySelector("[data-select-none]")?.click();
});
for (const name of ["live:updated", "htmx:afterSettle"]) document.addEventListener(name, count);
