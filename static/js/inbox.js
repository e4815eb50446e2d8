// Decides calls in place. A letter acts only on the item that has the focus, and never while a person types.
import { poll } from "./polling.js";
import { succeeded } from "./requests.js";

const list = document.getElementById("calls");
const items = () => [...list.querySelectorAll(".item")];
const choose = (item, decision) => item?.querySelector(`button[value=${decision}]`)?.click();

// An item that was decided elsewhere stays for as long as it holds a text.
function keepDrafts(answer) {
  items().forEach((item, place) => {
    if (!item.querySelector("textarea")?.value || answer.querySelector(`#${item.id}`)) return;
    item.querySelector("[data-gone]").hidden = false;
    for (const button of item.querySelectorAll("button")) button.disabled = true;
    const fresh = answer.querySelector("#calls");
    fresh.insertBefore(item.cloneNode(true), fresh.children[place] ?? null);
  });
}

const refresh = poll(list.dataset.source, 2, { prepare: keepDrafts });

list.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  const item = ctx.sourceElement.closest(".item");
  if (item && succeeded(ctx)) {
    const all = items();
    const next = all[all.indexOf(item) + 1] ?? all[all.indexOf(item) - 1];
    if (item.contains(document.activeElement)) next?.focus();
    item.remove();
  }
  refresh();
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const item = target.closest(".item");
  if (target.matches("textarea, input, select")) {
    if (key === "Enter" && (event.ctrlKey || event.metaKey)) choose(item, "answer");
    if (key === "Escape") item?.focus();
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const all = items();
  const moves = {
    j: () => all[all.indexOf(item) + 1]?.focus(),
    k: () => all[Math.max(all.indexOf(item) - 1, 0)]?.focus(),
    r: () => item?.querySelector("textarea")?.focus(),
    // A key that is held down must not decide the next item too.
    a: () => event.repeat || choose(item, "approve"),
    d: () => event.repeat || choose(item, "deny"),
  };
  if (!Object.hasOwn(moves, key)) return;
  event.preventDefault();
  moves[key]();
});
