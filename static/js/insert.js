// Types the text of a [data-insert] button into the expression that was last in hand.
let field = null;

document.addEventListener("focusin", ({ target }) => {
  if (target.matches("[data-expression]")) field = target;
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-insert]");
  if (!button) return;
  const into = document.getElementById(button.dataset.into) ?? field ?? document.querySelector("[data-expression]");
  into.focus();
  // A whole example takes the field's place. execCommand lets the browser undo that.
  if (button.dataset.into) into.select();
  document.execCommand("insertText", false, button.dataset.insert);
});
