// The Edit dialog. A changed text stays in the tab's storage until the server has it, and a reload opens it again.
import { focusComposer } from "./focus.js";
import { succeeded } from "./requests.js";

const dialog = document.getElementById("edit");
if (dialog) edit(dialog.querySelector("form"), `edits:${dialog.dataset.draft}`);

function edit(form, storageKey) {
  const { snapshot, input } = form.elements;
  const { texts = {}, open } = JSON.parse(sessionStorage.getItem(storageKey) ?? "{}");

  function save() {
    try {
      sessionStorage.setItem(storageKey, JSON.stringify({ texts, open: dialog.open && snapshot.value }));
    } catch {
      sessionStorage.removeItem(storageKey); // Over the quota. The text is still in the page.
    }
  }

  function show(id, original) {
    [snapshot.value, input.value] = [id, texts[id] ?? original];
    form.querySelector("[data-error]").hidden = true;
    dialog.showModal();
    save();
  }

  if (open in texts) show(open);

  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-edit]");
    if (button) show(button.dataset.edit, button.closest(".step").querySelector(".bubble")?.textContent ?? "");
  });

  input.addEventListener("input", () => {
    texts[snapshot.value] = input.value;
    save();
  });

  dialog.addEventListener("close", save);

  form.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
    if (!succeeded(ctx)) return;
    delete texts[ctx.request.body.get("snapshot")];
    dialog.close();
    save();
    focusComposer();
  });
}
