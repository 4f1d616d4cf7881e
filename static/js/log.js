// Runs each log viewer: a bounded window on a log of any length, whose filters and position are in the page's address.
//
// The window holds every line from one place to another that had been written by its cursor. Each answer
// changes lines, places and cursor together, so a request that fails or is cut short can simply be made again.
const MAX_ROWS = 600;
const MARGIN = 400; // pixels from an end at which more is read
const BREATH = 150; // a busy log's lines then come in batches
const RETRY = 1000;
const VIEW = ["wrap", "line", "at"]; // the values in the address that are no filters

const placeOf = (row) => row.dataset.place;
const timeOf = (place) => new Date(parseInt(place.slice(0, 14), 16) / 1000).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" });
const localTime = (date) => new Date(date - date.getTimezoneOffset() * 60000).toISOString().slice(0, 19);

function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  // Tab would take hundreds of presses to leave the log, so it visits only the line in hand.
  for (const control of template.content.querySelectorAll("a, summary")) control.tabIndex = -1;
  return [...template.content.children];
}

// Lines is the window, as rows in a box that scrolls.
class Lines {
  from = "";
  to = "";
  older = false;
  newer = false;
  cursor = "";

  constructor(box, list) {
    this.box = box;
    this.list = list;
  }

  get below() {
    return this.box.scrollHeight - this.box.scrollTop - this.box.clientHeight;
  }

  find(place) {
    return [...this.list.children].find((row) => placeOf(row) >= place);
  }

  firstVisible() {
    const top = this.box.getBoundingClientRect().top;
    return [...this.list.children].find((row) => row.getBoundingClientRect().bottom > top + 1);
  }

  // steady makes a change without moving what is being read.
  steady(change) {
    const row = this.firstVisible();
    const top = row?.getBoundingClientRect().top;
    change();
    if (row?.isConnected) this.box.scrollTop += row.getBoundingClientRect().top - top;
  }

  replace(rows, { from, to, older, newer, cursor }) {
    Object.assign(this, { from, to, older, newer, cursor });
    this.list.replaceChildren(...rows);
  }

  // merge puts rows, which are in order, where they belong. A line that commits late belongs before some that are there.
  merge(rows) {
    let before = this.list.lastElementChild;
    for (const row of rows.toReversed()) {
      while (before && placeOf(before) > placeOf(row)) before = before.previousElementSibling;
      if (!before) this.list.prepend(row);
      else if (placeOf(before) !== placeOf(row)) before.after(row);
    }
    const last = rows.at(-1);
    if (last && placeOf(last) > this.to) this.to = placeOf(last);
  }

  dropOldest() {
    if (this.list.childElementCount <= MAX_ROWS) return;
    for (const row of [...this.list.children].slice(0, -MAX_ROWS)) row.remove();
    this.from = placeOf(this.list.firstElementChild);
    this.older = true;
  }

  dropNewest() {
    if (this.list.childElementCount <= MAX_ROWS) return;
    for (const row of [...this.list.children].slice(MAX_ROWS)) row.remove();
    this.to = placeOf(this.list.lastElementChild);
    this.newer = true;
  }
}

// Address is one viewer's values in the page's address.
class Address {
  constructor(prefix) {
    this.prefix = prefix;
    this.read();
  }

  read() {
    const own = [...new URLSearchParams(location.search)].filter(([name, value]) => value && name.startsWith(this.prefix));
    this.values = new URLSearchParams(own.map(([name, value]) => [name.slice(this.prefix.length), value]));
  }

  get(name) {
    return this.values.get(name) ?? "";
  }

  get filters() {
    return new URLSearchParams([...this.values].filter(([name]) => !VIEW.includes(name)));
  }

  // set changes some values. A step is something that Back undoes.
  set(changes, step) {
    for (const [name, value] of Object.entries(changes)) {
      if (value) this.values.set(name, value);
      else this.values.delete(name);
    }
    const url = new URL(location.href);
    for (const name of [...url.searchParams.keys()]) if (name.startsWith(this.prefix)) url.searchParams.delete(name);
    for (const [name, value] of this.values) url.searchParams.append(this.prefix + name, value);
    if (url.href === location.href) return;
    if (step) history.pushState(null, "", url);
    else history.replaceState(history.state, "", url);
  }
}

// Filters is the form above the lines.
class Filters {
  constructor(form) {
    this.fields = form.elements;
    this.plain = [...form.elements].filter(({ name }) => name && !["period", "since", "until"].includes(name));
  }

