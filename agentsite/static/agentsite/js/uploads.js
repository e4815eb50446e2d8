// Files reach the workspace from a picker or a drop. Those dropped on the composer go with the next message instead.
import { attachFiles } from "./attachments.js";
import { succeeded } from "./requests.js";

const form = document.getElementById("upload");
const session = document.getElementById("session");
const carriesFiles = (event) => event.dataTransfer.types.includes("Files");
const NOTE_MS = 15_000;
const ARCHIVE = /^[^/]+\.(zip|tar|tar\.gz|tgz)$/i;
let noteTimer;

// An archive can be unpacked, and a folder with a .gitignore can lose what that names. Null if the person backs out.
async function askOptions(found) {
  const isArchive = found.length === 1 && ARCHIVE.test(found[0][0]);
  if (!isArchive && !found.some(([path]) => path.endsWith("/.gitignore"))) return {};
  const dialog = document.getElementById("upload-options");
  dialog.querySelector("h2").textContent = isArchive ? `Unpack ${found[0][0]}?` : `Add ${found.length.toLocaleString("en")} files?`;
  for (const part of dialog.querySelectorAll("[data-archive], [data-project]")) part.hidden = "archive" in part.dataset !== isArchive;
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  const skip = { skip_ignored: dialog.querySelector("input").checked ? "1" : "" };
  return { file: {}, folder: skip, unpack: { ...skip, unpack: "1" } }[dialog.returnValue] ?? null;
}

async function upload(found) {
  const options = await askOptions(found);
  if (!options) return;
  document.getElementById("toast").hidden = true; // An earlier upload's error would pass for this one's.
  const folder = document.querySelector(".trail a:last-child")?.dataset.folder;
  const manifest = found.map(([path, file]) => [folder ? `${folder}/${path}` : path, file.size]);
  const values = { ...options, manifest: JSON.stringify(manifest), data: new Blob(found.map(([, file]) => file)) };
  await htmx.ajax("POST", form.getAttribute("hx-post"), { source: form, values });
}

async function walk(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...settle) => entry.file(...settle))]];
  const reader = entry.createReader();
  const entries = [];
  for (let batch; (batch = await new Promise((...settle) => reader.readEntries(...settle))).length; ) {
    entries.push(...batch);
  }
  if (!entries.length) return [[`${entry.fullPath.slice(1)}/`, new Blob()]];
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
    const note = document.getElementById("uploaded");
    note.textContent = succeeded(ctx) ? ctx.text : "";
    clearTimeout(noteTimer);
    noteTimer = setTimeout(() => (note.textContent = ""), NOTE_MS);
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
    const found = (await Promise.all(items.map(dropped))).flat();
    if (event.target.closest(".composer")) attachFiles(found.filter(([path]) => !path.endsWith("/")));
    else upload(found);
  });
}
