// Making elements. Text stays text, but for Python's own panels.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function button(text, onclick, className = "") {
  return element("button", { type: "button", onclick, className }, text);
}

const TAGS = "b, br, code, div, i, span, table, tbody, td, th, tr";
const ATTRIBUTES = ["scope", "style"];

/** The worker also runs code from loaded files, so its HTML may do no more than a panel's does. */
export function showPanel(holder, html) {
  if (holder.panel === html) return; // Or a screen reader would read it out again.
  const { content } = element("template", { innerHTML: (holder.panel = html) });
  for (const part of content.querySelectorAll("*")) {
    if (!part.matches(TAGS)) part.remove();
    for (const { name, value } of [...part.attributes]) {
      if (!ATTRIBUTES.includes(name) || /[(\\]/.test(value)) part.removeAttribute(name);
    }
    if (part.style?.overflowX === "auto") part.tabIndex = 0;
  }
  holder.replaceChildren(content);
}
