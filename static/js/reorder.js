// Moves and removes the rows of a [data-reorder] list, by pointer or by keyboard. A row with
// data-move posts its new position there; in a form, the order of the fields is the result.
const EDGE = 60; // dragging this near the top or bottom scrolls
let move = null;

const gripOf = (row) => row?.querySelector("[data-grip]");
const position = (row) => [...row.parentElement.children].indexOf(row) + 1;
const place = (row) => `position ${position(row)} of ${row.parentElement.children.length}`;
const say = (text) => (document.getElementById("reorder-news").textContent = text);
const edited = (list) => list.dispatchEvent(new Event("input", { bubbles: true }));

// shift moves the neighbour instead of the row, which would lose the focus and the pointer.
function shift(row, up) {
  const other = up ? row.previousElementSibling : row.nextElementSibling;
  if (!gripOf(other)) return false;
  if (up) row.after(other);
  else row.before(other);
  return true;
}

function restore({ row, from }) {
  while (position(row) !== from && shift(row, position(row) > from));
}

function lift(grip) {
  const row = grip.closest("[data-reorder] > *");
  move = { grip, row, from: position(row), name: grip.dataset.grip };
  row.dataset.moving = "";
  grip.ariaPressed = "true";
  say(`Picked up ${move.name}, at ${place(row)}.`);
}

async function drop(keep) {
  const ended = move;
  const { grip, row, from, name } = ended;
  move = null;
  grip.ariaPressed = "false";
  if (!keep) restore(ended);
  let moved = position(row) !== from;
  if (moved && row.dataset.move) {
    row.addEventListener("htmx:afterRequest", ({ detail }) => (moved = detail.xhr.status === 204), { once: true });
    await htmx.ajax("POST", row.dataset.move, { source: row, swap: "none", values: { position: position(row) } }).catch(() => (moved = false));
    if (!moved) restore(ended);
  }
  delete row.dataset.moving;
  say(moved ? `Moved ${name} to ${place(row)}.` : `Left ${name} at ${place(row)}.`);
  if (moved) edited(row.parentElement);
  document.dispatchEvent(new CustomEvent("live:release"));
}

// A move that the server has yet to answer must end before the next begins.
const free = () => !document.querySelector("[data-moving]");

document.addEventListener("pointerdown", (event) => {
  const grip = event.target.closest("[data-grip]");
  if (move) drop(false);
  if (!grip || event.button !== 0 || !free()) return;
  grip.setPointerCapture(event.pointerId);
  lift(grip);
  move.dragged = true;
});

document.addEventListener("pointermove", ({ clientY }) => {
  if (!move?.dragged) return;
  if (clientY < EDGE || clientY > innerHeight - EDGE) scrollBy(0, clientY < EDGE ? -12 : 12);
  const { row } = move;
  const middle = (other) => other && other.getBoundingClientRect().top + other.offsetHeight / 2;
  while (clientY < middle(row.previousElementSibling) && shift(row, true));
  while (clientY > middle(row.nextElementSibling) && shift(row, false));
});

document.addEventListener("pointerup", () => move?.dragged && drop(true));
document.addEventListener("pointercancel", () => move?.dragged && drop(false));
document.addEventListener("focusout", ({ target }) => target === move?.grip && drop(false));

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && move) return drop(false);
  if (!event.target.matches("[data-grip]") || !["ArrowUp", "ArrowDown"].includes(event.key)) return;
  event.preventDefault();
  if (free()) lift(event.target);
  if (!move) return;
  const shifted = shift(move.row, event.key === "ArrowUp");
  move.grip.scrollIntoView({ block: "nearest" });
  say(`${move.name} ${shifted ? "is at" : "can go no further than"} ${place(move.row)}. Enter keeps it there, Escape puts it back.`);
});

document.addEventListener("click", ({ target, detail }) => {
  // A click with no count is Enter or Space.
  const grip = detail === 0 && target.closest("[data-grip]");
  if (grip && move) drop(true);
  else if (grip && free()) lift(grip);

  const row = target.closest("[data-remove-row]")?.closest("[data-reorder] > *");
  if (!row) return;
  const list = row.parentElement;
  say(`Removed the row at ${place(row)}.`);
  (gripOf(row.nextElementSibling ?? row.previousElementSibling) ?? list.parentElement.querySelector("[data-add-row]")).focus();
  row.remove();
  edited(list);
});
