// Colours the YAML that a page shows.
import { blocks, colour } from "./yaml.js";

function paint() {
  for (const code of document.querySelectorAll(".yaml .code")) {
    const rows = [...code.children];
    const lines = rows.map((row) => row.textContent);
    const inBlock = blocks(lines);
    rows.forEach((row, i) => row.firstElementChild || row.replaceChildren(...colour(lines[i], inBlock[i])));
  }
}

paint();
document.addEventListener("live:updated", paint);
