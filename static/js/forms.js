// Keeps a person's place in a form that the server draws again.
Idiomorph.defaults.ignoreActiveValue = true;
// The server never sends a secret back, so it must not empty the field.
Idiomorph.defaults.callbacks.beforeAttributeUpdated = (name, element) => !(name === "value" && element.matches("[data-secret]"));

document.addEventListener("htmx:afterSettle", ({ detail }) => {
  if (detail.xhr?.status !== 422) return;
  detail.target.querySelector("[aria-invalid=true]")?.focus();
});

// A row that has just been added is the one to type in.
document.addEventListener("htmx:afterSettle", ({ detail }) => {
  if (detail.requestConfig && detail.target.matches(".form-rows")) detail.target.lastElementChild.querySelector("input[type=text]:enabled")?.focus();
});

// A field that is being corrected stops complaining.
document.addEventListener("input", ({ target }) => {
  target.removeAttribute("aria-invalid");
  for (const fault of target.closest(".field")?.querySelectorAll(".fault") ?? []) fault.remove();
});

// A form that is used again and again, such as "add a tag", empties once it has worked.
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.xhr.status === 204 && detail.elt.matches("form[data-reset]")) {
    for (const input of detail.elt.querySelectorAll("input[type=text], textarea")) input.value = "";
  }
});

document.addEventListener("htmx:configRequest", ({ detail }) => {
  // Another tab may have switched domain since this page was drawn.
  detail.headers["Drover-Domain"] = document.body.dataset.domain;
  // A preview has no need of most secrets.
  for (const { name, form } of document.querySelectorAll("[data-secret]:not([data-secret=previewed])")) if (detail.elt !== form) detail.formData.delete(name);
  // Filters that are not set stay out of the address.
  if (detail.verb !== "get") return;
  for (const [name, value] of [...detail.formData]) if (value === "") detail.formData.delete(name);
});
