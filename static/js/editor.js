// Gives a code textarea line numbers, marks on faulty lines, and indentation that carries on.
const area = () => document.querySelector(".editor textarea");

function number() {
  if (!area()) return;
  const gutter = area().previousElementSibling;
  const style = getComputedStyle(area());
  const height = parseFloat(style.lineHeight);
  const faulty = new Set([...document.querySelectorAll("[data-line]")].map((link) => Number(link.dataset.line)));
  // Only the lines in view are numbered, so a long template costs no more than a short one.
  const first = Math.floor(area().scrollTop / height) + 1;
  const last = Math.min(area().value.split("\n").length, first + Math.ceil(area().clientHeight / height));
  const lines = document.createElement("div");
  for (let line = first; line <= last; line++) {
    const label = lines.appendChild(document.createElement("div"));
    label.textContent = line;
    label.classList.toggle("faulty", faulty.has(line));
  }
  lines.style.translate = `0 ${-(area().scrollTop % height)}px`;
  gutter.replaceChildren(lines);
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
  const lines = area().value.split("\n");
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
  for (const name of ["input", "scroll", "pointerup", "htmx:afterSwap"]) document.addEventListener(name, number, true);
  number();
}
