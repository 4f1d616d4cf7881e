// Runs each combobox: fetches what its field offers, and moves through that by key or pointer.
// It tells the field of "offers:arrived" before it shows them, and of "offers:taken" for the one chosen.
const listOf = (field) => document.getElementById(field.getAttribute("aria-controls"));
const markedIn = (field) => listOf(field).querySelector("[aria-selected=true]");
const isField = (element) => element.matches?.("[data-offers]");
const tell = (field, name, detail) => field.dispatchEvent(new CustomEvent(name, { bubbles: true, detail }));
let asking = new AbortController();
let waiting = false; // what is listed is for an older text
let takeOnArrival = false;

function mark(field, option) {
  markedIn(field)?.setAttribute("aria-selected", "false");
  if (!option) return field.removeAttribute("aria-activedescendant");
  option.setAttribute("aria-selected", "true");
  field.setAttribute("aria-activedescendant", option.id);
  option.scrollIntoView({ block: "nearest" });
}

function close(field) {
  asking.abort();
  waiting = takeOnArrival = false;
  mark(field, null);
  listOf(field).hidden = true;
  field.setAttribute("aria-expanded", "false");
}

async function ask(field, delay) {
  asking.abort();
  const { signal } = (asking = new AbortController());
  waiting = true;
  const suggests = "suggest" in field.dataset;
  if (suggests) mark(field, null);
  await new Promise((resolve) => setTimeout(resolve, delay));
  const typed = suggests ? field.value.slice(0, field.selectionStart) : field.value;
  const page = document.createElement("template");
  let fault = "";
  try {
    const headers = { "HX-Request": "true", "Drover-Domain": document.body.dataset.domain };
    const response = await fetch(field.dataset.offers + encodeURIComponent(typed.toWellFormed()), { signal, headers });
    if (response.ok) page.innerHTML = await response.text();
    else fault = await response.text();
  } catch {
    fault = "Drover cannot be reached.";
  }
  if (signal.aborted || !field.isConnected) return;
  const list = listOf(field);
  list.replaceChildren(page.content);
  tell(field, "offers:arrived", { list, fault });
  [...list.children].forEach((option, i) => (option.id = `${list.id}-${i}`));
  list.hidden = list.children.length === 0;
  list.scrollTop = 0;
  field.setAttribute("aria-expanded", !list.hidden);
  mark(field, suggests ? null : list.firstElementChild);
  // An early Enter may lead to a page, but never presses a button that nobody has seen.
  if (takeOnArrival && markedIn(field)?.dataset.url) tell(field, "offers:taken", markedIn(field));
  waiting = takeOnArrival = false;
}

document.addEventListener("offers:wanted", ({ target }) => ask(target, 0));
document.addEventListener("offers:unwanted", ({ target }) => close(target));
document.addEventListener("input", ({ target }) => isField(target) && ask(target, 90));
document.addEventListener("focusout", ({ target }) => target.matches?.("[data-suggest]") && target.isConnected && close(target));

document.addEventListener("keydown", (event) => {
  const { target: field, key } = event;
  if (!isField(field) || event.isComposing) return;
  const list = listOf(field);
  const marked = markedIn(field);
  const suggests = "suggest" in field.dataset;
  if (key === "ArrowDown" && list.hidden) ask(field, 0);
  else if (key === "ArrowDown") mark(field, marked?.nextElementSibling ?? list.firstElementChild);
  else if (key === "ArrowUp" && !list.hidden) mark(field, marked?.previousElementSibling ?? list.lastElementChild);
  else if (key === "Enter" && waiting && !suggests) takeOnArrival = true;
  else if (marked && (key === "Enter" || (key === "Tab" && suggests && !event.shiftKey))) tell(field, "offers:taken", marked);
  else if (key === "Escape" && suggests && !list.hidden) close(field);
  else return void (key === "Enter" && close(field));
  event.preventDefault();
});

// The focus stays in the field.
document.addEventListener("mousedown", (event) => event.target.closest(".offers") && event.preventDefault());
document.addEventListener("click", ({ target }) => {
  const option = target.closest(".offers > [role=option]");
  if (option) tell(document.querySelector(`[aria-controls="${option.parentElement.id}"]`), "offers:taken", option);
  else if (target.matches("[data-suggest]") && target.value === "") ask(target, 0);
});

// A suggestion replaces the text up to the end of the word under the caret.
document.addEventListener("offers:taken", ({ target: field, detail: { dataset } }) => {
  if (!("suggest" in field.dataset)) return;
  const rest = field.value.slice(field.selectionStart).replace(/^[^\s,()]*/, "");
  const partial = "partial" in dataset;
  const text = dataset.text + (partial || rest ? "" : " ");
  field.value = text + rest;
  field.setSelectionRange(text.length, text.length);
  // Half a condition is not worth a search, only more suggestions.
  if (partial) return void ask(field, 0);
  field.dispatchEvent(new Event("input", { bubbles: true }));
  close(field);
});
