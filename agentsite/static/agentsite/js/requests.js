// Signs each request, and shows why one failed: in its form if that has a [data-error], or else in the toast.
const TOAST_MS = 10_000;
const cookieName = document.querySelector("meta[name=csrf-cookie]").content;
const toast = document.getElementById("toast");
let timer;

export const succeeded = (ctx) => ctx.response?.status < 400;

function cause({ response, text }) {
  if (!response) return "The server could not be reached. Try again.";
  if (response.headers.get("Content-Type")?.startsWith("text/plain")) return text;
  if (response.status === 403) return "This page has expired. Reload it and try again.";
  if (response.status === 400 || response.status === 413) return "The server refused that. It may be too large.";
  return `The server answered with error ${response.status}. Try again.`;
}

function showToast(words) {
  toast.hidden = false;
  toast.firstElementChild.textContent = words;
  clearTimeout(timer);
  timer = setTimeout(() => (toast.hidden = true), TOAST_MS);
}

toast.querySelector("button").addEventListener("click", () => (toast.hidden = true));

document.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
  const cookie = document.cookie.split("; ").find((pair) => pair.startsWith(`${cookieName}=`));
  ctx.request.headers["X-CSRFToken"] = cookie?.split("=")[1] ?? "";
});

// A post that got no reply keeps its key, so the server can tell when it is made again.
const unanswered = new Map();
const randomKey = () => [...crypto.getRandomValues(new Uint8Array(16))].map((n) => n.toString(16).padStart(2, "0")).join("");

document.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
  if (ctx.request.method !== "POST") return;
  ctx.post = `${ctx.request.action}?${new URLSearchParams(ctx.request.body)}`;
  if (!unanswered.has(ctx.post)) unanswered.set(ctx.post, randomKey());
  ctx.request.headers["Idempotency-Key"] = unanswered.get(ctx.post);
});

// fetch would follow a redirect to the sign-in page, and htmx would swap that in.
document.addEventListener("htmx:before:response", (event) => {
  if (!event.detail.ctx.response.raw.redirected) return;
  event.preventDefault();
  location.reload();
});

document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  if (ctx.response?.status < 500) unanswered.delete(ctx.post);
  const place = ctx.sourceElement.closest("form")?.querySelector("[data-error]");
  if (succeeded(ctx)) {
    if (place) place.hidden = true;
    ctx.sourceElement.closest("dialog")?.close();
  } else if (place?.parentElement.checkVisibility()) {
    place.hidden = false;
    place.textContent = cause(ctx);
  } else {
    showToast(cause(ctx));
  }
});
