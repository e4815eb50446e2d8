// Files reach the workspace from a picker or a drop. Those dropped on the composer go with the next message instead.
import { attachFiles } from "./attachments.js";
import { succeeded } from "./requests.js";

const form = document.getElementById("upload");
const session = document.getElementById("session");
const carriesFiles = (event) => event.dataTransfer.types.includes("Files");

async function upload(found) {
  const folder = document.querySelector(".trail a:last-child")?.dataset.folder;
  const manifest = found.map(([path, file]) => [folder ? `${folder}/${path}` : path, file.size]);
  const values = { manifest: JSON.stringify(manifest), data: new Blob(found.map(([, file]) => file)) };
  await htmx.ajax("POST", form.getAttribute("hx-post"), { source: form, values });
}

async function walk(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...settle) => entry.file(...settle))]];
  const reader = entry.createReader();
  const entries = [];
  for (let batch; (batch = await new Promise((...settle) => reader.readEntries(...settle))).length; ) {
    entries.push(...batch);
  }
  return (await Promise.all(entries.map(walk))).flat();
}

function dropped(item) {
  const entry = item.webkitGetAsEntry();
  const file = item.getAsFile();
  return entry?.isDirectory ? walk(entry) : [[file.name, file]];
}

if (form) {
  document.addEventListener("click", ({ target }) => {
    document.getElementById(target.closest("[data-pick]")?.dataset.pick)?.click();
  });

  form.addEventListener("change", ({ target }) => {
    const found = [...target.files].map((file) => [file.webkitRelativePath || file.name, file]);
    target.value = "";
    upload(found);
  });

  form.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
    if (succeeded(ctx)) htmx.trigger(form, "workspace:uploaded");
  });

  session.addEventListener("dragover", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    session.dataset.drop = event.target.closest(".composer") ? "Drop to attach" : "Drop to add to the workspace";
  });

  session.addEventListener("dragleave", () => delete session.dataset.drop);

  session.addEventListener("drop", async (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    delete session.dataset.drop;
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const take = event.target.closest(".composer") ? attachFiles : upload;
    take((await Promise.all(items.map(dropped))).flat());
  });
}
