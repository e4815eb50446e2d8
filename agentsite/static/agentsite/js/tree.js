// A pick in the tree loads a new page. The graph stays where it was, and the keyboard goes on from the pick.
const graph = document.getElementById("graph");

if (graph) {
  const key = `graph:${location.pathname}`;
  const before = sessionStorage.getItem(key);
  const picked = graph.querySelector("[data-focus]");
  graph.scrollTop = Number(before);
  const [frame, row] = [graph, picked.firstElementChild].map((element) => element.getBoundingClientRect());
  if (row.top < frame.top || row.bottom > frame.bottom) graph.scrollTop += row.top - frame.top - frame.height / 2;
  if (location.search) picked.focus({ preventScroll: true });
  addEventListener("pagehide", () => sessionStorage.setItem(key, graph.scrollTop));

  graph.addEventListener("keydown", (event) => {
    const way = { ArrowUp: "previousElementSibling", ArrowDown: "nextElementSibling" }[event.key];
    const next = way && event.target.closest(".node")?.[way]?.querySelector("a");
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
}
