// Asks an hx-confirm question in the console's own dialog.
const dialog = document.getElementById("confirm");

document.addEventListener("htmx:confirm", (event) => {
  if (!event.detail.question) return;
  event.preventDefault();
  const { consequence, verb } = event.detail.elt.dataset;
  dialog.querySelector("h2").textContent = event.detail.question;
  dialog.querySelector("p").textContent = consequence;
  dialog.querySelector("[value=yes]").textContent = verb;
  dialog.returnValue = "";
  dialog.onclose = () => dialog.returnValue === "yes" && event.detail.issueRequest(true);
  dialog.showModal();
});
