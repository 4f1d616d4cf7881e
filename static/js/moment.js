// Shows a moment in the reader's own time zone. The form posts it in UTC, in the field that data-moment names.
const fields = () => document.querySelectorAll("[data-moment]");
const utcOf = (field) => field.form.elements[field.dataset.moment];

function show() {
  for (const field of fields()) {
    const utc = new Date(utcOf(field).value);
    if (!field.value && !field.validity.badInput && !isNaN(utc)) field.value = new Date(utc - utc.getTimezoneOffset() * 60000).toISOString().slice(0, 19).replace(/:00$/, "");
    field.nextElementSibling.textContent = Intl.DateTimeFormat().resolvedOptions().timeZone;
  }
}

document.addEventListener("input", ({ target }) => {
  if (target.matches("[data-moment]")) utcOf(target).value = target.value && new Date(target.value).toISOString();
});

// Half a date reads as none, which would start a change at once.
document.addEventListener("htmx:confirm", (event) => {
  const unfinished = [...fields()].find((field) => field.form === event.detail.elt && field.validity.badInput);
  if (!unfinished) return;
  event.preventDefault();
  unfinished.closest("details").open = true;
  unfinished.reportValidity();
});

show();
document.addEventListener("htmx:afterSwap", show);
