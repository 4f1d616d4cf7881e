// Makes a box a stop for Tab while it has something to scroll to, so that arrow keys can get there.
const BOXES = ".scroll, .value, .reach, .items.long, .reference, .last-output pre, #sources, #trial";
const marked = new WeakSet();

function mark() {
  const boxes = [...document.querySelectorAll(BOXES)].filter((box) => marked.has(box) || !box.hasAttribute("tabindex"));
  const scrolling = boxes.map((box) => box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight);
  boxes.forEach((box, i) => {
    marked.add(box);
    if (scrolling[i]) box.tabIndex = 0;
    else box.removeAttribute("tabindex");
  });
}

new ResizeObserver(mark).observe(document.body);
for (const name of ["live:updated", "htmx:afterSettle", "toggle"]) document.addEventListener(name, mark, true);
