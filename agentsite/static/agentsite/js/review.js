// This page has no socket, so a decision leads to the page that shows its effect.
import { succeeded } from "./requests.js";

const card = document.querySelector("[data-then]");
card?.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  if (succeeded(ctx)) location.assign(card.dataset.then);
});
