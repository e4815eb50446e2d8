// Keeps parts of a page fresh. An answer holds elements with ids, and each is morphed into the one with the same id.
const lost = document.getElementById("connection-lost");
const over = document.getElementById("connection-over");

function holdsSelection(element) {
  const selection = getSelection();
  return !selection.isCollapsed && selection.getRangeAt(0).intersectsNode(element);
}

// Returns a function that refreshes at once. `headers` gives those of each request.
// `prepare` may change the answer, and `rendered` follows each.
export function poll(url, seconds, { headers, prepare, rendered } = {}) {
  let timer;
  let latest = 0;

  async function refresh({ asked = false } = {}) {
    clearTimeout(timer);
    const mine = ++latest;
    try {
      if (document.hidden && !asked) return;
      const response = await fetch(url, { headers: headers?.(), redirect: "manual", signal: AbortSignal.timeout(30_000) });
      const text = await response.text();
      if (mine !== latest) return;
      if ([403, 404].includes(response.status)) return location.reload(); // What it shows is no longer theirs to read.
      over.hidden = response.type !== "opaqueredirect";
      lost.hidden = response.ok || !over.hidden;
      if (response.ok) await render(text, asked);
    } catch {
      lost.hidden = false;
    } finally {
      if (mine === latest) timer = setTimeout(refresh, seconds * 1000);
    }
  }

  async function render(text, asked) {
    const answer = new DOMParser().parseFromString(text, "text/html").body;
    prepare?.(answer);
    for (const part of answer.children) {
      const target = document.getElementById(part.id);
      if (asked || !holdsSelection(target)) await htmx.swap({ sourceElement: target, target, text: part.outerHTML, swap: "outerMorph" });
    }
    rendered?.();
  }

  timer = setTimeout(refresh, seconds * 1000);
  document.addEventListener("visibilitychange", () => refresh());
  return () => refresh({ asked: true });
}
