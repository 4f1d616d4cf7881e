// Sends a form's file as the body of a request, straight from the disk and with progress; and reads a small file into a field.
const HEAD = 2 ** 20; // what the server judges a file by
const MAX_TEXT = 2 ** 20;
let sending = false;

const complain = (value) => document.dispatchEvent(new CustomEvent("toast", { detail: { value, bad: true } }));

function put(url, body, onprogress) {
  return new Promise((resolve) => {
    const xhr = new XMLHttpRequest();
    xhr.open("PUT", url);
    xhr.setRequestHeader("HX-Request", "true");
    xhr.setRequestHeader("Drover-Domain", document.body.dataset.domain);
    xhr.upload.onprogress = onprogress;
    xhr.onloadend = () => resolve(xhr);
    xhr.send(body);
  });
}

async function send(form) {
  const [file] = form.querySelector("[type=file]").files;
  const query = new URLSearchParams(new FormData(form));
  // A URL that was typed before may hold a password.
  query.delete("url");
  if (file) query.set("size", file.size);
  const check = await put(`${form.dataset.upload}/check?${query}`, file?.slice(0, HEAD));
  if (check.status !== 204) return check;

  const [meter, words] = document.getElementById("uploading").children;
  function show({ loaded, total }) {
    meter.value = loaded / total;
    words.textContent = loaded < total ? `${Math.floor((100 * loaded) / total)}%` : "Storing";
  }
  show({ loaded: 0, total: 1 });
  meter.parentElement.hidden = false;
  const xhr = await put(`${form.dataset.upload}?${query}`, file, show);
  meter.parentElement.hidden = true;
  return xhr;
}

async function upload(form) {
  const button = form.querySelector("[type=submit]");
  sending = button.disabled = true;
  const xhr = await send(form);
  sending = button.disabled = false;
  if (xhr.status === 204) {
    sessionStorage.notice = decodeURIComponent(xhr.getResponseHeader("Drover-Notice"));
    location.assign(xhr.getResponseHeader("HX-Redirect"));
  } else if (xhr.status === 422) {
    Idiomorph.morph(form, xhr.responseText);
    form.querySelector("[aria-invalid=true]")?.focus();
  } else if (xhr.getResponseHeader("Content-Type")?.startsWith("text/plain")) {
    complain(xhr.responseText);
  } else {
    complain(xhr.status ? `The server answered with status ${xhr.status}.` : "The upload broke off. Try again.");
  }
}

document.addEventListener("htmx:confirm", (event) => {
  const form = event.detail.elt;
  if (!form.matches("form[data-upload]") || (form.elements.source.value !== "file" && !sending)) return;
  event.preventDefault();
  if (!sending) upload(form);
});
addEventListener("beforeunload", (event) => sending && event.preventDefault());

document.addEventListener("change", ({ target }) => {
  const [file] = target.matches("[data-read-into]") ? target.files : [];
  if (!file) return;
  const field = document.getElementById(target.dataset.readInto);
  target.value = "";
  if (file.size > MAX_TEXT) {
    field.setCustomValidity("A list has at most 1 MiB.");
    field.reportValidity();
    field.addEventListener("input", () => field.setCustomValidity(""), { once: true });
    return;
  }
  // Unlike File.text, this goes by a byte order mark, which spreadsheets write.
  const reader = new FileReader();
  reader.onload = () => {
    field.value = reader.result;
    field.dispatchEvent(new Event("input", { bubbles: true }));
  };
  reader.readAsText(file);
});
