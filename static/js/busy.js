// What a text does while the agent is busy. "Interrupt" holds for one text, and no choice outlasts the work.
import { succeeded } from "./requests.js";

const form = document.getElementById("composer");
const choice = () => document.getElementById("on-busy") ?? {};
const situation = () => `${choice().disabled} ${document.getElementById("question")?.value}`;
let known = situation();

document.addEventListener("htmx:ws:after:message:incoming", () => {
  if (known !== (known = situation())) choice().selectedIndex = 0;
});

form?.addEventListener("htmx:config:request", (event) => {
  if (!event.defaultPrevented && choice().value === "interrupt") choice().selectedIndex = 0;
});

form?.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  if (!succeeded(ctx) && !choice().disabled && ctx.request.body.get("on_busy") === "interrupt") choice().value = "interrupt";
});
