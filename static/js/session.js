// The controls of a session's page.
import { succeeded } from "./requests.js";
import "./scrolling.js";
import "./selection.js";

const COPIED_MS = 1500;
const ownText = (button) => button.closest(".step").querySelector(".bubble").textContent;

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

function openDialog(id, values) {
  const dialog = document.getElementById(id);
  for (const [name, value] of Object.entries(values)) dialog.querySelector(`[name=${name}]`).value = value;
  dialog.querySelector("[data-error]").hidden = true;
  dialog.showModal();
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  const { dataset } = button;
  if (button.matches(".copy-code")) copy(button, button.closest(".code").querySelector("pre").textContent);
  if ("copy" in dataset) copy(button, dataset.copy || ownText(button));
  if ("rename" in dataset) openDialog("rename", { title: dataset.rename });
  if ("edit" in dataset) {
    const resumed = document.querySelector("#edit [name=snapshot]").value === dataset.edit;
    openDialog("edit", resumed ? {} : { snapshot: dataset.edit, input: ownText(button) });
  }
});

// A select that was touched ignores its `selected` attributes, so it is told what the session now uses.
for (const picker of document.querySelectorAll("select[data-chosen]")) {
  const show = () => (picker.value = picker.dataset.chosen);
  new MutationObserver(show).observe(picker, { attributeFilter: ["data-chosen"], childList: true });
  picker.addEventListener("htmx:finally:request", ({ detail }) => succeeded(detail.ctx) || show());
}

document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  if (ctx.sourceElement.matches("#edit form") && succeeded(ctx)) ctx.sourceElement.elements.snapshot.value = "";
});
