// Keeps a person's place in a form that the server draws again.
Idiomorph.defaults.ignoreActiveValue = true;

document.addEventListener("htmx:afterSettle", ({ detail }) => {
  if (detail.xhr?.status !== 422) return;
  detail.target.querySelector("[aria-invalid=true]")?.focus();
});

// A field that is being corrected stops complaining.
document.addEventListener("input", ({ target }) => {
  target.removeAttribute("aria-invalid");
  for (const fault of target.closest(".field")?.querySelectorAll(".fault") ?? []) fault.remove();
});

// A form that is used again and again, such as "add a tag", empties once it has worked.
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.xhr.status < 300 && detail.elt.matches("form[data-reset]")) {
    for (const input of detail.elt.querySelectorAll("input[type=text]")) input.value = "";
  }
});

// Filters that are not set stay out of the address.
document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (detail.verb !== "get") return;
  for (const [name, value] of [...detail.formData]) if (value === "") detail.formData.delete(name);
});
