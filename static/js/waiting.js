// The number of calls that wait for the user, in the navigation and the tab's title. It goes on in a hidden tab.
const SECONDS = 4;
const badge = document.getElementById("inbox-count");
let count = 0;
let plain = document.title;
let written = plain;
let timer;

function entitle() {
  if (document.title !== written) plain = document.title; // The page has renamed itself.
  document.title = count ? `(${count}) ${plain}` : plain;
  written = document.title;
}

async function recount() {
  try {
    const response = await fetch(badge.dataset.source, { redirect: "manual" });
    count = response.type === "opaqueredirect" ? 0 : (await response.json()).count;
    badge.textContent = count > 99 ? "99+" : count;
    badge.hidden = !count;
    entitle();
  } catch {
    // The last count stands until the server is back.
  }
  clearTimeout(timer);
  timer = setTimeout(recount, SECONDS * 1000);
}

new MutationObserver(() => document.title !== written && entitle()).observe(document.querySelector("title"), { childList: true });
document.addEventListener("htmx:after:request", ({ detail }) => detail.ctx.sourceElement.closest(".asks") && recount());
recount();
