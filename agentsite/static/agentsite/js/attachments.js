// The files that go with the next message: paths in the workspace, and new files, which stay in the browser until
// they are sent in the same request as the text. Like the text, they come back if sending fails.
import { succeeded } from "./requests.js";
import * as stash from "./stash.js";

const form = document.querySelector("form[data-draft]");
const chips = document.getElementById("attachments");
const storageKey = `attached:${form?.dataset.draft}`;
const sending = new Set();
let attached = []; // A new file has a `key` in the stash, a `size`, and a promise of its `blob`.

export const hasAttachments = () => attached.length > 0;

// Each is copied at once, since the file on the disk may change.
export function attachFiles(found) {
  const limit = Number(form.dataset.attachmentBytes);
  const sizes = [...attached, ...found.map(([, file]) => file)].map(({ size }) => size ?? 0);
  if (sizes.reduce((sum, size) => sum + size, 0) > limit) {
    return complain(`That is too much to attach: a message's files may have ${limit.toLocaleString("en")} bytes in all.`);
  }
  complain("");
  change([...attached, ...found.map(([path, file]) => {
    const key = stash.newKey();
    const blob = file.arrayBuffer().then((bytes) => new Blob([bytes], { type: file.type }), () => undefined);
    blob.then((copy) => stash.put(key, copy));
    return { path: `attachments/${path}`, size: file.size, key, blob };
  })]);
}

function complain(words) {
  Object.assign(form.querySelector("[data-error]"), { textContent: words, hidden: !words });
}

// With other files it is another message, which needs another idempotency key.
function change(items) {
  show(items);
  form.elements.input.dispatchEvent(new Event("input"));
}

function show(items) {
  attached = items;
  chips.replaceChildren(...items.map(chip));
  form.querySelector(".sending").hidden = ![...sending].some(({ key }) => key);
  sessionStorage.setItem(storageKey, JSON.stringify([...sending, ...items], ["path", "size", "key"]));
}

function chip(item) {
  const made = document.getElementById("attachment").content.firstElementChild.cloneNode(true);
  made.querySelector("span").textContent = item.path;
  made.querySelector("button").addEventListener("click", () => {
    if (item.key) stash.remove(item.key);
    change(attached.filter((other) => other !== item));
    form.elements.input.focus();
  });
  item.blob?.then((blob) => {
    if (!blob) {
      complain(`${item.path} could not be read. Attach it again.`);
      show(attached.filter((other) => other !== item));
    } else if (blob.type.startsWith("image/")) {
      const reader = new FileReader();
      reader.onload = () => made.prepend(Object.assign(new Image(), { src: reader.result, alt: "" }));
      reader.readAsDataURL(blob);
    }
  });
  return made;
}

async function fetchWith(files, address, request) {
  const body = new FormData();
  for (const [name, value] of request.body) body.append(name, value);
  body.set("manifest", JSON.stringify(files.map(({ path, size }) => [path, size])));
  body.set("data", new Blob((await Promise.all(files.map(({ blob }) => blob))).filter(Boolean)));
  return fetch(address, { ...request, body });
}

if (form) {
  const kept = JSON.parse(sessionStorage.getItem(storageKey) ?? "[]");
  show(kept.map((item) => ({ ...item, blob: item.key && stash.get(item.key) })));

  const picker = document.getElementById("pick-attachments");
  picker.addEventListener("change", () => {
    attachFiles([...picker.files].map((file) => [file.name, file]));
    picker.value = "";
  });

  document.addEventListener("click", ({ target }) => {
    if (target.closest("#attach")) picker.click();
    const path = target.closest("[data-attach]")?.dataset.attach;
    if (path && !attached.some((item) => item.path === path && !item.key)) change([...attached, { path }]);
  });

  // Office programs copy a picture of the text along with it.
  form.addEventListener("paste", (event) => {
    const { files, types } = event.clipboardData;
    if (!files.length || (types.includes("text/plain") && types.includes("text/html"))) return;
    event.preventDefault();
    attachFiles([...files].map((file) => [file.name, file]));
  });

  // At the document, so that the composer has had its say.
  document.addEventListener("htmx:config:request", (event) => {
    if (event.target !== form || event.defaultPrevented) return;
    const { ctx } = event.detail;
    const files = attached.filter(({ key }) => key);
    for (const { path, key } of attached) if (!key) ctx.request.body.append("attachments", path);
    if (files.length) {
      ctx.fetch = (address, request) => fetchWith(files, address, request);
      ctx.request.timeout = 0;
    }
    ctx.attached = attached;
    for (const item of attached) sending.add(item);
    show([]);
  });

  form.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
    for (const item of ctx.attached) {
      sending.delete(item);
      if (item.key && succeeded(ctx)) stash.remove(item.key);
    }
    show(succeeded(ctx) ? attached : [...ctx.attached, ...attached]);
  });
}
