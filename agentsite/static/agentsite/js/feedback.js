// <run-feedback> has an answer's thumbs. It shows the reader's own choice, which the page's HTML does not hold.
import { succeeded } from "./requests.js";

const dialog = document.getElementById("comment");
const form = dialog.querySelector("form");
const given = new Map(); // Score and comment, by run.
let commented;

class RunFeedback extends HTMLElement {
  connectedCallback() {
    this.onclick = ({ target, detail }) => {
      const button = target.closest("button");
      if (!button || detail > 1) return; // The second click of a double click would take the thumb back.
      if (!button.value) return this.comment();
      const score = button.ariaPressed === "true" ? "" : button.value;
      this.send(button, { score });
    };
    this.show();
  }

  show() {
    const { score, comment } = given.get(this.dataset.run) ?? {};
    const [good, bad, remark] = this.children;
    for (const thumb of [good, bad]) thumb.ariaPressed = Number(thumb.value) === score;
    remark.hidden = !score;
    remark.title = comment || "Comment";
    remark.classList.toggle("written", Boolean(comment));
  }

  async send(source, values) {
    if (this.sending) return;
    this.sending = true;
    const answered = ({ detail: { ctx } }) => {
      this.sending = false;
      if (!succeeded(ctx)) return;
      given.set(this.dataset.run, JSON.parse(ctx.text));
      this.show();
      if (source.value === "-1" && values.score) this.comment();
    };
    source.addEventListener("htmx:finally:request", answered, { once: true });
    await htmx.ajax("POST", this.dataset.url, { source, values, swap: "none" });
  }

  comment() {
    if (commented !== this || !form.comment.value) form.comment.value = given.get(this.dataset.run).comment;
    commented = this;
    form.querySelector("[data-error]").hidden = true;
    dialog.showModal();
  }
}

customElements.define("run-feedback", RunFeedback);

form.addEventListener("submit", (event) => {
  event.preventDefault();
  commented.send(form, { score: given.get(commented.dataset.run).score });
});

const response = await fetch(dialog.dataset.given, { redirect: "manual" }).catch(() => null);
for (const [run, feedback] of Object.entries(response?.ok ? await response.json() : {})) {
  if (!given.has(run)) given.set(run, feedback); // A click made meanwhile is newer.
}
for (const element of document.querySelectorAll("run-feedback")) element.show();