  show(address) {
    for (const field of this.plain) this.fill(field, address.get(field.name));
    const [since, until] = ["since", "until"].map((name) => address.get(name));
    const moment = (text) => (/^\d{4}-/.test(text) && !isNaN(new Date(text)) ? localTime(new Date(text)) : "");
    this.fill(this.fields.period, until || moment(since) ? "between" : since);
    this.fields.since.value = moment(since);
    this.fields.until.value = moment(until);
    this.reveal();
  }

  // A link may hold a choice that the list lacks.
  fill(field, value) {
    if (field.options && ![...field.options].some((option) => option.value === value)) field.add(new Option(value));
    field.value = value;
  }

  reveal() {
    for (const name of ["since", "until"]) this.fields[name].parentElement.hidden = this.fields.period.value !== "between";
  }

  values() {
    const values = Object.fromEntries(this.plain.map(({ name, value }) => [name, value.trim()]));
    const { period, since, until } = this.fields;
    const moment = ({ value }) => (isNaN(new Date(value)) ? "" : new Date(value).toISOString().replace(".000", ""));
    return period.value === "between" ? { ...values, since: moment(since), until: moment(until) } : { ...values, since: period.value, until: "" };
  }
}

class Viewer {
  following = true;
  // held says that the reader asked for the pause, so that scrolling to the end does not lift it.
  held = false;
  // opening is the window to begin anew with, if one is wanted.
  opening = null;
  // advancing says that the reader has come to the window's end, and wants what follows.
  advancing = false;
  // trouble is "lost" while the server is away, and "refused" once it has said no.
  trouble = "";
  // top is where this script last left the box, so that a lower value is the reader's doing.
  top = 0;

  constructor(root) {
    this.root = root;
    this.parts = Object.fromEntries([...root.querySelectorAll("[data-part]")].map((element) => [element.dataset.part, element]));
    this.lines = new Lines(this.parts.box, this.parts.list);
    this.address = new Address(root.dataset.prefix);
    this.filters = new Filters(this.parts.form);
    this.parts.filter.ariaExpanded = root.matches(".tall") && root.clientWidth > 620;
    this.listen();
    this.restore();
    this.run();
  }

  // restore shows what the address says.
  restore() {
    this.filters.show(this.address);
    if (this.address.filters.size > 0) this.parts.filter.ariaExpanded = true;
    const [at, line] = [this.address.get("at"), this.address.get("line")];
    this.open(at || line ? { at: at || line, centre: !at } : {});
  }

  open(opening) {
    clearTimeout(this.noting);
    this.opening = opening;
    this.following = !opening.at && !opening.start;
    this.held = this.advancing = false;
    if (this.trouble === "refused") this.trouble = "";
    this.interrupt();
  }

  interrupt() {
    this.request?.abort();
    this.draw();
  }

  filter(changes) {
    const before = String(this.address.filters);
    if (Object.entries(changes).every(([name, value]) => this.address.get(name) === value) && !this.trouble) return;
    this.address.set({ ...changes, line: "", at: "" }, true);
    if (String(this.address.filters) !== before || this.trouble) this.open({});
  }

  // without returns the changes that lift the filters, but for the plugin's instance, which its own links choose.
  without() {
    return Object.fromEntries([...this.address.filters.keys()].filter((name) => name !== "instance").map((name) => [name, ""]));
  }

  follow() {
    clearTimeout(this.noting);
    this.address.set({ line: "", at: "" });
    if (this.lines.newer || this.opening || this.trouble === "refused") return this.open({});
    this.following = true;
    this.held = false;
    this.draw();
    this.toEnd();
  }

  pause(held) {
    this.held ||= held;
    if (!this.following || this.opening) return;
    this.following = false;
    this.draw();
    this.note();
  }

  // note puts the reader's position in the address once it has settled.
  note() {
    clearTimeout(this.noting);
    this.noting = setTimeout(() => {
      const row = this.lines.firstVisible();
      if (row && !this.following && !this.opening) this.address.set({ at: placeOf(row) });
    }, 300);
  }

  toEnd() {
    this.parts.box.scrollTop = this.parts.box.scrollHeight;
    this.top = this.parts.box.scrollTop;
  }

