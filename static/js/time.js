// Keeps <time> elements current, and in the reader's own time zone.
const units = [[86400 * 365, "y"], [86400, "d"], [3600, "h"], [60, "m"], [1, "s"]];
const clock = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
const formats = {
  exact: new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long", hourCycle: "h23" }),
  date: new Intl.DateTimeFormat(undefined, { weekday: "short", day: "numeric", month: "short", ...clock }),
  stamp: new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short", second: "2-digit", ...clock }),
  seconds: new Intl.DateTimeFormat(undefined, { second: "2-digit", ...clock }),
  clock: new Intl.DateTimeFormat(undefined, clock),
};

// The server's clock wrote the times, so a wrong clock here must not age them.
const skew = Date.parse(document.body.dataset.now) - performance.timeOrigin;

function relative(when) {
  const seconds = (Date.now() + (Math.abs(skew) > 5000 ? skew : 0) - when) / 1000;
  if (Math.abs(seconds) < 5) return "just now";
  const [size, unit] = units.find(([size]) => Math.abs(seconds) >= size);
  const amount = Math.floor(Math.abs(seconds) / size) + unit;
  return seconds > 0 ? `${amount} ago` : `in ${amount}`;
}

function refresh(selector) {
  for (const element of document.querySelectorAll(selector)) {
    const when = new Date(element.dateTime);
    const text = formats[element.dataset.format]?.format(when) ?? relative(when);
    if (element.textContent !== text) element.textContent = text;
    element.title ||= formats.exact.format(when);
  }
}

const fresh = () => refresh("time:not([title])");
fresh();
for (const name of ["live:updated", "htmx:afterSwap", "htmx:oobAfterSwap"]) document.addEventListener(name, fresh);
setInterval(() => document.hidden || refresh("time:not([data-format])"), 1000);
