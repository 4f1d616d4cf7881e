// Follows the system's light or dark setting until the person picks the other.
// It runs before the first paint, so a page never flashes in the wrong theme.
(() => {
  const root = document.documentElement;
  if (localStorage.theme) root.dataset.theme = localStorage.theme;

  document.addEventListener("click", (event) => {
    if (!event.target.closest("[data-theme-toggle]")) return;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const next = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
    root.dataset.theme = next;
    if (next === system) localStorage.removeItem("theme");
    else localStorage.theme = next;
  });
})();
