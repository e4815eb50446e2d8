// What is typed in the card of a waiting call stays in the tab's storage until the server has it.
// If the card goes first, the text moves to the composer, or to a notice on a page that has none.
import { succeeded } from "./requests.js";

const notice = document.getElementById("unsent");
const storageKey = `replies:${notice.dataset.user}:${location.pathname}`;
const texts = new Map(JSON.parse(sessionStorage.getItem(storageKey) ?? "[]"));
const sending = new Set();
const replyOf = (ctx) => ctx.sourceElement.closest(".asks")?.querySelector("textarea")?.id;
const stranded = () => [...texts.keys()].filter((id) => !document.getElementById(id) && !sending.has(id));

function save() {
  try {
    sessionStorage.setItem(storageKey, JSON.stringify([...texts]));
  } catch {
    sessionStorage.removeItem(storageKey); // Over the quota. The text is still in the page.
  }
}

function forget(ids) {
  for (const id of ids) texts.delete(id);
  save();
  place();
}

function place() {
  for (const [id, text] of texts) {
    const box = document.getElementById(id);
    if (box && !box.value) box.value = text;
  }
  const ids = stranded();
  const text = ids.map((id) => texts.get(id)).join("\n\n");
  const composer = document.querySelector("#composer textarea");
  if (text && composer) {
    const end = composer.value.length;
    composer.setRangeText(end ? `\n\n${text}` : text, end, end);
    composer.dispatchEvent(new Event("input"));
    forget(ids);
  } else if (text || !notice.hidden) {
    notice.hidden = !text;
    notice.querySelector("textarea").value = text;
  }
}

document.addEventListener("input", ({ target }) => {
  if (!target.matches(".asks textarea")) return;
  if (target.value) texts.set(target.id, target.value);
  else texts.delete(target.id);
  save();
});

// The socket may take the card away before the reply to its own request comes.
document.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
  const id = replyOf(ctx);
  if (id) sending.add(id);
});

document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  const id = replyOf(ctx);
  if (sending.delete(id)) forget(succeeded(ctx) ? [id] : []);
});

notice.querySelector("button").addEventListener("click", () => forget(stranded()));

// By then the composer has its own draft back.
document.addEventListener("DOMContentLoaded", () => {
  place();
  new MutationObserver(() => texts.size && place()).observe(document.body, { childList: true, subtree: true });
});
