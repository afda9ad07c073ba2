// Builds elements. Strings only ever become text nodes, so a document's markup stays text.
export const byId = (id) => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") element.onclick = value;
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

export const html = (tag, attributes, ...children) =>
  filled(document.createElement(tag), attributes, children);
export const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Scrolls one panel, and never the page or the notebook around it.
export function reveal(target, panel) {
  const [inner, outer] = [target, panel].map((e) => e.getBoundingClientRect());
  if (inner.top < outer.top || inner.bottom > outer.bottom) {
    panel.scrollTop += inner.top - outer.top - outer.height / 2;
  }
}

// Wraps `work`, which then runs only when its arguments differ from the last call's.
export function whenChanged(work) {
  let last;
  let result;
  return (...given) => {
    if (!last || given.some((value, i) => value !== last[i])) result = work(...given);
    last = given;
    return result;
  };
}
