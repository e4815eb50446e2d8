// What a text does while the agent is busy. "Interrupt" holds for one text, and no choice outlasts the work.
// A text answers a waiting question, unless it was begun before that question came.
import { succeeded } from "./requests.js";

const form = document.getElementById("composer");
const choice = () => document.getElementById("on-busy") ?? {};
const situation = () => `${choice().disabled} ${document.getElementById("question")?.value}`;
let known = situation();
let predatesQuestion = false;

function reset() {
  predatesQuestion = Boolean(form?.elements.input.value.trim() && document.getElementById("question"));
  if (predatesQuestion) choice().value = "queue";
  else choice().selectedIndex = 0;
}

document.addEventListener("htmx:ws:after:message:incoming", () => known !== (known = situation()) && reset());
document.addEventListener("change", ({ target }) => target === choice() && (predatesQuestion = false));
form?.addEventListener("input", () => predatesQuestion && reset());

// At the document, so that the composer has emptied its box.
document.addEventListener("htmx:config:request", (event) => {
  if (event.target === form && !event.defaultPrevented && (predatesQuestion || choice().value === "interrupt")) reset();
});

// A text that comes back must not answer another question than the one that it was written for.
form?.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  if (succeeded(ctx) || choice().disabled) return;
  const { body } = ctx.request;
  if (body.get("question") !== (document.getElementById("question")?.value ?? null)) reset();
  else if (!ctx.response && body.get("on_busy")) choice().value = body.get("on_busy");
});
