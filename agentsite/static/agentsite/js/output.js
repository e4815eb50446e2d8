// A card opens when its tool first shows output, and stays closed if the reader closes it.
const opened = new WeakSet();

document.addEventListener("htmx:ws:after:message:incoming", () => {
  for (const output of document.querySelectorAll("details > .output pre:not(:empty)")) {
    if (!opened.has(output)) output.closest("details").open = true;
    opened.add(output);
  }
});