  // scrolled acts on the reader's scrolling, if there has been any.
  scrolled() {
    const moved = this.parts.box.scrollTop - this.top;
    this.top = this.parts.box.scrollTop;
    if (this.opening || Math.abs(moved) < 1) return;
    if (moved < 0 && this.lines.below > 2) this.pause(false);
    if (!this.following) this.note();
    if (moved > 0) this.advance();
    else if (this.waiting && this.wantsOlder()) this.interrupt();
  }

  advance() {
    if (this.following || this.opening) return;
    if (!this.lines.newer) {
      if (!this.held && this.lines.below <= 2) this.follow();
    } else if (this.lines.below < MARGIN) {
      this.advancing = true;
      if (this.waiting) this.interrupt();
    }
  }

  wantsOlder() {
    return this.lines.older && this.parts.box.scrollTop < MARGIN;
  }

  // next returns what to ask for, and what to do with the answer.
  next() {
    const { lines, opening } = this;
    if (opening) return [opening.start ? { after: "" } : { at: opening.at ?? "" }, this.begin];
    if (this.advancing && lines.newer) return [{ after: lines.to }, this.append];
    if (this.wantsOlder()) return [{ before: lines.from }, this.prepend];
    // A window that is not at the end still takes the lines that commit late.
    return [{ cursor: lines.cursor, from: lines.from, to: lines.newer ? lines.to || "0".repeat(31) : "" }, this.take];
  }

  async run() {
    for (;;) {
      const { signal } = (this.request = new AbortController());
      const rest = (ms) => new Promise((resolve) => {
        if (signal.aborted) return resolve();
        signal.onabort = resolve;
        if (ms) setTimeout(resolve, ms);
      });
      if (document.hidden || this.trouble === "refused") {
        await rest();
        continue;
      }
      const [wanted, use] = this.next();
      this.waiting = use === this.take;
      try {
        const response = await this.fetch("", wanted, signal);
        const text = await response.text();
        if (signal.aborted) continue;
        if (response.status >= 400 && response.status < 500 && response.status !== 429) {
          this.refuse(text);
          continue;
        }
        if (!response.ok) throw new Error(response.statusText);
        const [answer, began] = [JSON.parse(text), performance.now()];
        this.apply(use, answer);
        // A slow machine rests longer, so that the reader gets a turn.
        if (use === this.take && !this.wantsOlder()) await rest(Math.min(RETRY, Math.max(BREATH, 3 * (performance.now() - began))));
      } catch {
        if (signal.aborted) continue;
        this.trouble = "lost";
        this.draw();
        await rest(RETRY);
      }
    }
  }

  fetch(path, wanted, signal) {
    const query = new URLSearchParams([...this.address.filters, ...Object.entries(wanted)]);
    return fetch(`${this.root.dataset.log}${path}?${query}`, { signal, headers: { "HX-Request": "true", "Drover-Domain": document.body.dataset.domain } });
  }

  refuse(reason) {
    if (this.opening) this.lines.replace([], { from: "", to: "", older: false, newer: false, cursor: "" });
    this.opening = null;
    this.trouble = "refused";
    say(this.parts.fault, reason);
    this.draw();
  }

  apply(use, answer) {
    // The event of a scroll comes a frame after it.
    this.scrolled();
    const focused = this.parts.list.contains(document.activeElement);
    this.trouble = "";
    if (answer.html) this.names = answer;
    use.call(this, parse(answer.html), answer);
    if (this.following && !this.opening) this.toEnd();
    this.top = this.parts.box.scrollTop;
    if (focused && !this.parts.list.contains(document.activeElement)) this.parts.box.focus({ preventScroll: true });
  }

  begin(rows, answer) {
    const { at, centre, start } = this.opening;
    this.opening = null;
    this.lines.replace(rows, answer);
    say(this.parts.fault, answer.lost && centre ? "That line is no longer kept, or does not pass the filters. These are the nearest." : "");
    this.advancing = start && rows.length === 0;
    this.draw();
    const { box, list } = this.parts;
    const row = at && (this.lines.find(at) ?? list.lastElementChild);
    if (row) box.scrollTop += row.getBoundingClientRect().top - box.getBoundingClientRect().top - (centre ? box.clientHeight / 3 : 0);
    else box.scrollTop = 0;
    if (row && centre) this.root.scrollIntoView({ block: "nearest" });
    if (start) this.note();
    if (!this.following && this.lines.newer) this.advance();
  }

