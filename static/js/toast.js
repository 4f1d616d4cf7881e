// Shows brief notices: from the server, from other scripts, or left by the page before.
const tray = document.getElementById("toasts");

function show(text, bad) {
  const toast = document.createElement("div");
  toast.className = bad ? "toast bad" : "toast";
  toast.textContent = text;
  tray.replaceChildren(toast);
  setTimeout(() => toast.remove(), bad ? 9000 : 4000);
}

document.addEventListener("toast", (event) => show(event.detail.value, event.detail.bad));
document.addEventListener("htmx:sendError", () => show("Drover cannot be reached. Nothing was changed; try again.", true));
document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const plain = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  show(plain ? xhr.responseText : `The server answered with status ${xhr.status}.`, true);
});
document.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr } }) => {
  const notice = xhr.getResponseHeader("Drover-Notice");
  if (!notice) return;
  if (xhr.getResponseHeader("HX-Redirect")) sessionStorage.notice = decodeURIComponent(notice);
  else show(decodeURIComponent(notice));
});

if (sessionStorage.notice) show(sessionStorage.notice);
sessionStorage.removeItem("notice");
