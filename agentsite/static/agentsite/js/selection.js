// When streamed words become a rendered block, their nodes are replaced. A selection in them is found again by its text.
let held;

function textNodes(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  return nodes;
}

function point(nodes, offset) {
  for (const node of nodes) {
    if (offset <= node.length) return [node, offset];
    offset -= node.length;
  }
}

document.addEventListener("htmx:ws:before:message:incoming", () => {
  const selection = getSelection();
  const range = selection.isCollapsed ? undefined : selection.getRangeAt(0);
  const holder = range?.commonAncestorContainer;
  const root = (holder?.closest ? holder : holder?.parentElement)?.closest(".answer[aria-busy]");
  held = undefined;
  if (!root) return;
  const before = new Range();
  before.setStart(root, 0);
  before.setEnd(range.startContainer, range.startOffset);
  held = { root, text: range.toString(), near: before.toString().length };
});

document.addEventListener("htmx:ws:after:message:incoming", () => {
  const selection = getSelection();
  if (!held || (selection.rangeCount && selection.getRangeAt(0).toString() === held.text)) return;
  const { root, text, near } = held;
  const places = [root.textContent.lastIndexOf(text, near), root.textContent.indexOf(text, near)];
  const [start] = places.filter((place) => place >= 0).sort((a, b) => Math.abs(a - near) - Math.abs(b - near));
  if (start === undefined) return;
  const nodes = textNodes(root);
  selection.setBaseAndExtent(...point(nodes, start), ...point(nodes, start + text.length));
});
