// Holds the page's one websocket, which is at the page's own address, and mends it.
const GONE = 4000;
const SILENCE = 20000; // the server speaks about every 5 s
const LONGEST_WAIT = 5000;

let socket, timer, leaving, editing, answers;
let failures = 0;

function show(state, word) {
  document.body.dataset.connection = state;
  document.getElementById("connection").textContent = word;
}

function later(action, delay) {
  clearTimeout(timer);
  timer = setTimeout(action, delay);
}

function drop() {
  clearTimeout(timer);
  if (!socket) return;
  socket.onmessage = socket.onclose = null;
  socket.close();
  socket = null;
}

function lost() {
  drop();
  show("lost", "Reconnecting");
  later(connect, Math.min(LONGEST_WAIT, 250 * 2 ** failures++) * (0.5 + Math.random() / 2));
}

// The answers of nodes, while a dialog shows them, come with the page's own updates.
const shownAnswers = () => document.querySelector("dialog[open] [data-answers]")?.dataset.answers;

function connect() {
  drop();
  const url = new URL(location.href);
  url.protocol = url.protocol.replace("http", "ws");
  url.hash = "";
  url.searchParams.set("domain", document.body.dataset.domain);
  answers = shownAnswers();
  if (answers) url.searchParams.set("answers", answers);

  socket = new WebSocket(url);
  later(lost, SILENCE);
  socket.onmessage = ({ data }) => {
    failures = 0;
    show("open", "Live");
    later(lost, SILENCE);
    for (const detail of JSON.parse(data)) {
      document.dispatchEvent(new CustomEvent("live:region", { detail }));
    }
  };
  socket.onclose = ({ code }) => {
    // Reloading would lose what is in an editor. Signing in from another tab mends the socket.
    if (code !== GONE || editing) return lost();
    // If this page did the deleting, its own redirect is on the way and must win.
    later(() => leaving || location.reload(), 600);
  };
}

if (document.getElementById("connection")) {
  connect();
  document.addEventListener("htmx:pushedIntoHistory", () => {
    drop();
    later(connect, 0);
  });
  document.addEventListener("htmx:afterSwap", () => answers === shownAnswers() || connect());
  document.addEventListener("close", () => answers === shownAnswers() || connect(), true);
  addEventListener("input", ({ target }) => (editing ||= target.form?.id === "edit"));
  addEventListener("online", connect);
  addEventListener("beforeunload", () => (leaving = true));
  addEventListener("pagehide", drop);
  addEventListener("pageshow", ({ persisted }) => {
    leaving = false;
    if (persisted) connect();
  });
}
