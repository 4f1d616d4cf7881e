// Has the browser ask before it leaves an editor that holds something unsaved.
const editor = () => document.getElementById("edit");
// The plan comes with the preview, and is nothing that the person typed.
const fields = () => JSON.stringify([...new FormData(editor())].filter(([name]) => name !== "plan"));

if (editor() instanceof HTMLFormElement) {
  let saved = fields();
  // This comes before htmx follows the answer to the next page.
  document.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
    if (detail.elt === editor() && detail.xhr.status === 204) saved = fields();
  });
  addEventListener("beforeunload", (event) => {
    if (fields() !== saved) event.preventDefault();
  });
}
