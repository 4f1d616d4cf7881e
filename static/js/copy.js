// Copies the text of a [data-copy] button.
document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  try {
    await navigator.clipboard.writeText(button.dataset.copy);
  } catch {
    button.dispatchEvent(new CustomEvent("toast", { bubbles: true, detail: { value: "The browser did not allow copying.", bad: true } }));
    return;
  }
  button.classList.add("copied");
  setTimeout(() => button.classList.remove("copied"), 1500);
});
