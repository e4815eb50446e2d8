// A pick in the tree loads a new page. The drawing stays where it was, and the keyboard goes on from the pick.
const drawing = document.getElementById("drawing");

if (drawing) {
  const key = `drawing:${location.pathname}`;
  const before = sessionStorage.getItem(key);
  const picked = drawing.querySelector("[data-focus]");
  drawing.scrollTop = Number(before);
  const [frame, row] = [drawing, picked.firstElementChild].map((element) => element.getBoundingClientRect());
  if (row.top < frame.top || row.bottom > frame.bottom) drawing.scrollTop += row.top - frame.top - frame.height / 2;
  if (location.search) picked.focus({ preventScroll: true });
  addEventListener("pagehide", () => sessionStorage.setItem(key, drawing.scrollTop));

  drawing.addEventListener("keydown", (event) => {
    const way = { ArrowUp: "previousElementSibling", ArrowDown: "nextElementSibling" }[event.key];
    const next = way && event.target.closest(".node")?.[way]?.querySelector("a");
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
}
