// Shows when the page's socket is down, and tells it where to take up again.
const NO_LONGER_ALLOWED = 4403;
const BLINK_MS = 700;
const lost = document.getElementById("connection-lost");
const over = document.getElementById("connection-over");
let timer;

function showLost(isLost) {
  clearTimeout(timer);
  timer = undefined;
  lost.hidden = !isLost;
}

document.addEventListener("htmx:ws:close", ({ detail }) => {
  if (detail.code === NO_LONGER_ALLOWED) {
    showLost(false);
    over.hidden = false;
    for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  } else {
    timer ??= setTimeout(showLost, BLINK_MS, true);
  }
});

document.addEventListener("htmx:ws:before:message:incoming", ({ detail }) => {
  const { resume, title } = JSON.parse(detail.message.data);
  if (resume) detail.connection.url = new URL(resume, detail.connection.url).href;
  if (title) document.title = `${title} · Agentsite`;
  showLost(false);
});
