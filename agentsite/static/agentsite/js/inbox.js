// Decides calls in place, and leaves a notice where each stood. No key that types a character decides anything.
import { poll } from "./polling.js";
import { succeeded } from "./requests.js";

const SETTLE_MS = 600; // A key cannot decide an item that has had the focus, or shown its wait, for less than this.
const TYPING_MS = 1500;
const list = document.getElementById("calls");
const items = () => [...list.querySelectorAll(".item")];
const waitOf = (item) => item?.querySelector("[name=wait_number]").value;
const sending = new Map(); // From a request to its item and what it decides.
let settledAt = 0;
let typedAt = -Infinity;

// Carries over what the server no longer lists: notices, items being sent, and those that a person is writing in.
function prepare(answer) {
  const fresh = answer.querySelector("#calls");
  [...list.children].forEach((old, place) => {
    const listed = answer.querySelector(`#${old.id}`);
    if (listed) {
      if (old.matches(".item:focus-within") && waitOf(old) !== waitOf(listed)) settledAt = performance.now() + SETTLE_MS;
      return;
    }
    const isSent = [...sending.values()].some(({ item }) => item === old);
    const box = old.querySelector("textarea");
    if (!isSent && (box?.value || old.matches(".item:focus-within"))) {
      old.querySelector("[data-gone]").hidden = false;
      for (const button of old.querySelectorAll("button")) button.disabled = true;
    } else if (!isSent && !old.matches(".decided")) {
      return;
    }
    fresh.insertBefore(old.cloneNode(true), fresh.children[place] ?? null);
  });
}

const refresh = poll(list.dataset.source, 2, { prepare });

list.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
  const item = ctx.sourceElement.closest(".item");
  const notice = item.querySelector(`template[data-notice=${ctx.request.body.get("decision")}]`).content.firstElementChild.cloneNode(true);
  notice.id = `decided-${item.id}-${waitOf(item)}`;
  const text = ctx.request.body.get("text")?.trim();
  if (text) notice.append(Object.assign(document.createElement("q"), { textContent: text }));
  sending.set(ctx, { item, notice });
});

document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  if (!sending.has(ctx)) return;
  const { item, notice } = sending.get(ctx);
  sending.delete(ctx);
  if (succeeded(ctx)) {
    const all = items();
    const next = all[all.indexOf(item) + 1] ?? all[all.indexOf(item) - 1];
    if (item.contains(document.activeElement)) next?.focus();
    item.replaceWith(notice);
    settledAt = performance.now() + SETTLE_MS;
  }
  refresh();
});

function decide({ key, code, repeat }, item) {
  const letter = /^[a-z]$/i.test(key) ? key.toLowerCase() : code.replace("Key", "").toLowerCase(); // Option changes the key.
  const decision = { a: "approve", d: "deny" }[letter];
  if (decision && !repeat && performance.now() >= settledAt) item?.querySelector(`button[value=${decision}]`)?.click();
  return Boolean(decision);
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const item = target.closest(".item");
  if (target.matches("textarea, input, select")) {
    if (key === "Escape") item?.focus();
    return;
  }
  if (event.ctrlKey || event.metaKey || key.length > 1) return;
  const all = items();
  const moves = {
    j: () => all[all.indexOf(item) + 1]?.focus(),
    k: () => all[Math.max(all.indexOf(item) - 1, 0)]?.focus(),
    r: () => item?.querySelector("textarea")?.focus(),
  };
  // Words typed outside a box hold these letters too, and must not wander from item to item.
  const isTyping = event.timeStamp - typedAt < TYPING_MS;
  if (event.altKey) {
    if (!isTyping && decide(event, item)) event.preventDefault();
  } else if (!isTyping && Object.hasOwn(moves, key)) {
    event.preventDefault();
    moves[key]();
  } else {
    typedAt = event.timeStamp;
    if (key === " " && item === target) event.preventDefault();
  }
});
