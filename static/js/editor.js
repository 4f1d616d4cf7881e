// Gives a code textarea line numbers, colours, faults on their lines, and indentation that carries on.
// The colours are a copy of the lines in view, behind the textarea's own text, which is made transparent.
import { blocks, colour } from "./yaml.js";

const MAX_COLOURED = 200_000; // a longer text stays plain, so that typing is quick
const area = () => document.querySelector(".editor textarea");
let lines, inBlock;

function read() {
  lines = area().value.split("\n");
  inBlock = area().textLength <= MAX_COLOURED ? blocks(lines) : null;
  draw();
}

function draw() {
  const editor = area().closest(".editor");
  const { scrollTop, scrollLeft, clientWidth, clientHeight } = area();
  const height = parseFloat(getComputedStyle(area()).lineHeight);
  const faults = Map.groupBy(document.querySelectorAll("[data-line]"), (link) => Number(link.dataset.line));
  // Only the lines in view are drawn, so a long template costs no more than a short one.
  const first = Math.max(Math.floor(scrollTop / height) - 1, 0);
  const last = Math.min(lines.length, first + Math.ceil(clientHeight / height) + 2);
  const numbers = document.createElement("div");
  const copy = document.createElement("div");
  for (let i = first; i < last; i++) {
    const number = numbers.appendChild(document.createElement("div"));
    const row = copy.appendChild(document.createElement("div"));
    number.textContent = i + 1;
    if (inBlock) row.append(...colour(lines[i], inBlock[i]));
    if (!faults.has(i + 1)) continue;
    number.className = row.className = "faulty";
    row.dataset.fault = faults.get(i + 1)[0].dataset.fault;
  }
  numbers.style.translate = `0 ${first * height - scrollTop}px`;
  copy.style.translate = `${-scrollLeft}px ${first * height - scrollTop}px`;
  copy.style.width = `${scrollLeft + clientWidth}px`;
  editor.classList.toggle("coloured", Boolean(inBlock));
  editor.querySelector(".gutter").replaceChildren(numbers);
  editor.querySelector(".paint").replaceChildren(copy);
}

document.addEventListener("keydown", (event) => {
  if (event.target !== area() || event.key !== "Enter" || event.ctrlKey || event.metaKey || event.isComposing) return;
  const { value, selectionStart } = area();
  const line = value.slice(0, selectionStart).split("\n").at(-1);
  const indent = line.match(/^ *(- )?/)[0].length + (/:( [|>]-?)?$/.test(line) ? 2 : 0);
  // execCommand is the only way to insert text that the browser can undo.
  if (document.execCommand("insertText", false, "\n" + " ".repeat(indent))) event.preventDefault();
});

document.addEventListener("click", (event) => {
  const line = Number(event.target.closest("[data-line]")?.dataset.line);
  if (!line) return;
  const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  area().focus();
  area().setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
  area().scrollTop = (line - 4) * parseFloat(getComputedStyle(area()).lineHeight);
});

// A file that is opened is read here, so that its faults can be shown on their lines.
document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-open]") || !target.files[0]) return;
  const reader = new FileReader();
  reader.onload = () => {
    area().value = reader.result;
    area().dispatchEvent(new Event("input", { bubbles: true }));
    target.value = "";
  };
  reader.readAsText(target.files[0]);
});

if (area()) {
  document.addEventListener("input", ({ target }) => target === area() && read());
  document.addEventListener("htmx:afterSwap", read);
  document.addEventListener("scroll", ({ target }) => target === area() && draw(), true);
  read();
  new ResizeObserver(draw).observe(area());
}
