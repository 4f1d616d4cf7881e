// Tails a plugin's output. Agents send it only while it is read, so nothing is asked for while the tail is paused or out of sight.
const MAX_LINES = 2000;
const BREATH = 200; // a busy plugin's lines then come in batches
const RETRY = 2000;

const list = document.getElementById("output");
const [state, pause, follow, newest] = ["output-state", "pause", "follow", "newest"].map((id) => document.getElementById(id));
let cursor = "0";
let paused = false;
let reading = null;

const atEnd = () => list.scrollHeight - list.scrollTop - list.clientHeight < 24;
const toEnd = () => (list.scrollTop = list.scrollHeight);
const rest = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function say(text) {
  if (state.textContent !== text) state.textContent = text;
}

function append(html) {
  const stick = atEnd();
  list.insertAdjacentHTML("beforeend", html);
  for (let extra = list.children.length - MAX_LINES; extra > 0; extra--) list.firstElementChild.remove();
  document.dispatchEvent(new CustomEvent("live:updated"));
  if (stick) toEnd();
  newest.hidden = atEnd();
}

async function read(signal) {
  const url = new URL(list.dataset.source, location.href);
  const headers = { "HX-Request": "true", "Drover-Domain": document.body.dataset.domain };
  while (!signal.aborted) {
    url.searchParams.set("after", cursor);
    try {
      const response = await fetch(url, { signal, headers });
      const text = await response.text();
      if (signal.aborted) return;
      if (response.status >= 400 && response.status < 500) {
        setPaused(true);
        return say(text);
      }
      if (!response.ok || !response.headers.has("Drover-Cursor")) throw new Error(response.statusText);
      // The cursor moves only together with its lines, so none is missed or doubled.
      cursor = response.headers.get("Drover-Cursor");
      if (text) append(text);
      say("Following");
      await rest(BREATH);
    } catch {
      if (!signal.aborted) say("Reconnecting");
      await rest(RETRY);
    }
  }
}

function restart() {
  reading?.abort();
  say(paused ? "Paused" : "Following");
  if (paused || document.hidden) return;
  reading = new AbortController();
  read(reading.signal);
}

function setPaused(value) {
  const focused = [pause, follow].includes(document.activeElement);
  pause.hidden = paused = value;
  follow.hidden = !paused;
  if (focused) (paused ? follow : pause).focus();
  restart();
}

if (list) {
  pause.addEventListener("click", () => setPaused(true));
  follow.addEventListener("click", () => {
    toEnd();
    setPaused(false);
  });
  newest.addEventListener("click", toEnd);
  list.addEventListener("scroll", () => (newest.hidden = atEnd()));
  document.addEventListener("visibilitychange", restart);
  restart();
}
