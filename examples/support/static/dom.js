export const byId = (id) => document.getElementById(id);

/** Makes an element. Strings become text nodes, so nothing that a model or a customer wrote is read as HTML. */
export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}
