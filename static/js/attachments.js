// The workspace files that go with the next message. Like its text, they come back if sending fails.
import { succeeded } from "./requests.js";

const form = document.getElementById("composer");
const chips = document.getElementById("attachments");
const storageKey = `attachments:${form?.dataset.draft}`;
const paths = () => [...chips.querySelectorAll("input")].map((input) => input.value);

export function attach(added) {
  show([...new Set([...paths(), ...added])]);
}

function show(all) {
  chips.replaceChildren(...all.map(chip));
  sessionStorage.setItem(storageKey, JSON.stringify(all));
}

function chip(path) {
  const made = document.getElementById("attachment").content.firstElementChild.cloneNode(true);
  made.querySelector("input").value = made.querySelector("span").textContent = path;
  made.querySelector("button").addEventListener("click", () => show(paths().filter((kept) => kept !== path)));
  return made;
}

if (form) {
  attach(JSON.parse(sessionStorage.getItem(storageKey) ?? "[]"));

  document.addEventListener("click", ({ target }) => {
    const path = target.closest("[data-attach]")?.dataset.attach;
    if (path) attach([path]);
  });

  document.addEventListener("htmx:config:request", (event) => {
    if (event.target === form && !event.defaultPrevented) show([]);
  });

  form.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
    if (!succeeded(ctx)) attach(ctx.request.body.getAll("attachments"));
  });
}