  prepend(rows, { from, older }) {
    this.lines.steady(() => {
      this.lines.merge(rows);
      Object.assign(this.lines, { from, older });
      this.lines.dropNewest();
      if (this.lines.newer) this.following = false;
      this.draw();
    });
  }

  append(rows, answer) {
    if (answer.lost) {
      this.lines.replace(rows, answer);
      say(this.parts.fault, "The lines that came next are no longer kept. These are the oldest that are.");
      this.draw();
      this.parts.box.scrollTop = 0;
    } else {
      this.lines.steady(() => {
        this.lines.merge(rows);
        Object.assign(this.lines, { to: answer.to, newer: answer.newer });
        this.lines.dropOldest();
        this.draw();
      });
    }
    this.advancing = answer.newer && this.lines.below < MARGIN;
  }

  // take uses the lines that have been written since the cursor.
  take(rows, answer) {
    const { lines } = this;
    if (this.following) {
      if (answer.moved) lines.replace(rows, answer);
      else lines.merge(rows);
      lines.cursor = answer.cursor;
      lines.dropOldest();
      return this.draw();
    }
    if (answer.moved && lines.newer) {
      const row = lines.firstVisible();
      this.opening = row ? { at: placeOf(row) } : { start: true };
      return;
    }
    const late = answer.moved ? [] : rows.filter((row) => placeOf(row) <= lines.to);
    if (!answer.moved) lines.cursor = answer.cursor;
    lines.steady(() => {
      lines.newer ||= answer.moved || late.length < rows.length;
      lines.merge(late);
      if (this.parts.box.scrollTop > lines.below) lines.dropOldest();
      else lines.dropNewest();
      this.draw();
    });
  }

  // draw brings everything around the lines up to date.
  draw() {
    const { root, parts, lines, address, opening } = this;
    const filtered = Object.keys(this.without()).length > 0;
    const none = !parts.list.firstElementChild;
    const settled = !opening && this.trouble !== "refused";
    root.toggleAttribute("data-paused", !this.following || this.trouble === "refused");
    root.toggleAttribute("data-unwrapped", address.get("wrap") === "off");
    if (!none || filtered) root.dataset.seen = "";
    say(parts.state, { lost: "Reconnecting", refused: "Stopped" }[this.trouble] ?? (this.following ? "Following" : "Paused"));
    parts.box.ariaBusy = Boolean(opening);
    parts.wrap.ariaPressed = address.get("wrap") !== "off";
    parts.download.search = address.filters;
    parts.clear.hidden = !filtered;
    parts.newest.hidden = !settled || !lines.newer;
    parts.older.hidden = !settled || !lines.older;
    parts.newer.hidden = !settled || !lines.newer;
    if (lines.older) say(parts.older, filtered ? `Searching before ${timeOf(lines.from)}…` : "Reading older lines…");
    say(parts.newer, filtered && this.advancing && lines.to ? `Searching after ${timeOf(lines.to)}…` : "Scroll on for newer lines");
    const nothing = settled && none && !lines.older && !lines.newer;
    parts.empty.hidden = !nothing || filtered;
    parts.unmatched.hidden = !nothing || !filtered;
    parts.form.elements.pattern.ariaInvalid = this.trouble === "refused" && parts.fault.textContent.startsWith("pattern:");
    for (const bar of root.querySelectorAll("[data-only]")) {
      const { only } = bar.dataset;
      bar.hidden = !address.get(only);
      say(bar.querySelector(".name"), (!none && this.names?.[only === "active_model" ? "node" : only]) || address.get(only));
    }
    const [marked, line] = [parts.list.querySelector("[aria-current]"), address.get("line")];
    if (marked && placeOf(marked) !== line) marked.ariaCurrent = null;
    const row = line && lines.find(line);
    if (row && placeOf(row) === line) row.ariaCurrent = true;
    if (parts.list.querySelector("time:not([title])")) document.dispatchEvent(new CustomEvent("live:updated"));
  }

  toggleWrap() {
    this.lines.steady(() => {
      this.address.set({ wrap: this.address.get("wrap") === "off" ? "" : "off" });
      this.draw();
    });
    if (this.following) this.toEnd();
    this.top = this.parts.box.scrollTop;
  }

  toggleFollowing() {
    if (this.following && this.trouble !== "refused") this.pause(true);
    else this.follow();
  }

