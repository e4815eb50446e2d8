// The box empties as soon as a text is sent, but the text stays in the tab's storage until the server has it.
// Each text has its own idempotency key, so sending it again after a lost reply adds nothing.
import { hasAttachments } from "./attachments.js";
import { succeeded } from "./requests.js";

const form = document.querySelector("form[data-draft]");
if (form) compose(form, form.elements.input, `draft:${form.dataset.draft}`);
const options = document.getElementById("options");
if (options) keep(options, `options:${form.dataset.draft}`);
else if (form?.elements.repository) keep(form, `options:${form.dataset.draft}`, "[name=repository], [name=ref]");

function compose(form, box, storageKey) {
  const sending = new Map();
  let key = newKey();

  function save() {
    const texts = [...sending, [key, box.value]].filter(([, text]) => text);
    try {
      sessionStorage.setItem(storageKey, JSON.stringify(texts));
    } catch {
      sessionStorage.removeItem(storageKey); // Over the quota. The text is still in the page.
    }
  }

  function putBack(oldKey, text) {
    key = box.value ? newKey() : oldKey;
    box.value = [text, box.value].filter(Boolean).join("\n\n");
  }

  for (const [oldKey, text] of JSON.parse(sessionStorage.getItem(storageKey) ?? "[]").reverse()) {
    if (text !== box.value) putBack(oldKey, text);
  }

  box.addEventListener("input", () => {
    key = newKey();
    save();
  });

  box.addEventListener("keydown", (event) => {
    const composing = event.isComposing || event.keyCode === 229; // Safari ends a composition before its Enter.
    if (event.key !== "Enter" || event.shiftKey || composing) return;
    event.preventDefault();
    form.requestSubmit();
  });

  form.addEventListener("htmx:config:request", (event) => {
    if (!box.value.trim() && !hasAttachments()) return event.preventDefault();
    event.detail.ctx.request.body.set("key", key);
    sending.set(key, box.value);
    [key, box.value] = [newKey(), ""];
    save();
    box.focus();
  });

  form.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
    const sent = ctx.request.body.get("key");
    if (!succeeded(ctx)) putBack(sent, sending.get(sent));
    sending.delete(sent);
    save();
  });

  // On the first page an agent brings its model, as it does in a session.
  form.elements.agent?.addEventListener("change", ({ target }) => {
    form.elements.model.value = target.selectedOptions[0].dataset.model;
  });
}

// A draft that came back without its limits, or its repository, would run without them.
function keep(options, storageKey, selector = "input") {
  const fields = [...options.querySelectorAll(selector)];
  const state = (field) => (field.type === "checkbox" ? "checked" : "value");
  const kept = JSON.parse(sessionStorage.getItem(storageKey) ?? "{}");
  for (const field of fields) if (field.name in kept) field[state(field)] = kept[field.name];
  for (const field of fields) if (field.selectedIndex < 0) field.selectedIndex = 0;
  options.addEventListener("input", () => {
    const chosen = fields.map((field) => [field.name, field[state(field)]]);
    sessionStorage.setItem(storageKey, JSON.stringify(Object.fromEntries(chosen)));
  });
}

function newKey() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
