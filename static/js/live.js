// Applies what the socket brings without disturbing the reader. A change that
// would move a row that is in use waits until the row is let go, or is asked for.
const button = document.getElementById("held");
const held = new Map(); // element -> its next state
let pointer = null;
let insistUntil = 0;

function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

function morph(element, content) {
  Idiomorph.morph(element, [...content.childNodes], {
    morphStyle: "innerHTML",
    ignoreActiveValue: false,
    callbacks: {
      // What is open, ticked or chosen belongs to the reader.
      beforeAttributeUpdated: (name) => name !== "open" && name !== "checked",
    },
  });
}

const pointedAt = (element) => pointer?.isConnected && element.contains(pointer);
const inUse = (row) => row.querySelector(":checked, details[open], :focus-visible");

// disturbs reports whether next would move the row under the pointer, or take away one in use.
function disturbs(region, next) {
  return [...region.querySelectorAll("[data-rows]")].some((list) => {
    const rows = [...list.children];
    const ids = [...(next.getElementById(list.id)?.children ?? [])].map((row) => row.id);
    return rows.some((row, i) => (pointedAt(row) && ids[i] !== row.id) || (inUse(row) && !ids.includes(row.id)));
  });
}

function applyRegion(region, next, insist) {
  if (region.querySelector("[data-moving]")) return false;
  if (!insist && disturbs(region, next)) {
    // The rows stay where they are, but what they say is kept current.
    for (const row of region.querySelectorAll("[data-rows] > [id]")) {
      const fresh = next.getElementById(row.id);
      if (fresh) morph(row, fresh.cloneNode(true));
    }
    return false;
  }
  morph(region, next);
  return true;
}

function flush(insist = Date.now() < insistUntil) {
  if (held.size === 0) return;
  for (const [element, content] of held) {
    if (!element.isConnected || applyRegion(element, content, insist)) held.delete(element);
    htmx.process(element);
  }
  button.hidden = held.size === 0;
  document.dispatchEvent(new CustomEvent("live:updated"));
}

document.addEventListener("live:region", ({ detail }) => {
  const region = document.getElementById(detail.id);
  if (!region) return;
  held.set(region, parse(detail.html));
  flush();
});

document.addEventListener("pointermove", ({ target, pointerType }) => {
  const before = pointer;
  pointer = pointerType === "touch" ? null : target;
  if (before?.closest("[data-rows]") !== pointer?.closest("[data-rows]")) flush();
});
document.documentElement.addEventListener("pointerleave", () => {
  pointer = null;
  flush();
});
for (const name of ["change", "live:release"]) document.addEventListener(name, () => flush());
document.addEventListener("toggle", () => flush(), true);
button.addEventListener("click", () => flush(true));

// People expect to see at once what they themselves changed.
document.addEventListener("htmx:afterOnLoad", ({ detail }) => {
  if (!detail.xhr.getResponseHeader("Drover-Notice")) return;
  insistUntil = Date.now() + 1500;
  flush();
});
