// The controls of a session's page.
import { succeeded } from "./requests.js";
import "./busy.js";
import "./editing.js";
import "./output.js";
import "./scrolling.js";
import "./selection.js";

const COPIED_MS = 1500;
const ownText = (button) => button.closest(".step").querySelector(".bubble")?.textContent ?? "";

async function copy(button, text) {
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(text);
  } else { // A site on plain HTTP has no clipboard API.
    document.addEventListener("copy", (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    }, { once: true });
    document.execCommand("copy");
  }
  button.classList.add("copied");
  setTimeout(() => button.classList.remove("copied"), COPIED_MS);
}

function openRename(title) {
  const dialog = document.getElementById("rename");
  dialog.querySelector("[name=title]").value = title;
  dialog.querySelector("[data-error]").hidden = true;
  dialog.showModal();
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  const { dataset } = button;
  if (button.matches(".copy-code")) copy(button, button.closest(".code").querySelector("pre").textContent);
  if ("copy" in dataset) copy(button, dataset.copy || ownText(button));
  if ("rename" in dataset) openRename(dataset.rename);
});

const fetched = document.getElementById("fetched");
new MutationObserver(() => fetched.open || fetched.showModal()).observe(fetched, { childList: true });

// A select that was touched ignores its `selected` attributes, so it is told what the session now uses.
for (const picker of document.querySelectorAll("select[data-chosen]")) {
  const show = () => (picker.value = picker.dataset.chosen);
  new MutationObserver(show).observe(picker, { attributeFilter: ["data-chosen"], childList: true });
  picker.addEventListener("htmx:finally:request", ({ detail }) => succeeded(detail.ctx) || show());
}

document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  // A page that reads the history would not show where the session has gone.
  const moves = /\/(rewind|resend|retry|compact)\/$/.test(ctx.request.action);
  if (moves && succeeded(ctx) && document.querySelector("[data-reading]")) location.search = "";
});

// htmx finds a queued request's queue anew by its control. If an update had removed that control, the requests behind
// it would stay in the queue until some later click, so the page stands in for it.
document.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
  const control = ctx.sourceElement;
  const page = document.getElementById("session");
  if (!page.contains(control) || control.closest("[hx-sync]")) return;
  Object.defineProperty(ctx, "sourceElement", { get: () => (control.isConnected ? control : page) });
});
