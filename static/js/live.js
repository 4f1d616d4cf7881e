// Applies what the socket brings without disturbing the reader. A change that
// would move a row that is in use waits until the row is let go, or is asked for.
const MAX_LINES = 2000;
const button = document.getElementById("held");
const held = new Map(); // element -> its next state, or a feed's new lines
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

function applyLines(feed, lines, insist) {
  if (!insist && pointedAt(feed) && lines.children.length < MAX_LINES) return false;
  for (const line of [...lines.children]) {
    if (document.getElementById(line.id)) line.remove();
    else line.classList.add("arrived");
  }
  feed.prepend(lines);
  trim(feed);
  return true;
}

// trim bounds a feed's memory. What it drops can be fetched again as an older page.
function trim(feed) {
  const last = feed.children[MAX_LINES];
  if (!last?.dataset.until || pointedAt(feed) || last.getBoundingClientRect().top < 2 * innerHeight) return;
  while (last.nextElementSibling) last.nextElementSibling.remove();
  const more = feed.previousElementSibling.content.cloneNode(true);
  more.querySelector("button").setAttribute("hx-vals", JSON.stringify({ until: last.dataset.until }));
  feed.append(more);
  htmx.process(feed.lastElementChild);
}

function flush(insist = Date.now() < insistUntil) {
  if (held.size === 0) return;
  for (const [element, content] of held) {
    const apply = element.dataset.cursor ? applyLines : applyRegion;
    if (!element.isConnected || apply(element, content, insist)) held.delete(element);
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

document.addEventListener("live:lines", ({ detail }) => {
  const feed = document.getElementById(detail.id);
  if (!feed) return;
  const lines = parse(detail.html);
  if (held.has(feed)) lines.append(held.get(feed));
  held.set(feed, lines);
  feed.dataset.cursor = detail.cursor;
  flush();
});

document.addEventListener("pointermove", ({ target, pointerType }) => {
  const before = pointer;
  pointer = pointerType === "touch" ? null : target;
  if (before?.closest("[data-rows], [data-cursor]") !== pointer?.closest("[data-rows], [data-cursor]")) flush();
});
document.documentElement.addEventListener("pointerleave", () => {
  pointer = null;
  flush();
});
for (const name of ["change", "live:release"]) document.addEventListener(name, () => flush());
document.addEventListener("toggle", () => flush(), true);
button.addEventListener("click", () => flush(true));

// An older page may overlap what the feed has already.
document.addEventListener("htmx:afterSwap", () => {
  const seen = new Set();
  for (const line of document.querySelectorAll("[data-cursor] > [id]")) {
    if (seen.has(line.id)) line.remove();
    seen.add(line.id);
  }
});

// People expect to see at once what they themselves changed.
document.addEventListener("htmx:afterOnLoad", ({ detail }) => {
  if (!detail.xhr.getResponseHeader("Drover-Notice")) return;
  insistUntil = Date.now() + 1500;
  flush();
});
