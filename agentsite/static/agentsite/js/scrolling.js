// The transcript follows its end only while the reader is there, and stays put when earlier steps arrive.
const NEAR = 40;
const scroller = document.getElementById("scroller");
const toEnd = document.getElementById("to-end");
const gap = () => scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight;
let following, height, anchor;

function jump() {
  scroller.scrollTop = scroller.scrollHeight;
}

function offerJump() {
  toEnd.hidden = gap() <= NEAR;
}

const marked = scroller.querySelector(".marked");
if (marked) marked.scrollIntoView({ block: marked.offsetHeight > scroller.clientHeight ? "start" : "center" });
else jump();
toEnd.addEventListener("click", jump);
scroller.addEventListener("scroll", offerJump, { passive: true });
document.getElementById("composer")?.addEventListener("htmx:before:request", jump);

document.addEventListener("htmx:ws:before:message:incoming", () => (following = gap() <= NEAR));
document.addEventListener("htmx:ws:after:message:incoming", () => (following ? jump() : offerJump()));

// A growing composer or a phone's keyboard takes room from the transcript.
new ResizeObserver(() => {
  if (gap() - (height - scroller.clientHeight) <= NEAR) jump();
  height = scroller.clientHeight;
}).observe(scroller);

document.addEventListener("htmx:before:swap", ({ target }) => {
  if (!target.matches?.(".earlier")) return;
  const step = target.nextElementSibling;
  anchor = { step, top: step.getBoundingClientRect().top };
});

document.addEventListener("htmx:after:settle", () => {
  if (anchor) scroller.scrollTop += anchor.step.getBoundingClientRect().top - anchor.top;
  anchor = undefined;
});
