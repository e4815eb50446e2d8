// When an update takes away the control that has the focus, the focus goes to the one that took its place.
const USABLE = "button:enabled, a[href]";
let held;

export function focusComposer() {
  const box = document.querySelector("#composer textarea");
  const opensKeyboard = matchMedia("(pointer: coarse)").matches;
  (box?.checkVisibility() && !opensKeyboard ? box : document.getElementById("scroller")).focus({ preventScroll: true });
}

// A branch's first step has the same depth as the one that it replaces.
function successor({ depth, label, inBranches }) {
  const controls = [...document.querySelectorAll(`.step[data-depth="${depth}"] > .actions :is(${USABLE})`)];
  return controls.find((control) => control.ariaLabel === label) ?? (inBranches && controls.find((control) => control.closest(".branches")));
}

document.addEventListener("htmx:ws:before:message:incoming", () => {
  const control = document.activeElement;
  held = control.matches("#session :is(button, a)") && {
    control,
    label: control.ariaLabel,
    depth: control.closest(".actions")?.parentElement.dataset.depth,
    inBranches: Boolean(control.closest(".branches")),
  };
});

document.addEventListener("htmx:ws:after:message:incoming", () => {
  if (!held || (held.control.isConnected && !held.control.disabled)) return;
  if (![document.body, held.control].includes(document.activeElement)) return;
  const next = successor(held);
  if (next) next.focus({ preventScroll: true });
  else focusComposer();
});
