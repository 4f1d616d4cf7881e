// Looks a page over from within. Each check returns its complaints.
window.inspect = (() => {
  const CONTROLS = "a[href], button, input, select, textarea, summary, [tabindex='0'], [role=button], [hx-post]:not(form, [hx-trigger])";
  const describe = (element) => element.cloneNode(false).outerHTML.slice(0, 160) + " " + element.textContent.trim().slice(0, 40);
  const shown = (element) => element.isConnected && element.checkVisibility({ visibilityProperty: true });
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));

  async function violations(scope, rules) {
    const options = { resultTypes: ["violations"], preload: false, selectors: false, elementRef: true };
    if (rules) options.runOnly = rules;
    const { violations } = await axe.run(scope, options);
    return violations.flatMap(({ id, nodes }) =>
      nodes
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .slice(0, 3)
        .map(({ element, failureSummary }) => `${id}: ${describe(element)}: ${failureSummary.replace(/\s+/g, " ").slice(0, 300)}`),
    );
  }

  // themes runs every rule in the light theme, and in the dark one those that read colours.
  async function themes(scope) {
    const found = [];
    for (const [theme, rules] of [["light"], ["dark", ["color-contrast", "link-in-text-block"]]]) {
      document.documentElement.dataset.theme = theme;
      found.push(...(await violations(scope, rules)).map((text) => `${theme}: ${text}`));
    }
    delete document.documentElement.dataset.theme;
    return found;
  }

  // narrow checks the fit, and the rules that hidden labels and new scroll bars can break.
  async function narrow(scope) {
    await frame();
    await frame();
    const found = await violations(scope, ["scrollable-region-focusable", "button-name", "link-name"]);
    const root = document.querySelector("dialog:is(:modal, :popover-open)") ?? document.documentElement;
    const edge = Math.min(root.getBoundingClientRect().right, innerWidth);
    if (root.scrollWidth > root.clientWidth || root.getBoundingClientRect().right > innerWidth) {
      const culprit = [...root.querySelectorAll("*")].findLast((e) => e.getBoundingClientRect().right > edge && !e.closest(".scroll"));
      found.push(`it is ${root.scrollWidth} px wide: ${describe(culprit ?? root)}`);
    }
    return found.map((text) => `at ${innerWidth} px: ${text}`);
  }

  // A ring may be drawn around the control, or around the label or box that holds it.
  function ringed(element) {
    for (let e = element, depth = 0; e && depth < 3; e = e.parentElement, depth++) {
      const { outlineStyle, outlineWidth } = getComputedStyle(e);
      if (outlineStyle !== "none" && parseFloat(outlineWidth) > 0) return true;
    }
    // The palette's one field fills its dialog, and shows a caret.
    return element.id === "palette-text";
  }

  let walk;

  // beginWalk notes where Tab leads from the start of scope. A button after the rest is the finish.
  function beginWalk(scope) {
    const root = document.querySelector(scope);
    const [start, finish] = [document.createElement("button"), document.createElement("button")];
    const listening = new AbortController();
    const controls = [...root.querySelectorAll(CONTROLS)].filter((e) => shown(e) && !e.matches(":disabled"));
    walk = { controls, start, finish, listening, reached: new Set(), found: [], ended: false };
    root.prepend(start);
    root.append(finish);
    start.focus();
    addEventListener("keydown", (event) => walk.ended && event.preventDefault(), { signal: listening.signal });
    addEventListener(
      "keyup",
      () => {
        const target = document.activeElement;
        if ((walk.ended ||= target === finish) || walk.reached.has(target)) return;
        walk.reached.add(target);
        if (!ringed(target)) walk.found.push(`the focus does not show on ${describe(target)}`);
      },
      { signal: listening.signal },
    );
    return controls.filter((e) => e.tabIndex >= 0).length;
  }

  function endWalk() {
    const { controls, reached, found, ended } = walk;
    if (!ended) found.push(`Tab is trapped at ${describe(document.activeElement)}`);
    // Arrow keys lead on within a group of radio buttons, and within a log.
    const byArrows = (e) => [...reached].some((r) => (e.type === "radio" ? r.name === e.name : r.closest(".viewer-box")?.contains(e)));
    const missed = controls.filter((e) => ended && shown(e) && !reached.has(e) && !byArrows(e));
    walk.listening.abort();
    walk.start.remove();
    walk.finish.remove();
    return [...found.slice(0, 3), ...missed.slice(0, 3).map((e) => `Tab does not reach ${describe(e)}`)];
  }

  return { themes, narrow, beginWalk, endWalk, walked: () => walk.ended };
})();
