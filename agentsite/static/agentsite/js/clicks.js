// Keeps a double click from acting twice, or on a control that has only just come under the pointer.
// It needs no markup and no other script. It is not a module, so that it runs before the page is first drawn.
(() => {
  const HOLD_MS = 600;
  const STALLED_MS = 30_000;
  const CLICKABLE = "button, a[href], input[type=submit]";
  const POSTS = "button[hx-post], [form]:is(button), :is([hx-post], [method=post i]) :is(button, [type=submit])";

  // An unseen square takes the clicks at one spot for a moment. It outlasts a change of page.
  const shield = Object.assign(document.createElement("div"), { id: "click-shield", popover: "manual" });
  let timer;

  function cover({ x, y, size }, until = Date.now() + HOLD_MS) {
    shield.style.cssText = `inset: ${y - size / 2}px auto auto ${x - size / 2}px; width: ${size}px; height: ${size}px;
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

  const spotOf = (event) => ({ x: event.clientX, y: event.clientY, size: event.pointerType === "touch" ? 44 : 16 });
  let clicked;

  for (const type of ["mousedown", "click"]) {
    shield.addEventListener(type, (event) => {
      event.preventDefault();
      event.stopPropagation();
    });
  }

  addEventListener("click", (event) => {
    if (!event.detail || !event.target.closest(CLICKABLE)) return;
    clicked = [spotOf(event), cover(spotOf(event))];
  }, { capture: true });

  addEventListener("pagehide", () => clicked && sessionStorage.setItem("clicked", JSON.stringify(clicked)));
  const carried = JSON.parse(sessionStorage.getItem("clicked"));
  if (carried?.[1] > Date.now()) cover(...carried);

  // A control that posts is covered when the page, not the person, has brought it under the pointer.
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
    if (now.control && (now.control !== seen.control || now.meaning !== seen.meaning)) cover(pointer);
    seen = now;
  }

  for (const type of ["pointermove", "pointerdown"]) {
    addEventListener(type, (event) => {
      pointer = spotOf(event);
      seen = look();
    }, { capture: true, passive: true });
  }
  for (const type of ["wheel", "pointercancel"]) addEventListener(type, () => (pointer = undefined), { passive: true });

  new MutationObserver((changes) => {
    if (shield.isConnected && changes.some(({ attributeName }) => attributeName === "open")) raise();
    frame ??= requestAnimationFrame(lookAgain);
  }).observe(document, { subtree: true, childList: true, characterData: true, attributeFilter: ["open", "hidden", "hx-post", "hx-vals"] });

  // The same post is not made again while the first is under way, nor just after it. This holds for keys too.
  const heldUntil = new Map();
  const postOf = (address, body) => `${address}?${new URLSearchParams(body)}`;
  const isRepeat = (post, event) => event.timeStamp < heldUntil.get(post);

  function hold(post, until) {
    for (const [other, end] of heldUntil) if (end < performance.now() + HOLD_MS) heldUntil.delete(other);
    heldUntil.set(post, until);
  }

  addEventListener("submit", (event) => {
    const form = event.target;
    if (event.defaultPrevented || form.getAttribute("method")?.toLowerCase() !== "post") return;
    const post = postOf(event.submitter?.getAttribute("formaction") ?? form.getAttribute("action"), new FormData(form, event.submitter));
    if (isRepeat(post, event)) event.preventDefault();
    else hold(post, event.timeStamp + STALLED_MS);
  });

  addEventListener("pageshow", () => heldUntil.clear());

  addEventListener("htmx:before:request", (event) => {
    const { ctx } = event.detail;
    if (ctx.request.method !== "POST" || !["click", "submit"].includes(ctx.sourceEvent?.type)) return;
    ctx.post = postOf(ctx.request.action, ctx.request.body);
    ctx.isRepeat = isRepeat(ctx.post, ctx.sourceEvent);
    if (!ctx.isRepeat) return hold(ctx.post, Infinity);
    event.preventDefault();
    event.stopPropagation();
  }, { capture: true });

  addEventListener("htmx:finally:request", (event) => {
    const { ctx } = event.detail;
    if (ctx.isRepeat) return event.stopPropagation();
    if (!ctx.post) return;
    const leaves = ctx.hx?.redirect || ctx.hx?.refresh;
    const wait = leaves ? STALLED_MS : ctx.response?.status < 400 ? HOLD_MS : 0;
    heldUntil.set(ctx.post, Math.max(performance.now(), ctx.sourceEvent.timeStamp + wait));
  }, { capture: true });
})();
