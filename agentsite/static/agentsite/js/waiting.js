// The calls that wait for the user: their number in the navigation and the tab's title, which goes on in a hidden
// tab, and the key that sends an answer.
const SECONDS = 4;
const badge = document.getElementById("inbox-count");
let count = 0;
let plain = document.title;
let written = plain;
let timer;
let typedOn; // The button that had the focus while letters were typed.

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

// Only a question's text has one meaning. Any other may be a note, a refusal or a result, and a button says which.
document.addEventListener("keydown", (event) => {
  const box = event.target;
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || !box.matches(".asks textarea")) return;
  event.preventDefault();
  if ("answer" in box.dataset) return box.form.querySelector("button[value=answer]").click();
  box.setCustomValidity("Nothing was sent. Choose a button to say what this text is for.");
  box.reportValidity();
  const clear = () => box.setCustomValidity("");
  for (const type of ["input", "blur"]) box.addEventListener(type, clear, { once: true });
  box.form.addEventListener("click", clear, { once: true });
});

// A space or an Enter among typed words must not press a button that happens to have the focus.
document.addEventListener("keydown", (event) => {
  if (!event.target.matches(".asks button") || event.ctrlKey || event.metaKey || event.altKey) return;
  const presses = event.key === " " || event.key === "Enter";
  if (event.key === "Tab") typedOn = undefined;
  else if (presses && typedOn === event.target) event.preventDefault();
  else if (!presses && event.key.length === 1) typedOn = event.target;
});
