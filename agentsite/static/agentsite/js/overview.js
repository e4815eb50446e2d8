// Keeps the overview fresh, and selects runs.
import { drawCharts } from "./charts.js";
import { poll } from "./polling.js";
import { succeeded } from "./requests.js";

const sources = document.getElementById("overview").dataset;
const form = document.getElementById("runs");
const boxes = () => [...form.querySelectorAll("[name=run]")];

function showSelection() {
  const picked = boxes().filter((box) => box.checked).length;
  const all = document.getElementById("all-runs");
  if (all) Object.assign(all, { checked: picked > 0 && picked === boxes().length, indeterminate: picked > 0 && picked < boxes().length });
  for (const button of form.querySelectorAll("[data-bulk]")) button.disabled = !picked;
}

const refreshNow = poll(sources.now, 2, { rendered: showSelection });
poll(sources.period, 20, { rendered: drawCharts });

form.addEventListener("change", ({ target }) => {
  if (target.id === "all-runs") for (const box of boxes()) box.checked = target.checked;
  showSelection();
});

form.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  const sent = succeeded(ctx) ? ctx.request.body.getAll("run") : []; // A tick made meanwhile stays.
  for (const box of boxes()) if (sent.includes(box.value)) box.checked = false;
  refreshNow();
});

showSelection();
drawCharts();
