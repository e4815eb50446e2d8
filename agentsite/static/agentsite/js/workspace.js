// The panel of files and state. The socket only says that they changed; the listing is fetched while it is in view.
import "./uploads.js";

const panel = document.getElementById("panel");
const browse = document.getElementById("browse");
const contents = document.getElementById("contents");
const viewer = document.getElementById("viewer");
const toggle = document.getElementById("show-panel");
const hasRoom = matchMedia("(min-width: 68rem)");
let chosen = false;

function show(isShown) {
  panel.hidden = !isShown;
  toggle.ariaExpanded = isShown;
  if (isShown) htmx.trigger(browse, "refresh");
}

function go(values) {
  for (const [name, value] of Object.entries({ rows: "", ...values })) browse.elements[name].value = value;
  show(true);
}

function follow() {
  show(!panel.hidden || (!chosen && hasRoom.matches && Boolean(contents.dataset.contents)));
}

document.addEventListener("click", (event) => {
  const dataset = event.target.closest("a, button")?.dataset ?? {};
  if ("panel" in dataset) {
    chosen = true;
    show(panel.hidden);
    if (panel.hidden) toggle.focus();
  }
  if ("browse" in dataset) go({ snapshot: dataset.browse });
  if ("rows" in dataset) go({ rows: dataset.rows });
  if ("folder" in dataset) {
    event.preventDefault();
    go({ folder: dataset.folder });
    document.getElementById("listing").focus();
  }
});

document.addEventListener("workspace:uploaded", () => go({ snapshot: "" }));
viewer.addEventListener("htmx:after:settle", () => viewer.showModal());
new MutationObserver(follow).observe(contents, { attributeFilter: ["data-contents"] });

htmx.process(browse);
follow();
