// Ctrl-K or Cmd-K finds any page, object or command, and "?" lists the keys. Closing a dialog gives the focus back.
const palette = document.getElementById("palette");
const keys = document.getElementById("keys");
const field = document.getElementById("palette-text");
const buttons = new WeakMap(); // an offer -> the button that it presses
const tell = (name) => field.dispatchEvent(new Event(name, { bubbles: true }));

function open() {
  field.value = "";
  palette.showModal();
  tell("offers:wanted");
}

// The page's own buttons are commands too, and ask whatever they would have asked.
function commands() {
  const own = document.querySelectorAll("main :is(.page-head, .intro, .bulk, .card-head.tools) .button:not(:disabled, .square), main [id^=operate-]");
  return [...[...own].filter((button) => button.checkVisibility()), ...document.querySelectorAll("[data-command]")];
}

function offerCommands({ detail: { list, fault } }) {
  const text = field.value.trim().toLowerCase();
  const fixed = list.querySelector("[data-kind=search]");
  for (const button of commands()) {
    const label = button.dataset.command ?? button.textContent.trim();
    const listed = [...list.children].some((offer) => offer.dataset.url === button.getAttribute("href"));
    if (listed || !text.split(/\s+/).every((word) => label.toLowerCase().includes(word))) continue;
    const offer = palette.querySelector("template").content.firstElementChild.cloneNode(true);
    offer.querySelector(".label").textContent = label;
    offer.querySelector(".muted").textContent = button.dataset.command ? "" : button.closest(".bulk") ? "The selection" : document.querySelector("h1")?.textContent;
    buttons.set(offer, button);
    list.insertBefore(offer, fixed);
  }
  palette.querySelector("[role=status]").textContent = fault || `${list.children.length} to choose from`;
}

if (palette) {
  if (/Mac|iP/.test(navigator.platform)) document.querySelector("#find kbd").textContent = "⌘ K";
  document.getElementById("find").addEventListener("click", open);
  document.getElementById("show-keys").addEventListener("click", () => {
    palette.close();
    keys.showModal();
  });
  field.addEventListener("offers:arrived", offerCommands);
  field.addEventListener("offers:taken", ({ detail: offer }) => {
    palette.close();
    if (buttons.has(offer)) buttons.get(offer).click();
    else location.assign(offer.dataset.url);
  });
  palette.addEventListener("close", () => palette.open || tell("offers:unwanted"));
  palette.addEventListener("click", ({ target }) => (target === palette || target.closest("[data-close]")) && palette.close());

  document.addEventListener("keydown", (event) => {
    const command = (event.ctrlKey || event.metaKey) && !event.altKey;
    const busy = document.querySelector("dialog:modal");
    if (command && !event.shiftKey && event.key.toLowerCase() === "k") {
      event.preventDefault();
      if (palette.open) palette.close();
      else if (!busy) open();
    } else if (event.key === "?" && !command && !busy && !event.target.matches("input:not([type=checkbox], [type=radio]), textarea, select")) {
      event.preventDefault();
      keys.showModal();
    }
  });
}
