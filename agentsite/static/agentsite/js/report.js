// Keeps a report fresh by fetching its page again. The server answers with nothing while the page's stamp still holds.
import { poll } from "./polling.js";

const report = document.getElementById("report");

const refresh = poll(location.href, 2, {
  headers: () => ({ "Page-Stamp": report.dataset.stamp }),
  prepare: (answer) => answer.replaceChildren(...answer.querySelectorAll("#report")),
});

report.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => ctx.hx?.redirect || refresh());
