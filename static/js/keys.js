// Keyboard shortcuts: "/" searches, and Ctrl-Enter or Cmd-Enter submits the form in hand.
document.addEventListener("keydown", (event) => {
  const command = event.ctrlKey || event.metaKey;
  if (event.key === "Enter" && command) {
    event.target.form?.requestSubmit();
  } else if (event.key === "/" && !command && !event.target.matches("input:not([type=checkbox]), textarea, select")) {
    const search = document.querySelector("input[type=search]");
    if (!search) return;
    event.preventDefault();
    search.select();
  }
});

// Tab can leave a dialog that is a popover, and the browser then gives the focus back to nothing.
addEventListener("keydown", (event) => {
  const dialog = event.key === "Escape" && !event.defaultPrevented && document.querySelector("dialog:popover-open");
  if (dialog) document.querySelector(`[popovertarget="${dialog.id}"]:not([popovertargetaction])`)?.focus();
});