  // step moves the focus to the line above or below.
  step(down) {
    const { list } = this.parts;
    const held = document.activeElement.closest("[data-place]");
    const row = held ? (down ? held.nextElementSibling : held.previousElementSibling) : this.following ? list.lastElementChild : this.lines.firstVisible();
    if (!row) return down && this.advance();
    this.pause(false);
    row.tabIndex = -1;
    row.focus();
  }

  key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest(".log-detail")) return;
    const act = {
      ArrowUp: () => this.step(false),
      ArrowDown: () => this.step(true),
      Home: () => this.open({ start: true }),
      End: () => this.follow(),
      f: () => this.toggleFollowing(),
      w: () => this.toggleWrap(),
      Enter: event.target.matches("[data-place]") && (() => event.target.querySelector("summary, a").click()),
    }[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (!act) return;
    event.preventDefault();
    event.stopPropagation();
    act();
  }

  async unfold(details) {
    this.pause(false);
    const detail = details.querySelector("[data-deferred]");
    if (!detail) return;
    try {
      const response = await this.fetch("/detail", { at: placeOf(details.parentElement) });
      detail[response.ok ? "innerHTML" : "textContent"] = await response.text();
      detail.toggleAttribute("data-deferred", !response.ok);
    } catch {
      detail.textContent = "Drover cannot be reached. Fold this line and open it again.";
    }
  }

  // link shows a line among its neighbours, at an address that can be passed on.
  link(event) {
    const link = event.target.closest(".log-at");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const lifted = this.without();
    this.address.set({ ...lifted, at: "", line: placeOf(link.parentElement) }, true);
    if (Object.keys(lifted).length > 0) return this.restore();
    clearTimeout(this.noting);
    this.following = false;
    this.draw();
  }

  listen() {
    const { root, parts } = this;
    const on = (part, name, listener, options) => parts[part].addEventListener(name, listener, options);
    const lift = (changes) => {
      this.filter(changes);
      this.filters.show(this.address);
      parts.box.focus({ preventScroll: true });
    };
    const search = (delay) => {
      clearTimeout(this.typing);
      this.filters.reveal();
      this.typing = setTimeout(() => this.filter(this.filters.values()), delay);
    };
    on("form", "input", ({ target }) => search(target.options ? 0 : 350));
    on("form", "keydown", ({ key, target }) => key === "Enter" && target.matches("input") && search(0));
    on("form", "submit", (event) => event.preventDefault());
    on("clear", "click", () => lift(this.without()));
    for (const bar of root.querySelectorAll("[data-only]")) bar.querySelector("button").addEventListener("click", () => lift({ [bar.dataset.only]: "" }));
    on("filter", "click", () => {
      parts.filter.ariaExpanded = parts.filter.ariaExpanded !== "true";
      parts.form.elements.q.focus();
    });
    on("wrap", "click", () => this.toggleWrap());
    on("follow", "click", () => this.toggleFollowing());
    on("newest", "click", () => {
      parts.box.focus({ preventScroll: true });
      this.follow();
    });
    on("box", "scroll", () => this.scrolled());
    // A smooth scroll starts too gently to outrun a busy log, and a box that is at its end does not scroll at all.
    on("box", "wheel", ({ deltaY }) => (deltaY > 0 ? this.advance() : deltaY < 0 && parts.box.scrollTop > 0 && this.pause(false)), { passive: true });
    on("box", "keydown", (event) => this.key(event));
    on("list", "click", (event) => this.link(event));
    on("list", "toggle", ({ target }) => target.open && this.unfold(target), true);
    for (const [name, index] of [["focusin", 0], ["focusout", -1]]) {
      on("list", name, ({ target, relatedTarget }) => {
        const row = target.closest("[data-place]");
        if (!row.contains(relatedTarget)) for (const control of row.querySelectorAll("a, summary")) control.tabIndex = index;
      });
    }
    // What is selected is about to be copied.
    document.addEventListener("selectionchange", () => !getSelection().isCollapsed && parts.list.contains(getSelection().anchorNode) && this.pause(false));
    document.addEventListener("visibilitychange", () => this.interrupt());
    // Another form on the page has written an address that knows nothing of this viewer.
    document.addEventListener("htmx:pushedIntoHistory", () => this.address.set({}));
    addEventListener("popstate", () => {
      const before = String(this.address.values);
      this.address.read();
      if (String(this.address.values) !== before) this.restore();
    });
    new ResizeObserver(() => this.following && !this.opening && this.toEnd()).observe(parts.box);
  }
}

for (const root of document.querySelectorAll("[data-log]")) new Viewer(root);
