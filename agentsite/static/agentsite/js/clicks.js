// Keeps a double click from acting twice, or on a control that has only just come under the pointer.
// A control that people click in quick succession, and that does no harm then, opts out with data-repeatable.
// It needs no other script. It is not a module, so that it runs before the page is first painted.
(() => {
  const HOLD_MS = 600;
  const STALLED_MS = 30_000;
  const CLICKABLE = "button, a[href], input[type=submit]";
  const REPEATABLE = "[data-repeatable], a[rel=prev], a[rel=next]";
  const POSTS = "button[hx-post], [form]:is(button), :is([hx-post], [method=post i]) :is(button, [type=submit])";

  // An invisible box takes the clicks in one place for a moment. It outlasts a change of page.
  const shield = Object.assign(document.createElement("div"), { id: "click-shield", popover: "manual" });
  let timer;

  function cover({ left, top, width, height }, until = Date.now() + HOLD_MS) {
    shield.style.cssText = `inset: ${top}px auto auto ${left}px; width: ${width}px; height: ${height}px;
      margin: 0; padding: 0; border: 0; opacity: 0; cursor: pointer`;
    raise();
    clearTimeout(timer);
    timer = setTimeout(() => shield.remove(), until - Date.now());
    return until;
  }

  function raise() {
    (document.querySelector("dialog:modal") ?? document.documentElement).append(shield); // All else is inert.
    shield.showPopover();
  }

  function spotOf({ clientX: x, clientY: y, pointerType }) {
    const size = pointerType === "touch" ? 44 : 16;
    return { x, y, left: x - size / 2, top: y - size / 2, width: size, height: size };
  }

  let clicked;

  for (const type of ["mousedown", "click"]) {
    shield.addEventListener(type, (event) => {
      event.preventDefault();
      event.stopPropagation();
    });
  }

  addEventListener("click", (event) => {
    if (!event.detail || !event.target.closest(CLICKABLE) || event.target.closest(REPEATABLE)) return;
    clicked = [spotOf(event), cover(spotOf(event))];
  }, { capture: true });

  addEventListener("pagehide", () => clicked && sessionStorage.setItem("clicked", JSON.stringify(clicked)));
  const carried = JSON.parse(sessionStorage.getItem("clicked"));
  if (carried?.[1] > Date.now()) cover(...carried);

  // A control that posts is covered whole when the page, not the person, has brought it under the pointer.
  let pointer, seen, frame;

  function look() {
    const control = document.elementsFromPoint(pointer.x, pointer.y).find((found) => found !== shield)?.closest(POSTS);
    const posted = [control, control?.form].flatMap((part) => ["hx-post", "hx-vals"].map((name) => part?.getAttribute(name)));
    return { control, meaning: [control?.textContent, control?.value, ...posted].join() };
  }

  function lookAgain() {
    frame = undefined;
    if (!pointer) return;
    const now = look();
    const isNew = now.control !== seen.control || now.meaning !== seen.meaning;
    if (isNew && now.control && !now.control.closest(REPEATABLE)) cover(now.control.getBoundingClientRect());
    seen = now;
  }

  for (const type of ["pointermove", "pointerdown"]) {
    addEventListener(type, (event) => {
      pointer = spotOf(event);
      seen = look();
    }, { capture: true, passive: true });
  }

  // Someone who scrolls is not in a double click, and the shield would keep the page under it from scrolling.
  for (const type of ["wheel", "pointercancel"]) {
    addEventListener(type, () => {
      pointer = undefined;
      shield.remove();
    }, { passive: true });
  }

  new MutationObserver((changes) => {
    if (shield.isConnected && changes.some(({ attributeName }) => attributeName === "open")) raise();
    frame ??= requestAnimationFrame(lookAgain);
  }).observe(document, { subtree: true, childList: true, characterData: true, attributeFilter: ["open", "hidden", "hx-post", "hx-vals"] });

  // The latest post is not made again while it is under way, nor just after it. This holds for keys too.
  // Once another post has come between, making it again is deliberate.
  let latest = {};
  const postOf = (address, body) => `${address}?${new URLSearchParams(body)}`;
  const isRepeat = (post, event) => post === latest.post && event.timeStamp < latest.until;

  addEventListener("submit", (event) => {
    const form = event.target;
    if (event.defaultPrevented || form.getAttribute("method")?.toLowerCase() !== "post") return;
    const post = postOf(event.submitter?.getAttribute("formaction") ?? form.getAttribute("action"), new FormData(form, event.submitter));
    if (isRepeat(post, event)) event.preventDefault();
    else latest = { post, until: event.timeStamp + STALLED_MS };
  });

  // The page has come back, or the person has stopped it from leaving.
  addEventListener("pageshow", () => (latest = {}));
  window.navigation?.addEventListener("navigateerror", () => latest.until < Infinity && (latest = {}));

  addEventListener("htmx:before:request", (event) => {
    const { ctx } = event.detail;
    if (ctx.request.method !== "POST" || !["click", "submit"].includes(ctx.sourceEvent?.type)) return;
    const post = postOf(ctx.request.action, ctx.request.body);
    ctx.isRepeat = isRepeat(post, ctx.sourceEvent);
    if (ctx.isRepeat) {
      event.preventDefault();
      event.stopPropagation();
    } else {
      ctx.hold = latest = { post, until: Infinity };
    }
  }, { capture: true });

  addEventListener("htmx:finally:request", (event) => {
    const { ctx } = event.detail;
    if (ctx.isRepeat) return event.stopPropagation();
    if (!ctx.hold) return;
    const leaves = ctx.hx?.redirect || ctx.hx?.refresh;
    const wait = leaves ? STALLED_MS : ctx.response?.status < 400 ? HOLD_MS : 0;
    ctx.hold.until = Math.max(performance.now(), ctx.sourceEvent.timeStamp + wait);
  }, { capture: true });
})();
